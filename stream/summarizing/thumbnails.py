"""Choosing a few frames to stand for a recording."""

from typing import NamedTuple

import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.summarizing.composition import sharpness, wholeness
from foveate.summarizing.heat import View
from foveate.summarizing.report import Box

_WANTED = 4
_HELD = 6  # whole frames, each of which is megabytes
_ALIKE = 10.0  # gray levels between two sketches, under which they show the same
_DISTINCT = 40.0  # past which they could not be more unlike
_MOMENT = 2.0  # seconds within which two frames of a shot show the same, however they look
_WORTHY = 0.2  # of the best one's merit
_NO_TARGET, _FACE = 0.2, 1.5  # factors of merit


class _Candidate(NamedTuple):
    merit: float
    frame: Frame
    shot: int
    layout: np.ndarray  # its sketch without its brightness


class Thumbnails:
    def __init__(self) -> None:
        self._held: list[_Candidate] = []  # all unlike each other, the best first

    def offer(
        self, frame: Frame, result: Result, view: View, moving: Box | None, shot: int
    ) -> None:
        layout = view.sketch * np.float32(128 / (view.sketch.mean() + 16))
        new = _Candidate(_merit(result, view.picture, moving), frame, shot, layout - layout.mean())
        if any(old.merit >= new.merit and _apart(old, new) < _ALIKE for old in self._held):
            return
        unlike = [old for old in self._held if _apart(old, new) >= _ALIKE]
        self._held = _varied([new, *unlike], _HELD)

    def chosen(self) -> list[Frame]:
        worthy = [one for one in self._held if one.merit >= _WORTHY * self._held[0].merit]
        return [one.frame for one in worthy[:_WANTED]]


def _varied(candidates: list[_Candidate], count: int) -> list[_Candidate]:
    """Each in turn is the best, allowing for how like it is to those before it."""
    chosen: list[_Candidate] = []
    worth = [(one.merit, one) for one in candidates]
    while worth and len(chosen) < count:
        best = max(worth, key=lambda pair: pair[0])[1]
        chosen.append(best)
        worth = [
            (min(value, one.merit * _apart(one, best) / _DISTINCT), one)
            for value, one in worth
            if one is not best
        ]
    return chosen


def _apart(one: _Candidate, other: _Candidate) -> float:
    levels = float(np.linalg.norm(one.layout - other.layout)) / one.layout.size**0.5
    if one.shot != other.shot:
        return levels
    return min(levels, _ALIKE * abs(one.frame.time - other.frame.time) / _MOMENT)


def _merit(result: Result, picture: np.ndarray, moving: Box | None) -> float:
    """The subject is a match, or else a face, or what moves, or what stands out most."""
    foci = sorted(result.foci, key=lambda focus: -focus.score)
    matches = [focus.box for focus in foci if focus.target]
    subjects = [*matches, *result.faces, *([moving] if moving else []), *(f.box for f in foci)]
    if not subjects:
        return 0.0
    x, y, width, height = subjects[0]
    scale = len(picture) / result.size_wh[1]
    rows = slice(int(y * scale), int((y + height) * scale) + 1)
    columns = slice(int(x * scale), int((x + width) * scale) + 1)
    merit = result.strength**2 * wholeness(subjects[0], result.size_wh)
    merit *= (sharpness(picture) * sharpness(picture[rows, columns])) ** 0.5
    return merit * (_NO_TARGET if result.found is False else 1) * (_FACE if result.faces else 1)
