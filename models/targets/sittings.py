"""Taking a thing's portraits: of the mark, and of what the search itself finds there."""

from collections.abc import Sequence

import cv2
import numpy as np

from foveate.kernels.pixels.colors import relight
from foveate.kernels.pixels.portrait import hue_of
from foveate.models.frame import Frame
from foveate.models.geometry.sizes import working_size
from foveate.models.targets.checks import APART
from foveate.models.targets.file import MOST_PORTRAITS
from foveate.models.targets.looks import Looks, look_of
from foveate.models.targets.marks import Example
from foveate.models.targets.recognition import LEGIBLE, candidates, portrait_of
from foveate.models.targets.survey import Survey, usual_size

_MOST_RIVALS = 16
_SHARED = 0.6  # of the smaller of the mark and a candidate, which the two must have in common
# A candidate's area over the mark's. A point may have marked only a part of the thing.
_LEAST, _MOST = 0.1, 5


def looks_of(examples: Sequence[Example], table: np.ndarray) -> Looks:
    """The looks of the marked thing, and of what has its color in pictures without it."""
    hue = hue_of(np.vstack([relight(image)[mask > 0] for image, mask in examples]))
    portraits: list[np.ndarray] = []
    rivals: list[np.ndarray] = []
    for image, mask in examples:
        frame = Frame(image, 0)  # seen as the search will see it
        small = frame.resized(working_size(frame.size_wh))
        survey = Survey(frame, small, min(LEGIBLE, usual_size(frame.size_wh)))
        outlines = [
            shape.outline()
            for candidate in candidates(survey, survey.match(table))
            for shape in candidate.shapes(survey, table)
        ]
        if mask.any():
            portraits += (portrait_of(one, survey, hue) for one in _marked(outlines, mask))
        else:
            rivals += (portrait_of(one, survey, hue) for one in outlines)
    if not portraits:
        raise ValueError(f"the marked thing can't be picked out by its colors: {APART}")
    rivals = _most_varied(rivals, _MOST_RIVALS)
    return Looks(hue, _most_varied(portraits, MOST_PORTRAITS - len(rivals)), rivals)


def _marked(outlines: list[np.ndarray], mask: np.ndarray) -> list[np.ndarray]:
    """The mark's outline, and the found one that fits it best. None, if none lies on the mark."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(max(contours, key=cv2.contourArea)).reshape(-1, 2)
    whole = _filled(hull, mask)  # with its windows and labels, as a found outline is
    marked, misfits = cv2.countNonZero(whole), {}
    for index, outline in enumerate(outlines):
        inside = _filled(outline, mask)
        area, shared = cv2.countNonZero(inside), cv2.countNonZero(inside & whole)
        if shared >= _SHARED * min(area, marked) and _LEAST <= area / marked <= _MOST:
            misfits[index] = area + marked - 2 * shared
    if not misfits:
        return []
    best = min(misfits, key=misfits.__getitem__)
    return [hull + 0.5, outlines[best]]


def _filled(outline: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.fillPoly(np.zeros_like(like), [outline.astype(np.int32)], (1,))


def _most_varied(portraits: list[np.ndarray], most: int) -> list[np.ndarray]:
    """Each in turn is the one least like those that were chosen before it."""
    if len(portraits) <= most:
        return portraits
    looks = np.array([look_of(portrait) for portrait in portraits])
    chosen = [0]
    while len(chosen) < most:
        chosen.append(int((looks @ looks[chosen].T).max(axis=1).argmin()))
    return [portraits[index] for index in chosen]
