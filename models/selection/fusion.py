"""Joining the bottom-up, novelty and top-down maps into one, and finding what competes in it."""

from collections.abc import Mapping

import cv2
import numpy as np

from foveate.kernels.peaks.regions import regions
from foveate.models.percept import Percept, Region

DEFAULT_WEIGHT = 0.8  # from 2/3 up, the weakest match outranks the strongest distractor
_FAINTEST = 0.005  # a peak lower than this, on a map whose highest is 1, is not a thing
_CHANNELS = ("intensity", "color", "orientation", "motion", "flicker")
_NOVELTY = 2.0  # a memory was asked for, so what is wholly new outranks what is merely striking


def fuse(
    percept: Percept, *, weight: float, pursue: bool, keep: np.ndarray | None, most: int
) -> tuple[np.ndarray, list[Region]]:
    """The attention map, and the regions that compete for the focus, best first.

    `keep` is 0 where nothing may win. With `pursue`, each match is a region of its own; without,
    the maps are summed as in the thesis, and a peak that lies on a match takes its name.
    """
    maps, matches = percept.maps, percept.matches
    saliency = maps["bottom_up"]
    if "novelty" in maps:
        saliency = saliency + _NOVELTY * _like(saliency, maps["novelty"]) ** 2
    if "top_down" in maps and not pursue:  # the plain sum, at the default weight
        saliency = (1 - weight) / (1 - DEFAULT_WEIGHT) * saliency
        saliency += weight / DEFAULT_WEIGHT * _like(saliency, maps["top_down"])
    if keep is not None:
        saliency = saliency * keep
    peak = saliency.max()
    saliency = saliency / peak if peak > 0 else saliency.copy()

    things = saliency if percept.resting is None or not peak else saliency - percept.resting / peak
    peaks = regions(things, _FAINTEST, most).tolist()
    if not (matches and pursue and weight):
        return saliency, [Region._make([*row, _match_at(percept, *row[:2])]) for row in peaks]
    rivals = [
        Region._make([*row[:6], (1 - weight) * row[6], None])
        for row in peaks
        if not _match_at(percept, *row[:2])
    ]
    for match in matches:
        score = weight * match.score + (1 - weight) * value_at(things, match.x, match.y)
        rivals.append(Region(*match[:6], score, match.target))
    rivals.sort(key=lambda region: -region.score)
    top_down = _like(saliency, maps["top_down"])
    top_down = top_down if keep is None else top_down * keep
    return cv2.addWeighted(saliency, 1 - weight, top_down, weight, 0).clip(0, 1), rivals


def cause(region: Region, maps: Mapping[str, np.ndarray], weight: float) -> str:
    """The name of the map that did most for a region."""
    x, y = region[:2]
    if region.target and weight:
        return "top_down"
    if "novelty" in maps and (
        _NOVELTY * value_at(maps["novelty"], x, y) ** 2 > value_at(maps["bottom_up"], x, y)
    ):
        return "novelty"
    cell = _cell(maps["bottom_up"], x, y)  # the channels share its grid
    return max([(maps[name].item(cell), name) for name in _CHANNELS if name in maps])[1]


def value_at(values: np.ndarray, x: float, y: float) -> float:
    """A map's value at a place given in fractions of the frame."""
    return values.item(_cell(values, x, y))


def _cell(values: np.ndarray, x: float, y: float) -> int:
    rows, columns = values.shape
    return min(int(y * rows), rows - 1) * columns + min(int(x * columns), columns - 1)


def _match_at(percept: Percept, x: float, y: float) -> str | None:
    for match in percept.matches:
        if match.left <= x <= match.right and match.top <= y <= match.bottom:
            return match.target
    return None


def _like(grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`values` on the cells of `grid`."""
    if values.shape == grid.shape:
        return values
    finer = values.shape[1] >= 2 * grid.shape[1]
    how = cv2.INTER_AREA if finer else cv2.INTER_LINEAR
    return cv2.resize(values, grid.shape[::-1], interpolation=how)
