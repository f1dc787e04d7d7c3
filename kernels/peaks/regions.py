"""Winner-take-all on a map: its peaks in order, each with the region around it."""

import numpy as np

from foveate.kernels.compiled import compiled

_EDGE = 0.4  # a region ends where the map has fallen to this share of its peak
_SHOULDER = 0.8  # a peak that meets a higher one above this share of its height is part of it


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
    owners, queue = np.zeros(values.size, np.int64), np.empty(values.size, np.int64)
    table, kept = np.empty((most, 7)), 0
    for rank in range(count):
        if kept < most and not owners[peaks[rank]]:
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
    peak = values[seed // columns, seed % columns]
    edge, apart = _EDGE * peak, True
    left, top, right, bottom = float(columns), float(rows), 0.0, 0.0
    mass = sum_x = sum_y = 0.0
    queue[0], owners[seed], taken, queued = seed, label, 0, 1
    while taken < queued:
        y, x = queue[taken] // columns, queue[taken] % columns
        taken += 1
        here = values[y, x]
        weight = (here - edge) ** 2  # fades to nothing at the edge, so the center moves smoothly
        mass, sum_x, sum_y = mass + weight, sum_x + weight * x, sum_y + weight * y
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            v, u, reach = y + dy, x + dx, 0.5
            if 0 <= v < rows and 0 <= u < columns:
                there = values[v, u]
                if there < edge:
                    reach = (here - edge) / (here - there)  # where the edge falls between cells
                elif owners[v * columns + u]:
                    apart &= owners[v * columns + u] == label or min(here, there) < _SHOULDER * peak
                elif there <= here or there >= _SHOULDER * peak:
                    owners[v * columns + u], queue[queued] = label, v * columns + u
                    queued += 1
            left, right = min(left, x + reach * dx), max(right, x + reach * dx)
            top, bottom = min(top, y + reach * dy), max(bottom, y + reach * dy)
    for i, place in enumerate((sum_x / mass, sum_y / mass, left, top, right, bottom)):
        row[i] = (place + 0.5) / (rows if i % 2 else columns)
    row[6] = peak
    return apart
