"""What there is to report in one frame: a change, something unfamiliar, or a match."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.motion.moments import BLOCK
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
_PAN = 0.3  # of the frame: more change than this is seldom all of things
_ALONE = 0.9  # of the changed windows
_PRESENT = 0.3  # of the changed windows must have gained detail, or the thing has gone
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
        self._opening = self._then = glance(frame)
        self.began = self._time = frame.time
        shape = tuple(side // BLOCK - 1 for side in self._then.shape[:2])
        self._heeded = cv2.erode(ignore.keep(shape), _AROUND) > 0 if ignore else np.True_
        self.habits = Habits(shape)
        self._moving = np.zeros(shape, bool)  # at the last look

    def moved(self, frame: Frame, result: Result) -> Iterator[Sighting]:
        now = glance(frame)
        changed, gained, kept = Difference.between(self._then, now)
        before, self._moving = self._moving, np.zeros_like(changed)
        if _enough(changed) or frame.time - self._time >= PATIENCE:
            self._then, self._time = now, frame.time
        if not _enough(changed):
            return
        changed &= self._heeded
        if kept < _STEADY:
            stir = cv2.dilate(np.maximum(result.maps[MOTION], result.maps[FLICKER]), _AROUND)
            backed = _backed(changed, resampled(stir, changed.shape) > _STIRRING)
            changed = changed if _goes_on(before, changed) else backed
        self._moving = changed
        self.habits.note(changed, frame.time)
        if _enough(news := changed & ~self.habits.cells):
            # The place that a thing has just left has changed too, but has mostly lost detail.
            count, there = int(news.sum()), news & gained
            present = np.count_nonzero(there) > _PRESENT * count
            box = _around(there if present else news, frame.size_wh)
            yield Sighting(APPEARED if present else VANISHED, box, count, cells=news)
        if (usual := changed & self.habits.cells).any():
            box = _around(usual, frame.size_wh)
            yield Sighting(MOVED, box, usual.sum(), since=self.habits.since)

    def unfamiliar(self, frame: Frame, result: Result) -> Iterator[Sighting]:
        """Even a learned scene has a peak of novelty, so the place must also have changed."""
        if NOVELTY not in result.maps:
            return
        changed = Difference.between(self._opening, glance(frame)).changed & self._heeded
        if changed.mean() > _PAN:
            self._opening = glance(frame)
            return
        new = _backed(changed, resampled(result.maps[NOVELTY], changed.shape) > _UNFAMILIAR)
        if _enough(new):
            yield Sighting(UNFAMILIAR, _around(new, frame.size_wh), new.sum())


def matches(result: Result) -> Iterator[Sighting]:
    """The best one of each target."""
    best = {focus.target: focus for focus in sorted(result.foci, key=lambda focus: focus.score)}
    for target, focus in best.items():
        if target:
            _, _, width, height = focus.box
            yield Sighting(MATCHED, focus.box, focus.score * width * height, target)


def _backed(changed: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The patches of change that touch the evidence. In a pan all are one, and must be split."""
    if changed.mean() > _PAN:
        return changed & evidence
    _, patches = cv2.connectedComponents(changed.view(np.uint8))
    return np.isin(patches, patches[changed & evidence])


def _goes_on(before: np.ndarray, changed: np.ndarray) -> bool:
    """Whether the change is that of a thing which was moving already, and next to nothing else.

    On a bare road a car has most of the detail, and the model may take its motion for the camera's.
    """
    return bool(changed.mean() <= _PAN and _backed(changed, before).sum() >= _ALONE * changed.sum())


def _enough(changed: np.ndarray) -> bool:
    return bool(np.count_nonzero(changed) >= _LEAST_WINDOWS)


def _around(windows: np.ndarray, size_wh: Size) -> Box:
    """In the frame's pixels. Windows lie half a block in from the grid of blocks."""
    halves = np.pad(windows.repeat(2, axis=0).repeat(2, axis=1), 1, "edge")
    # A window notices a thing from some way off.
    inner = cv2.erode(cv2.dilate(halves.view(np.uint8), _AROUND), _AROUND, iterations=2)
    rows, columns = halves.shape
    left, top, width, height = cv2.boundingRect(inner if inner.any() else halves.view(np.uint8))
    x, right = (n * size_wh[0] // columns for n in (left, left + width))
    y, bottom = (n * size_wh[1] // rows for n in (top, top + height))
    return x, y, max(right - x, 1), max(bottom - y, 1)
