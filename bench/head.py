"""`update` with a pose, beside the same frames without one.

`python -m bench.head PHOTOS` runs a head and a drive in worlds made of a folder's photos.
"""

import itertools
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, Work, against, frames
from foveate.models.geometry.pose import rotation_of
from tests.support import worlds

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


def heads(tiles: list[list[np.ndarray]]) -> Iterator[str]:
    """In a mosaic of each list of photos."""
    homes = [(pan, 0.3 * math.sin(5 * pan)) for pan in np.arange(10) * 0.6]
    for name, speed in (("jumps", math.inf), ("turns at 300° a second", 300)):
        for noise in (0, 0.5):
            tours, kept = [], []
            for world in map(worlds.mosaic, tiles):
                tours.append(
                    worlds.Head(world, speed=speed, noise=noise, inhibition=30).explore(30)
                )
                head = worlds.Head(world, speed=speed, noise=noise)
                kept += [head.keeps_its_id(home, np.add(home, (math.pi / 3, 0))) for home in homes]
            places, back = np.transpose(tours)
            figures = f"{places.min():.0f} to {places.max():.0f} | {back.max():.0%}"
            yield f"| {name} | {noise}° | {figures} | {np.mean(kept):.0%} |"


def drives(tiles: list[list[np.ndarray]]) -> Iterator[str]:
    for name, indoors in (("corridor", True), ("outdoors", False)):
        still, attended = [], []
        for seed, photos in enumerate(tiles):
            street = worlds.Street(photos, seed, indoors=indoors)
            still += [focus.cause in ("motion", "flicker") for focus, _ in _drive(street, False)]
            near = (abs(f.x - x) < 22 and abs(f.y - y) < 55 for f, (x, y) in _drive(street, True))
            attended.append(any(near))
        yield f"| {name} | motion wins {np.mean(still):.1%} | walker seen {np.mean(attended):.0%} |"


def _drive(street: worlds.Street, crossed: bool) -> Iterator[tuple[foveate.Focus, np.ndarray]]:
    attention = foveate.Attention(explore=1)
    for time in np.arange(75) / 30:
        image, place = street.photograph(1 + time, walker=(time - 1, 5) if crossed else None)
        yield attention.update(image, time).foci[0], place


if __name__ == "__main__":
    photos = [cv2.imread(path) for path in sorted(Path(sys.argv[1]).iterdir())[:96]]
    sets = [photos[start : start + 32] for start in (0, 32, 64)]
    print(*heads(sets), *drives(sets), sep="\n")
