"""`update` with a pose, beside the same frames without one."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, Work, against, frames
from foveate.models.geometry.pose import rotation_of

SIZE_WH = (640, 480)
CAMERA = foveate.Camera.from_fov(50)
PANS = {  # by frame, in a cycle of 60
    "stands still": lambda _: 0.0,
    "sways": lambda index: 0.3 * math.sin(math.tau * index / 60),
    "saccades": lambda index: 0.3 * math.sin(math.tau * (index // 12) * 2 / 5),
}


def rows(footage: Path) -> Iterator[Row]:
    wide = (1920, 1080)
    (scene,) = frames(footage, wide, 1)
    to_rays = np.linalg.inv(np.diag([*wide, 1]) @ foveate.Camera.from_fov(100).pinhole(wide))
    lens = np.diag([*SIZE_WH, 1]) @ CAMERA.pinhole(SIZE_WH)

    def view(pan: float) -> tuple[np.ndarray, tuple[float, float]]:
        turn = rotation_of((pan, 0)).T @ rotation_of((0, 0))
        return cv2.warpPerspective(scene, lens @ turn @ to_rays, SIZE_WH), (pan, 0)

    for name, pan in PANS.items():
        views = [view(pan(index)) for index in range(60)]
        what = f"`update` with a pose, for a head that {name}"
        yield against(what, _updating(posed=True), _updating(posed=False), "× without", views, 12)


def _updating(*, posed: bool) -> Work:
    attention, clock = foveate.Attention(camera=CAMERA), itertools.count()
    return lambda view: attention.update(view[0], next(clock) / 30, pose=view[1] if posed else None)
