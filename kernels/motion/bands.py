"""The bands that a flickering lamp leaves under a rolling shutter: one gain for each line."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

_PARTS = 7  # of a line. Things that move sway a few of them, and a band all.
_CLIPPED = 0.95  # a highlight does not follow the light
_STRIPED = 0.55  # of all change: what the lines' sums must keep of it
_FAINTEST = 0.004  # a mean change of gain below this is noise


@compiled
def is_striped(now: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether much of the change runs along whole rows or columns. It is quick, and errs to yes."""
    by_column, in_rows, in_all = np.zeros(now.shape[1], f32), f32(0), f32(0)
    for y in range(len(now)):
        in_row = f32(0)
        for x in range(len(by_column)):
            change = now[y, x] - predicted[y, x]
            by_column[x] += change
            in_row, in_all = in_row + change, in_all + abs(change)
        in_rows += abs(in_row)
    return bool(max(in_rows, np.abs(by_column).sum()) > _STRIPED * in_all)


def bands(now: np.ndarray, predicted: np.ndarray) -> np.ndarray | None:
    """The gains that take `predicted` to `now`, as a column or a row, or None if none do.

    A phone that is held upright turns its sensor's lines into columns.
    """
    across, by_row = _line_gains(now, predicted)
    down, by_column = _line_gains(now.T.copy(), predicted.T.copy())
    if max(by_row, by_column) < _FAINTEST:
        return None
    return across[:, None] if by_row > by_column else down[None]


@compiled
def _line_gains(now: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's median gain, and by how much their size exceeds the scatter along the rows."""
    rows, columns = now.shape
    gains, ranked, evidence = np.ones(rows, f32), np.empty(_PARTS, f32), 0.0
    for y in range(rows):
        count = 0
        for part in range(_PARTS):
            change, level, peak = f32(0), f32(0), f32(0)
            for x in range(part * columns // _PARTS, (part + 1) * columns // _PARTS):
                change += now[y, x] - predicted[y, x]
                level += abs(predicted[y, x]) + f32(0.005)
                peak = max(peak, now[y, x], predicted[y, x])
            if peak < _CLIPPED:
                place, count = count, count + 1
                while place and ranked[place - 1] > change / level:
                    ranked[place] = ranked[place - 1]
                    place -= 1
                ranked[place] = change / level
        if count:
            middle = count // 2
            gains[y] = max(f32(1) + ranked[middle], f32(0.2))
        if count > 2:
            evidence += abs(ranked[middle]) - (ranked[middle + 1] - ranked[middle - 1])
    return gains, evidence / rows
