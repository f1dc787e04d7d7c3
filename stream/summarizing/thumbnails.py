"""Choosing a few frames to stand for a recording."""

from typing import NamedTuple

import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.summarizing.composition import sharpness, wholeness
from foveate.summarizing.heat import reduced, sketch
from foveate.summarizing.report import Box

_WANTED = 4
_HELD = 6  # whole frames, each of which is megabytes
_ALIKE = 10.0  # gray levels between two sketches, under which they show the same
_DISTINCT = 40.0  # past which they could not be more unlike
_MOMENT = 2.0  # seconds within which two frames of a shot show the same, however they look
_WORTHY = 0.3  # of the best one's merit
_COARSEST, _FINEST = 320, 640  # pixels on the long side of the picture whose sharpness is measured
_MARGIN = 16  # of those, around the subject
_SHARPEST = 1.0  # any more is noise
_NO_TARGET, _FACE = 0.2, 1.5  # factors of merit


class _Candidate(NamedTuple):
    merit: float
    frame: Frame
    shot: int
    layout: np.ndarray  # its sketch without its brightness


class Thumbnails:
    def __init__(self) -> None:
        self._held: list[_Candidate] = []  # all unlike each other, the best first

    def offer(self, frame: Frame, result: Result, moving: Box | None, shot: int) -> None:
        subject = _subject(result, moving)
        if subject is None:
            return
        promise = result.strength**2 * wholeness(subject, result.size_wh)
        promise *= (_NO_TARGET if result.found is False else 1) * (_FACE if result.faces else 1)
        if self._held and promise * _SHARPEST < _WORTHY * self._held[0].merit:
            return
        colors = sketch(frame)
        layout = colors * np.float32(128 / (colors.mean() + 16))
        new = _Candidate(promise * _sharpness(frame, subject), frame, shot, layout - layout.mean())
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


def _subject(result: Result, moving: Box | None) -> Box | None:
    """A match, or else a face, or what moves, or what stands out most."""
    foci = sorted(result.foci, key=lambda focus: -focus.score)
    matches = [focus.box for focus in foci if focus.target]
    return next(filter(None, [*matches, *result.faces, moving, *(f.box for f in foci)]), None)


def _sharpness(frame: Frame, subject: Box) -> float:
    """Of the subject and around it. A decoder's frame is quickest to shrink by half or more."""
    picture = reduced(frame, min(max(max(frame.size_wh) // 2, _COARSEST), _FINEST))
    x, y, width, height = np.multiply(subject, len(picture) / frame.size_wh[1]).astype(int)
    rows = slice(max(y - _MARGIN, 0), y + height + _MARGIN)
    columns = slice(max(x - _MARGIN, 0), x + width + _MARGIN)
    return min(sharpness(picture[rows, columns]), _SHARPEST)
