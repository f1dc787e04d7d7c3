"""Attend, then recognize: color proposes candidates, and each is compared with what was taught."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.peaks.blobs import MATCH
from foveate.kernels.pixels.portrait import SIDE, portrait, square_around
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion
from foveate.models.targets.looks import RECOGNIZED, STILL_ITSELF, Looks
from foveate.models.targets.survey import Blob, Shape, Survey

LEGIBLE = 14  # pixels of a thing's longer side, below which there is too little to recognize
_TRUEST = 200  # a second try takes only matches from here up, which frees a thing from its floor
_CANDIDATES = 8  # of each try
_SAME_BOX = 0.8  # the overlap from which both tries have found the same
_FOLLOWED = 0.3  # the overlap by which a candidate is one from the frame before
_CHANGED = 0.7  # a box whose sides have changed by this ratio gets another look at once
_SURE = 0.8  # the likeness at which no other outline needs a look
_LOOKS_A_SECOND = 15  # the recognizer's allowance, which it may save up for a frame of new things
_RESERVE = 6  # looks that are kept for new things, and not spent on what has been turned down
_AGAIN = 0.4  # seconds until a candidate is due for another look
_STALE = 0.5  # seconds after which a verdict is worth no more than none
_TRUSTED = 1.0  # seconds for which a place where the thing was recognized has it easier
_FORGOTTEN = 0.5  # seconds unseen


class Candidate(NamedTuple):
    blob: Blob
    grow: bool

    def shapes(self, survey: Survey, table: np.ndarray) -> Iterator[Shape]:
        """What may be the thing: all of the candidate, and then perhaps its vivid part alone."""
        if whole := survey.shape(self.blob, table, grow=self.grow):
            yield whole
            if part := survey.vivid_part(whole):
                yield part


def candidates(survey: Survey, match: np.ndarray) -> list[Candidate]:
    """What is large enough to be recognized, best first."""
    width, height = survey.size_wh
    least = LEGIBLE - width / match.shape[1]  # the grid may miss a thing's rim
    found: list[Candidate] = []
    for joined in (MATCH, _TRUEST):
        for blob in survey.blobs(match, _CANDIDATES, joined):
            across, down = _sides(blob.region)
            if max(across * width, down * height) >= least and not any(
                overlap(blob.region, other.blob.region) > _SAME_BOX for other in found
            ):
                found.append(Candidate(blob, grow=joined == MATCH))
    return sorted(found, key=lambda candidate: -candidate.blob.region.score)


def portrait_of(outline: np.ndarray, survey: Survey, hue: float) -> np.ndarray:
    """The thing within a convex outline, given in the frame's pixels."""
    corner, length = square_around(outline)
    (x, y), side = np.rint(corner).astype(int).tolist(), max(round(length), 1)
    count = min(side, 2 * SIDE)
    square = cv2.resize(survey.pixels((x, y, side, side), (count, count)), (SIDE, SIDE))
    return portrait(square, (outline - (x, y)) / side, hue)


def overlap(one: Region, other: Region) -> float:
    """The intersection of two boxes over their union."""
    if one.right <= other.left or other.right <= one.left:
        return 0.0
    across = min(one.right, other.right) - max(one.left, other.left)
    shared = across * max(min(one.bottom, other.bottom) - max(one.top, other.top), 0)
    return shared / (math.prod(_sides(one)) + math.prod(_sides(other)) - shared)


def _sides(region: Region) -> tuple[float, float]:
    return region.right - region.left, region.bottom - region.top


@dataclass(slots=True, eq=False)
class _Verdict:
    """What is known of a candidate."""

    region: Region  # where it was last
    seen: float
    judged: float = -math.inf
    sides: tuple[float, float] = (0, 0)  # of its box at that time
    likeness: float = 0.0
    recognized: bool = False
    known: float = -math.inf  # when it was last recognized
    in_part: bool = False  # whether its vivid part is more like the thing than all of it is

    def price(self, time: float) -> float:
        """The allowance from which it gets a look: 1 if urgent, and infinite if needless."""
        (across, down), (was_across, was_down) = _sides(self.region), self.sides
        if not all(_CHANGED < r < 1 / _CHANGED for r in (was_across / across, was_down / down)):
            return 1
        if time - self.judged < _AGAIN:
            return math.inf
        return 1 if self.recognized else _RESERVE

    def claim(self, time: float) -> tuple[bool, float]:
        """Its place in the queue for looks. Specks that come and go must not crowd out the rest."""
        return self.recognized, min(time - self.judged, _STALE) * (self.region.score - 0.5)


