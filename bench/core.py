"""`update` and `analyze`, at many sizes, beside OpenCV's two saliency models."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, against, frames, in_sr, seconds, updating

SIZES = ((320, 240), (640, 480), (1001, 563), (720, 1280), (1920, 1080), (3840, 2160))


def rows(footage: Path) -> Iterator[Row]:
    for size in SIZES:
        images = frames(footage, size, 300 if size[1] <= 1080 else 60)
        label = "{}×{}".format(*size)
        yield in_sr(f"`update` with a target, {label}", updating(target="red"), images, 8)
        if size in ((320, 240), (640, 480), (1920, 1080)):
            yield in_sr(
                "the same with `classic`", updating(model="classic", target="red"), images, 8
            )
        if size in ((640, 480), (1920, 1080)):
            yield in_sr(f"`update`, {label}", updating(), images)
            yield in_sr(f"`analyze`, {label}", foveate.analyze, images)

    images = frames(footage, (640, 480), 300)
    random = np.random.default_rng(0)
    grain = [random.normal(0, 6, images[0].shape).astype(np.int16) for _ in range(7)]

    def noisy(clean: list[np.ndarray]) -> list[np.ndarray]:
        pairs = zip(clean, itertools.cycle(grain))
        return [(image + noise).clip(0, 255).astype(np.uint8) for image, noise in pairs]

    for what, shown in {
        "with sensor noise": noisy(images),
        "one shot, to and fro": images[60:120] + images[118:60:-1],
        "a still scene with sensor noise": noisy([images[150]] * 120),
    }.items():
        yield in_sr(f"`update` with a target, 640×480, {what}", updating(target="red"), shown)

    images = images[::3]
    fine_grained = cv2.saliency.StaticSaliencyFineGrained_create().computeSaliency
    yield in_sr("peer: OpenCV's fine-grained saliency, 640×480", fine_grained, images[:20], 1)

    # Five times as many sizes as pictures in a round, so that no size is met twice.
    def resized(image: np.ndarray) -> np.ndarray:
        stretch = 2 ** random.uniform(-0.6, 0.6)
        return cv2.resize(
            image, (round(554 * stretch) + int(random.integers(9)), round(554 / stretch))
        )

    rounds = iter([[resized(image) for image in images] for _ in range(5)])
    row = against(
        "`analyze`, pictures that all differ in size",
        lambda _: seconds(foveate.analyze, next(rounds)),
        lambda _: seconds(foveate.analyze, images),
        "× one size",
        [None],
    )
    yield row._replace(p99=None, note="equal areas")
