"""What there is to report in one frame: a change, something unfamiliar, or a match."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.motion.likeness import BLOCK
from foveate.kernels.pixels.grids import resampled
from foveate.models.catalog import FLICKER, MOTION, NOVELTY
from foveate.models.frame import Frame, Size
from foveate.models.result import Result
from foveate.models.selection.ignore import IgnoreMask
from foveate.summarizing.difference import Difference, glance
from foveate.summarizing.habits import Habits
from foveate.summarizing.report import APPEARED, MATCHED, MOVED, UNFAMILIAR, VANISHED, Box

PATIENCE = 1.5  # seconds for which a slow change may add up
_STEADY = 0.85  # with this share of its detail in place, the camera has not moved
_STIRRING = 0.5  # on the maps of motion and flicker, which have the camera's own motion taken out
_LEAST_WINDOWS = 2
_UNFAMILIAR = 0.6  # on the novelty map
_AROUND = np.ones((3, 3), np.uint8)


class Sighting(NamedTuple):
    cause: str
    box: Box
    size: float  # how much of it there is, to compare with others of its cause
    target: str | None = None
    cells: np.ndarray | None = None  # of a change that is news: where it is
    since: float | None = None  # of a change that is a habit: when that began


class Changes:
    """Finds the things that move, come or go within one shot.

    The model's maps alone would miss a slow walker, and take a cloud's shadow for a thing. So each
    frame is compared, in a way that light does not affect, with the last one that differed.
    """

    def __init__(self, frame: Frame, ignore: IgnoreMask | None) -> None:
        self._then, self._time, self._ignore = glance(frame), frame.time, ignore
        self.habits = Habits(tuple(side // BLOCK - 1 for side in self._then.shape[:2]))

    def look(self, frame: Frame, result: Result) -> Iterator[Sighting]:
        now = glance(frame)
        changed, gained, kept = Difference.between(self._then, now)
        if _enough(changed) or frame.time - self._time >= PATIENCE:
            self._then, self._time = now, frame.time
        if not _enough(changed):
            return
        if kept < _STEADY:
            stir = cv2.dilate(np.maximum(result.maps[MOTION], result.maps[FLICKER]), _AROUND)
            changed &= resampled(stir, changed.shape) > _STIRRING
        if self._ignore:
            changed &= cv2.erode(self._ignore.keep(changed.shape), _AROUND) > 0
        self.habits.note(changed, frame.time)
        if _enough(news := changed & ~self.habits.cells):
            cause = APPEARED if gained else VANISHED
            yield Sighting(cause, _around(news, frame.size_wh), news.sum(), cells=news)
        if (usual := changed & self.habits.cells).any():
            box = _around(usual, frame.size_wh)
            yield Sighting(MOVED, box, usual.sum(), since=self.habits.since)


def finds(result: Result, ignore: IgnoreMask | None) -> Iterator[Sighting]:
    """What the memory and the targets have found: one sighting for each."""
    if (novelty := result.maps.get(NOVELTY)) is not None:
        new = (novelty * ignore.keep(novelty.shape) if ignore else novelty) > _UNFAMILIAR
        if new.any():
            yield Sighting(UNFAMILIAR, _box(new, result.size_wh), float(novelty[new].sum()))
    best = {focus.target: focus for focus in sorted(result.foci, key=lambda focus: focus.score)}
    for target, focus in best.items():
        if target:
            _, _, width, height = focus.box
            yield Sighting(MATCHED, focus.box, focus.score * width * height, target)


def _enough(changed: np.ndarray) -> bool:
    return bool(np.count_nonzero(changed) >= _LEAST_WINDOWS)


def _around(windows: np.ndarray, size_wh: Size) -> Box:
    """Windows lie half a block in from the grid of blocks."""
    return _box(np.pad(windows.repeat(2, axis=0).repeat(2, axis=1), 1, "edge"), size_wh)


def _box(cells: np.ndarray, size_wh: Size) -> Box:
    """Around the true cells of a grid that covers the frame."""
    rows, columns = cells.shape
    left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
    x, right = (round(n * size_wh[0] / columns) for n in (left, left + width))
    y, bottom = (round(n * size_wh[1] / rows) for n in (top, top + height))
    return x, y, max(right - x, 1), max(bottom - y, 1)
