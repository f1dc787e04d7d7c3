"""Things that look the same, which should score the same wherever they fall among the cells."""

import math

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.peaks.regions import is_peak
from foveate.kernels.pixels.features import ALIKE_BY, SHARE_OF_ENERGY

_MOST = 12  # peaks that are compared
_DEEPEST = 3.0  # logits under the best. Anything lower has been judged plain, and not by chance.
_REACH, _SPREAD = 2, 1.3  # of the window over a thing, in cells
_SAME = 0.08  # the most that two things' traits differ, as a share of their length


@compiled
def level_twins_in_place(logits: np.ndarray, features: np.ndarray) -> None:
    """Raise each peak to the height of the best one that has its traits."""
    rows, columns = logits.shape
    best = logits[0, 0]
    for y in range(rows):
        for x in range(columns):
            best = max(best, logits[y, x])
    cells, count = np.empty((_MOST, 2), np.int64), 0
    for y in range(rows):
        for x in range(columns):
            if logits[y, x] > best - _DEEPEST and is_peak(logits, y, x):
                if count == _MOST:
                    return  # a busy scene
                cells[count, 0], cells[count, 1] = y, x
                count += 1
    traits, heights = np.empty((count, len(ALIKE_BY)), f32), np.empty(count, f32)
    for i in range(count):
        _fill_traits(features, cells[i, 0], cells[i, 1], traits[i])
        heights[i] = logits[cells[i, 0], cells[i, 1]]
    for i in range(count):
        level, row, column = heights[i], cells[i, 0], cells[i, 1]
        for j in range(count):
            apart = length = 0.0
            for k in range(len(ALIKE_BY)):
                apart += (traits[i, k] - traits[j, k]) ** 2
                length += traits[i, k] ** 2
            if apart < _SAME**2 * length:
                level = max(level, heights[j])
        for y in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(max(column - 1, 0), min(column + 2, columns)):
                logits[y, x] = max(min(logits[y, x] + level - heights[i], level), logits[y, x])


@compiled
def _fill_traits(features: np.ndarray, row: int, column: int, traits: np.ndarray) -> None:
    """The size of each feature about a thing's middle, with the features' root undone to pool."""
    _, rows, columns = features.shape
    top, bottom = max(row - _REACH, 0), min(row + _REACH + 1, rows)
    left, right = max(column - _REACH, 0), min(column + _REACH + 1, columns)
    mass, middle_y, middle_x = 1e-9, 0.0, 0.0
    for y in range(top, bottom):
        for x in range(left, right):
            power = features[SHARE_OF_ENERGY, y, x] ** 4
            mass, middle_y, middle_x = mass + power, middle_y + power * y, middle_x + power * x
    for k in range(len(traits)):
        traits[k] = 0
    for y in range(top, bottom):
        for x in range(left, right):
            away = (y - middle_y / mass) ** 2 + (x - middle_x / mass) ** 2
            weight = math.exp(-away / (2 * _SPREAD**2))
            for k in range(len(traits)):
                value = features[ALIKE_BY[k], y, x]
                traits[k] += weight * value * abs(value)
