"""Attention added up over time, and a typical frame to show it on."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.kernels.pixels.pictures import resize
from foveate.models.frame import Frame, Size
from foveate.overlay.heat import draw_heat
from foveate.summarizing.difference import glance
from foveate.summarizing.report import Box

_VIEW = 640  # pixels on the long side of a picture in the page
_SKETCH_WH = 16, 12
_MOST_VIEWS = 8


def reduced(frame: Frame, longest: int = _VIEW) -> np.ndarray:
    width, height = frame.size_wh
    scale = min(longest / max(width, height), 1)
    return frame.resized((max(round(width * scale), 1), max(round(height * scale), 1)))


def sketch(frame: Frame) -> np.ndarray:
    """A few pixels, to compare frames by."""
    return resize(glance(frame), _SKETCH_WH)


class _View(NamedTuple):
    time: float
    picture: np.ndarray
    sketch: np.ndarray


class Heat:
    """Of one stretch of video, however long."""

    def __init__(self) -> None:
        self.mass: np.ndarray | None = None  # seconds of attention on each cell
        self._views: list[_View] = []  # evenly spread over the stretch
        self._offered, self._stride = 0, 1

    def add(self, mass: np.ndarray) -> None:
        if self.mass is not None and mass.shape != self.mass.shape:
            mass = resampled(mass, self.mass.shape) * mass.size / self.mass.size
        self.mass = mass.astype(float) if self.mass is None else self.mass + mass

    def offer(self, frame: Frame) -> None:
        if self._offered % self._stride == 0:
            self._views.append(_View(frame.time, reduced(frame), sketch(frame)))
        if len(self._views) > _MOST_VIEWS:
            self._views, self._stride = self._views[::2], 2 * self._stride
        self._offered += 1

    def drawn(self) -> tuple[float, np.ndarray]:
        """The time of the view that is most like the others, and that view under the heat."""
        assert self.mass is not None
        views = self._views
        typical = min(views, key=lambda a: sum(cv2.norm(a.sketch, b.sketch) for b in views))
        picture = typical.picture.copy()
        draw_heat(
            picture, (self.mass / (self.mass.max() or 1)).astype(np.float32), picture.shape[1]
        )
        return typical.time, picture


def shares(mass: np.ndarray, boxes: tuple[Box, ...], size_wh: Size) -> np.ndarray:
    """How much of a map lies in each box. A cell counts by the part of it that is inside."""
    return _covers(boxes, size_wh, mass.shape) @ mass.ravel()


@lru_cache(maxsize=8)
def _covers(boxes: tuple[Box, ...], size_wh: Size, shape: tuple[int, int]) -> np.ndarray:
    def along(start: int, length: int, side: int, cells: int) -> np.ndarray:
        return np.diff(np.arange(cells + 1).clip(*np.array([start, start + length]) * cells / side))

    rows, columns = shape
    covers = [
        np.outer(along(y, height, size_wh[1], rows), along(x, width, size_wh[0], columns))
        for x, y, width, height in boxes
    ]
    return np.array(covers, np.float32).reshape(len(boxes), rows * columns)
