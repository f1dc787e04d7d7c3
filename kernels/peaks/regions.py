"""Winner-take-all on a map: its peaks in order, each with the region around it."""

import numpy as np

from foveate.kernels.compiled import compiled

_EDGE = 0.4  # a region ends where the map has fallen to this share of its peak
_SHOULDER = 0.8  # a peak that meets a higher one above this share of its height is part of it
_BOX, _PEAK = 2, 6  # where these are in a region's row
_WAYS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])  # x and y, toward each side of that box


@compiled
def regions(values: np.ndarray, least: float, most: int) -> np.ndarray:
    """Up to `most` regions whose peaks exceed `least`, the highest first.

    Each row is x, y, left, top, right and bottom, as fractions of the map, and the peak's value.
    """
    rows, columns = values.shape
    flat, peaks, count = values.reshape(-1), np.empty(values.size, np.int64), 0
    for y in range(rows):
        for x in range(columns):
            here, beside = (
                values[y, x],
                max(values[y, max(x - 1, 0)], values[y, min(x + 1, columns - 1)]),
            )
            if (here > least) & (here >= beside) and is_peak(values, y, x):
                place = count
                while place and flat[peaks[place - 1]] < here:
                    peaks[place] = peaks[place - 1]
                    place -= 1
                peaks[place] = y * columns + x
                count += 1
    owners, queue = np.zeros((rows, columns), np.uint32), np.empty((values.size, 2), np.uint32)
    table, kept = np.empty((most, _PEAK + 1)), 0
    for rank in range(count):
        if kept < most and not owners[peaks[rank] // columns, peaks[rank] % columns]:
            kept += _grow(values, peaks[rank], rank + 1, owners, queue, table[kept])
    return table[:kept]


@compiled
def is_peak(values: np.ndarray, y: int, x: int) -> bool:
    for v in range(max(y - 1, 0), min(y + 2, values.shape[0])):
        for u in range(max(x - 1, 0), min(x + 2, values.shape[1])):
            if values[v, u] > values[y, x]:
                return False
    return True


@compiled
def _grow(
    values: np.ndarray,
    seed: int,
    label: int,
    owners: np.ndarray,
    queue: np.ndarray,
    row: np.ndarray,
) -> bool:
    """Flood downhill from a peak and describe the region. False if it is only a shoulder."""
    rows, columns = values.shape
    y, x = seed // columns, seed % columns
    peak = values[y, x]
    edge, shoulder, apart = _EDGE * peak, _SHOULDER * peak, True
    mass = sum_x = sum_y = 0.0
    for side in range(len(_WAYS)):
        row[_BOX + side] = -np.inf  # how far it reaches that way
    queue[0, 0], queue[0, 1], owners[y, x], taken, queued = y, x, label, 0, 1
    while taken < queued:
        y, x, taken = queue[taken, 0], queue[taken, 1], taken + 1
        here = values[y, x]
        weight = (here - edge) ** 2  # fades to nothing at the edge, so the center moves smoothly
        mass, sum_x, sum_y = mass + weight, sum_x + weight * x, sum_y + weight * y
        for side in range(len(_WAYS)):
            dx, dy = _WAYS[side, 0], _WAYS[side, 1]
            v, u, reach = np.uint32(y + dy), np.uint32(x + dx), 0.5  # -1 wraps to past the end
            if v < rows and u < columns:
                there = values[v, u]
                if there < edge:
                    reach = (here - edge) / (here - there)  # where the edge falls between cells
                elif owners[v, u]:
                    apart &= (owners[v, u] == label) | (min(here, there) < shoulder)
                elif (there <= here) | (there >= shoulder):
                    owners[v, u], queue[queued, 0], queue[queued, 1] = label, v, u
                    queued += 1
            row[_BOX + side] = max(row[_BOX + side], x * dx + y * dy + reach)
    row[0], row[1], row[_BOX], row[_BOX + 1] = (
        sum_x / mass,
        sum_y / mass,
        -row[_BOX],
        -row[_BOX + 1],
    )
    for i in range(_PEAK):
        row[i] = (row[i] + 0.5) / (rows if i % 2 else columns)
    row[_PEAK] = peak
    return apart
