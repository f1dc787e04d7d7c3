"""The thesis model against a direct port of it, and teaching a target."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, against, frames, in_sr, seconds, updating
from foveate.models.targets.target import as_targets
from tests.support.literal_thesis import SIDE, LiteralThesis, filter2d


class DirectPort(LiteralThesis):
    """The literal model through `cv2.filter2D`, with the same 48 convolutions as foveate's."""

    def __init__(self) -> None:
        super().__init__(filter2d)
        (self.target,) = as_targets("red", "thesis")

    def opponent(self, plane: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        return self.center_surround(plane, abs(kernel))

    def __call__(self, image: np.ndarray) -> int:
        maps = self.maps(cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
        top_down = self.target.respond(cv2.merge(maps["inputs"]).reshape(-1, 12)).clip(0)
        return (maps["bottom_up"].ravel() + top_down).argmax()


def rows(footage: Path) -> Iterator[Row]:
    images = frames(footage, (640, 480), 10)
    update = updating(model="thesis", target="red")
    yield in_sr("`update`, thesis model with a target, 640×480", update, images * 6)
    yield against("peer: the same through `cv2.filter2D`", DirectPort(), update, "× ours", images)

    def teach(image: np.ndarray) -> None:
        image = cv2.circle(image.copy(), (320, 240), 40, (150, 30, 170), -1)
        foveate.analyze(image, target=foveate.Target.learn(image, boxes=(280, 200, 80, 80)))

    taken = seconds(teach, images)[1:]  # the first loads the libraries
    yield Row("`teach` from a box, to the first result, 640×480", taken.mean(), "s", taken.max())
