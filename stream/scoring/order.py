"""How well a model's scanpath agrees with people's, and theirs with each other's."""

import math
import statistics
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from foveate.kernels.peaks.paths import FIRST_PLACES, compare_pairs
from foveate.scoring.metrics import known_mean

LONGEST = 100  # fixations of a path that are compared
_BINS = 12  # ScanMatch's, along the picture's long side
_NEAR = 2.0  # degrees within which two places are the same


class Order(NamedTuple):
    """Means over pairs of scanpaths. All but the first and last are from 0 to 1."""

    in_common: float  # of their first five places, how many both visit in the same order
    scanmatch: float
    shape: float  # this and the next three are MultiMatch's
    direction: float
    length: float
    position: float
    jump: float  # the median saccade, in degrees


UNKNOWN = Order(*[math.nan] * len(Order._fields))


def usual_length(lengths: Sequence[int]) -> int:
    """How many foci to ask of a model, since a path that is too long or short loses for that."""
    return min(max(round(statistics.median(lengths)), FIRST_PLACES), LONGEST)


def compare(
    own: np.ndarray | None,
    paths: Sequence[np.ndarray],
    viewers: Sequence[str],
    size_wh: tuple[int, int],
    degree: float,
) -> tuple[Order, Order]:
    """The model's path against each of people's, and each of those against other viewers'.

    A path is x + iy in pixels. `viewers` says whose each is.
    """
    paths = [path[:LONGEST] for path in paths]
    between = [(a, b) for a, b in combinations(range(len(paths)), 2) if viewers[a] != viewers[b]]
    people = _mean(paths, between, paths, size_wh, degree)
    if own is None or not len(own):
        return UNKNOWN, people
    own = own[:LONGEST]
    against = [(len(paths), other) for other in range(len(paths))]
    return _mean([*paths, own], against, [own], size_wh, degree), people


def _mean(
    paths: list[np.ndarray],
    pairs: list[tuple[int, int]],
    jumping: list[np.ndarray],
    size_wh: tuple[int, int],
    degree: float,
) -> Order:
    places, starts = np.concatenate(paths), np.cumsum([0, *map(len, paths)])
    x, y = (
        _bin(pixels, side, max(round(_BINS * side / max(size_wh)), 1))
        for pixels, side in zip((places.real, places.imag), size_wh, strict=True)
    )
    indices = np.array(pairs, np.int64).reshape(-1, 2)
    scores = compare_pairs(
        places, x + 1j * y, starts, indices, _NEAR * degree, math.hypot(*size_wh)
    )
    jumps = np.abs(np.concatenate([path[1:] - path[:-1] for path in jumping])) / degree
    jump = statistics.median(jumps.tolist()) if len(jumps) else math.nan
    return Order._make([*known_mean(scores).tolist(), jump])


def _bin(pixels: np.ndarray, side: int, bins: int) -> np.ndarray:
    return np.floor((pixels + 0.5) * bins / side).clip(0, bins - 1)