class Watch:
    """The search for one taught thing in one stream. It remembers what it has already judged."""

    def __init__(self, name: str, table: np.ndarray, looks: Looks, strictness: float) -> None:
        self._name, self._table, self._looks = name, table, looks
        self._new, self._followed = RECOGNIZED + strictness, STILL_ITSELF + strictness
        self._verdicts: list[_Verdict] = []
        self._time, self._allowance = -math.inf, 0.0

    def find(
        self, survey: Survey, match: np.ndarray, time: float, motion: SceneMotion
    ) -> list[Region]:
        """The candidates that are the thing, with its name, and those that may be, without."""
        earned = _LOOKS_A_SECOND * (time - self._time)
        self._allowance, self._time = min(self._allowance + earned, 4 * _CANDIDATES), time
        paired = self._paired(candidates(survey, match), time, motion)
        found: list[Region] = []
        for candidate, verdict in sorted(
            paired, key=lambda pair: pair[1].claim(time), reverse=True
        ):
            due = self._allowance >= verdict.price(time)
            if not (due or verdict.likeness >= self._followed):
                continue
            shapes = candidate.shapes(survey, self._table)
            if due:
                shape = self._judge(verdict, shapes, survey, time)
            else:
                shape = [None, *islice(shapes, 1 + verdict.in_part)][-1]
            if shape and verdict.likeness >= self._followed:
                name = self._name if verdict.recognized else None
                found.append(shape.region._replace(score=0.5 + verdict.likeness / 2, target=name))
        return found

    def _judge(
        self, verdict: _Verdict, shapes: Iterator[Shape], survey: Survey, time: float
    ) -> Shape | None:
        """Bring a verdict up to date. Returns the shape that is most like the thing."""
        verdict.judged, verdict.sides, verdict.likeness = time, _sides(verdict.region), 0.0
        best = None
        for index, shape in enumerate(shapes):
            self._allowance -= 1
            likeness = self._looks.likeness(portrait_of(shape.outline(), survey, self._looks.hue))
            if likeness > verdict.likeness:
                best, verdict.likeness, verdict.in_part = shape, min(likeness, 1.0), index > 0
            if likeness >= _SURE:
                break
        # A thing may be several candidates, of which now one and now another shows it best.
        followed = any(
            time - old.known <= _TRUSTED and overlap(old.region, verdict.region) > _FOLLOWED
            for old in self._verdicts
        )
        verdict.recognized = verdict.likeness >= (self._followed if followed else self._new)
        verdict.known = time if verdict.recognized else verdict.known
        return best

    def _paired(
        self, found: list[Candidate], time: float, motion: SceneMotion
    ) -> list[tuple[Candidate, _Verdict]]:
        """Each candidate with the verdict on it so far, by the overlap of their boxes."""
        self._verdicts = [old for old in self._verdicts if time - old.seen <= _FORGOTTEN]
        for old in self._verdicts:
            old.region = motion.region(old.region)
        overlaps = [
            (share, i, j)
            for i, candidate in enumerate(found)
            for j, old in enumerate(self._verdicts)
            if (share := overlap(candidate.blob.region, old.region)) > _FOLLOWED
        ]
        known: dict[int, _Verdict] = {}
        for _, i, j in sorted(overlaps, reverse=True):
            if i not in known and self._verdicts[j] not in known.values():
                known[i] = self._verdicts[j]
        for i, candidate in enumerate(found):
            if i not in known:
                known[i] = _Verdict(candidate.blob.region, time)
                self._verdicts.append(known[i])
            known[i].region, known[i].seen = candidate.blob.region, time
        return [(candidate, known[i]) for i, candidate in enumerate(found)]
