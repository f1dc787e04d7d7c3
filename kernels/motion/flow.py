"""How each place has moved from one frame to the next, and moving maps along with it."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.motion.warp import ACROSS, DOWN
from foveate.kernels.pixels.grids import smooth_in_place

LOST = 2  # the plane of a flow that follows `ACROSS` and `DOWN`
_XX, _XY, _YY, _XT, _YT, _TT, _TERMS = range(7)  # Lucas-Kanade's products
_FACTORS = (0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)  # of each: across, down and time
_FAINT = 2e-5  # a sum of squared slopes that noise could give, and that so moves nothing
_SWIFTEST = 3.0  # samples a frame. Slopes say nothing of a longer step.


@compiled
def own_flow(now: np.ndarray, predicted: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Each cell's step beyond the camera's, in fractions of the frame, and what that leaves `LOST`.

    The planes have two samples a cell. `changed` has planes that add up to each cell's recent
    change, in brightness or color. The part of it that no step explains is lost.
    """
    _, rows, columns = changed.shape
    terms = _products(now, predicted)
    smooth_in_place(terms)
    flow = np.empty((LOST + 1, rows, columns), f32)
    flat, out, change = (
        terms.reshape(_TERMS, -1),
        flow.reshape(LOST + 1, -1),
        changed.reshape(2, -1),
    )
    for i in range(rows * columns):
        ridge = f32(0.02) * (flat[_XX, i] + flat[_YY, i]) + f32(_FAINT)
        xx, xy, yy = flat[_XX, i] + ridge, flat[_XY, i], flat[_YY, i] + ridge
        xt, yt, scale = flat[_XT, i], flat[_YT, i], f32(1) / (xx * yy - xy * xy)
        u, v = (xy * yt - yy * xt) * scale, (xy * xt - xx * yt) * scale
        followed = f32(u * u + v * v < f32(_SWIFTEST**2))
        explained = -followed * (u * xt + v * yt) / (flat[_TT, i] + f32(_FAINT))
        out[ACROSS, i], out[DOWN, i] = followed * u / f32(2 * columns), followed * v / f32(2 * rows)
        out[LOST, i] = (change[0, i] + change[1, i]) * max(f32(1) - f32(1.2) * explained, f32(0))
    return flow


@compiled
def _products(now: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Pooled in each cell. The slopes are the mean of both planes', which doubles their reach."""
    height, width = now.shape
    size, stride = now.size, np.uint64(width)
    a, b = now.reshape(-1), predicted.reshape(-1)
    both, parts = np.empty(size, f32), np.zeros((3, size), f32)
    for i in range(size):
        both[i], parts[LOST, i] = (a[i] + b[i]) / f32(4), a[i] - b[i]
    left, right, across = both, both[2:], parts[ACROSS, 1:]
    for i in range(size - 2):
        across[i] = right[i] - left[i]
    below, down = both[2 * width :], parts[DOWN, width:]
    for i in range(size - 2 * width):
        down[i] = below[i] - both[i]
    for y in range(height):
        parts[ACROSS, y * width] = parts[ACROSS, y * width + width - 1] = 0
    terms, pairs = np.empty((_TERMS, height // 2, width // 2), f32), np.empty(size // 2, f32)
    for term, (first, second) in enumerate(_FACTORS):
        p, q, pooled = parts[first], parts[second], terms[term].reshape(-1)
        for y in range(np.uint64(height // 2)):
            here, there = np.uint64(2) * y * stride, (np.uint64(2) * y + np.uint64(1)) * stride
            for x in range(stride):
                pairs[y * stride + x] = p[here + x] * q[here + x] + p[there + x] * q[there + x]
        for i in range(len(pooled)):
            pooled[i] = pairs[2 * i] + pairs[2 * i + 1]
    return terms


@compiled
def origins(back: np.ndarray, flow: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Where each cell of a grid was: the index of the cell above and left, and the way on from it.

    `back` is the camera's homography to the frame before, and `flow` may have another grid.
    """
    xx, xy, x0 = f32(back[0, 0]), f32(back[0, 1]), f32(back[0, 2])
    yx, yy, y0 = f32(back[1, 0]), f32(back[1, 1]), f32(back[1, 2])
    zx, zy, z0 = f32(back[2, 0]), f32(back[2, 1]), f32(back[2, 2])
    found = np.empty((3, rows * columns), f32)
    across, down, corner = found[ACROSS], found[DOWN], found[2]
    nearest = np.empty(columns, np.uint32)
    for column in range(columns):
        nearest[column] = (2 * column + 1) * flow.shape[2] // (2 * columns)
    for row in range(rows):
        start, y = np.uint64(row * columns), f32((row + 0.5) / rows)
        line = (2 * row + 1) * flow.shape[1] // (2 * rows)
        for column in range(np.uint64(columns)):
            x = (f32(np.int32(column)) + f32(0.5)) / f32(columns)
            across[start + column] = x - flow[ACROSS, line, nearest[column]]
            down[start + column] = y - flow[DOWN, line, nearest[column]]
    for i in range(len(corner)):
        x, y = across[i], down[i]
        scale = f32(1) / max(zx * x + zy * y + z0, f32(1e-6))
        u = min(
            max((xx * x + xy * y + x0) * scale * f32(columns) - f32(0.5), f32(0)), f32(columns - 1)
        )
        v = min(max((yx * x + yy * y + y0) * scale * f32(rows) - f32(0.5), f32(0)), f32(rows - 1))
        left, top = np.floor(u), np.floor(v)
        across[i], down[i], corner[i] = u - left, v - top, top * f32(columns) + left
    return found


@compiled
def gathered(maps: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A stack of maps, interpolated at the `origins` of their cells."""
    moved = np.empty_like(maps)
    one, stride, last = np.uint32(1), np.uint32(maps.shape[2]), np.uint32(found.shape[1] - 1)
    for k in range(len(maps)):
        flat, out = maps[k].reshape(-1), moved[k].reshape(-1)
        for i in range(len(out)):
            a = np.uint32(found[2, i])
            b, c, d = min(a + one, last), min(a + stride, last), min(a + stride + one, last)
            upper = flat[a] + found[ACROSS, i] * (flat[b] - flat[a])
            lower = flat[c] + found[ACROSS, i] * (flat[d] - flat[c])
            out[i] = upper + found[DOWN, i] * (lower - upper)
    return moved
