"""The loops that compare a map with gaze."""

import math

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

_EPSILON = 2.2204e-16  # with which the MIT/Tübingen benchmark keeps KL finite


@compiled
def standings(values: np.ndarray, cells: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """For each of a flat map's `cells`: its z-score, and the share of the map that it outranks.

    The third column is that share when each cell counts as often as `rivals` says. A tie counts
    half. For a few hundred cells, comparing each with all is quicker than sorting the map.
    """
    total = spread = crowd = 0.0
    for i in range(len(values)):
        total += values[i]
        crowd += rivals[i]
    mean = total / len(values)
    for i in range(len(values)):
        spread += (values[i] - mean) ** 2
    sigma, rows = np.sqrt(spread / len(values)), np.empty((len(cells), 3))
    for k in range(len(cells)):
        here, beaten, beaten_rivals = values[cells[k]], f32(0), f32(0)
        for i in range(len(values)):
            win = f32(1) if values[i] < here else f32(0.5) if values[i] == here else f32(0)
            beaten += win
            beaten_rivals += win * rivals[i]
        rows[k, 0] = (here - mean) / sigma if sigma > 1e-9 * abs(mean) else 0.0
        rows[k, 1], rows[k, 2] = beaten / len(values), beaten_rivals / crowd
    return rows


@compiled
def fill_maxima(
    saliency: np.ndarray, points: np.ndarray, window_wh: np.ndarray, out: np.ndarray
) -> float:
    """Raise `out` to the maximum around each point, and give the mean of the rectified map."""
    rows, columns = saliency.shape
    for i in range(len(points)):
        left, right = _touched(points[i, 0], window_wh[0], columns)
        top, bottom = _touched(points[i, 1], window_wh[1], rows)
        for y in range(top, bottom):
            for x in range(left, right):
                out[i] = max(out[i], saliency[y, x])
    flat, total = saliency.reshape(-1), 0.0
    for i in range(len(flat)):
        total += flat[i] if flat[i] > 0 else 0.0
    return total / len(flat)


@compiled
def _touched(middle: float, width: float, cells: int) -> tuple[int, int]:
    first = min(max(math.floor((middle - width / 2) * cells), 0), cells - 1)
    return first, min(max(math.ceil((middle + width / 2) * cells), first + 1), cells)


@compiled
def fill_quotients(
    ours: np.ndarray, low: float, theirs: np.ndarray, out: np.ndarray
) -> tuple[float, float, float]:
    """Put what KL takes the log of in `out`, and give CC, SIM and the mass of `theirs`."""
    count, raised, their_mass = len(ours), 0.0, 0.0
    for i in range(count):
        raised += ours[i] - low
        their_mass += theirs[i]
    floor = min(low, 0.0) if raised else low - 1  # a flat map is an even density
    mass = raised + count * (low - floor)
    scale, their_scale, even = f32(1 / mass), f32(1 / their_mass), f32(1 / count)
    sim = product = spread = their_spread = f32(0)
    for i in range(count):
        p, q = (ours[i] - f32(floor)) * scale, theirs[i] * their_scale
        out[i] = f32(_EPSILON) + q / (p + f32(_EPSILON))
        sim += p if p < q else q
        product += (p - even) * (q - even)
        spread += (p - even) * (p - even)
        their_spread += (q - even) * (q - even)
    varies = raised > 0 and spread > 0 and their_spread > 0
    cc = product / math.sqrt(spread) / math.sqrt(their_spread) if varies else 0.0
    return float(cc), float(sim), their_mass
