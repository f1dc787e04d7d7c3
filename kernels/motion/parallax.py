"""The flow of a still world past a camera that drives through it.

Whatever a warp leaves of that flow runs along the lines through the heading, and the nearer a thing
is, the faster. Places are in the warp's units: half-lengths of the long side, from the center.
"""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.motion.warp import ACROSS, DOWN, PAN_X, PAN_Y, XX, YY, fill_predicted

_BLOCK = 6
_NOISE = 0.01  # a block whose change is less than this says little


@compiled
def heading_votes(
    now: np.ndarray, predicted: np.ndarray, slopes: np.ndarray, headings: np.ndarray
) -> np.ndarray:
    """For each heading (x, y), the mean share of a block's change that flow from it explains."""
    rows, columns = now.shape[0] // _BLOCK, now.shape[1] // _BLOCK
    half, votes = max(now.shape) / 2, np.zeros(len(headings), f32)
    for block in range(rows * columns):
        top, left = block // columns * _BLOCK, block % columns * _BLOCK
        xx = xy = yy = xt = yt = f32(0)
        tt = f32((_BLOCK * _NOISE) ** 2)
        for v in range(top, top + _BLOCK):
            for u in range(left, left + _BLOCK):
                t, gx, gy = now[v, u] - predicted[v, u], slopes[ACROSS, v, u], slopes[DOWN, v, u]
                xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
                xt, yt, tt = xt + gx * t, yt + gy * t, tt + t * t
        x = f32((left + (_BLOCK - now.shape[1]) / 2) / half)
        y = f32((top + (_BLOCK - now.shape[0]) / 2) / half)
        ridge = f32(0.03) * (xx + yy) + f32(1e-6)
        for k in range(len(headings)):
            dx, dy = x - headings[k, 0], y - headings[k, 1]
            along = (xx + ridge) * dx * dx + f32(2) * xy * dx * dy + (yy + ridge) * dy * dy
            votes[k] += (xt * dx + yt * dy) ** 2 / (along * tt + f32(1e-12))
    return votes / f32(rows * columns)


@compiled
def at_depths(
    then: np.ndarray, now: np.ndarray, warp: np.ndarray, heading: np.ndarray, growths: np.ndarray
) -> np.ndarray:
    """A stack of predictions, each with this much more growth about the heading than the warp."""
    stack = np.empty((len(growths), *now.shape), f32)
    for k, growth in enumerate(growths):
        nearer = warp.copy()
        nearer[XX] += growth
        nearer[YY] += growth
        nearer[PAN_X] -= growth * heading[0]
        nearer[PAN_Y] -= growth * heading[1]
        fill_predicted(then, now, nearer, stack[k])
    return stack
