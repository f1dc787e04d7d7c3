"""A warp: the ten numbers that take an earlier frame to this one.

Eight are the homography of any turn or zoom. What is now at x, y was at

    (x − PAN_X − XX·x − XY·y,  y − PAN_Y − YX·x − YY·y) / (1 + DEPTH_X·x + DEPTH_Y·y)

in half-lengths of the long side, from the center. Two give the exposure:
now = (1 + GAIN)·then + OFFSET. Planes are float32, with white at 1.
"""

from functools import lru_cache

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

PAN_X, PAN_Y, XX, XY, YX, YY, DEPTH_X, DEPTH_Y, GAIN, OFFSET, WARP = range(11)
ACROSS, DOWN, STEEPNESS = range(3)  # the planes of a picture's slopes


def homography(warp: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The matrix from where a thing is now to where it was, in fractions of a frame's sides."""
    pan_x, pan_y, xx, xy, yx, yy, depth_x, depth_y = warp[:GAIN].tolist()
    back = np.array([[1 - xx, -xy, -pan_x], [-yx, 1 - yy, -pan_y], [depth_x, depth_y, 1]])
    into, out_of = _centered(shape)
    return out_of @ back @ into


def warp_of(matrix: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The inverse of `homography`, with no change of exposure."""
    into, out_of = _centered(shape)
    back = into @ matrix @ out_of
    (xx, xy, x), (yx, yy, y), (depth_x, depth_y, _) = (back / back[-1, -1]).tolist()
    return np.array([-x, -y, 1 - xx, -xy, -yx, 1 - yy, depth_x, depth_y, 0, 0])


@lru_cache(maxsize=64)
def _centered(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    down, across = np.divide(shape, max(shape))
    into = np.array([[2 * across, 0, -across], [0, 2 * down, -down], [0, 0, 1]])
    return into, np.linalg.inv(into)


def predict(then: np.ndarray, now: np.ndarray, warp: np.ndarray) -> np.ndarray:
    out = np.empty_like(now)
    fill_predicted(then, now, warp, out)
    return out


@compiled
def fill_predicted(then: np.ndarray, now: np.ndarray, warp: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with `then` as the warp moves it. What has just come into view is from `now`."""
    rows, columns = then.shape
    half, flat = f32(max(rows, columns) / 2), then.reshape(-1)
    gain, offset = f32(1 + warp[GAIN]), f32(warp[OFFSET])
    if not violence(warp):
        still = out.reshape(-1)
        for i in range(len(flat)):
            still[i] = min(gain * flat[i] + offset, f32(1))
        return
    across, down, corner = (
        np.empty(columns, f32),
        np.empty(columns, f32),
        np.empty(columns, np.int32),
    )
    one, stride = np.uint64(1), np.uint64(columns)
    for row in range(rows):
        y = (row + 0.5 - rows / 2) / half
        x0, x1 = f32(-warp[PAN_X] - warp[XY] * y), f32(1 - warp[XX])
        y0, y1 = f32(y - warp[PAN_Y] - warp[YY] * y), f32(-warp[YX])
        z0, z1 = f32(1 + warp[DEPTH_Y] * y), f32(warp[DEPTH_X])
        for i in range(columns):
            x = (f32(np.int32(i)) + f32(0.5 - columns / 2)) / half
            scale = half / (z0 + z1 * x)
            at_x = scale * (x0 + x1 * x) + f32(columns / 2 - 0.5)
            at_y = scale * (y0 + y1 * x) + f32(rows / 2 - 0.5)
            left, top = np.floor(at_x), np.floor(at_y)
            inside = (left > 0) & (left < f32(columns - 2)) & (top > 0) & (top < f32(rows - 2))
            corner[i] = np.int32(top * f32(columns) + left if inside else f32(-1))
            across[i], down[i] = at_x - left, at_y - top
        line, fresh = out[row], now[row]
        for i in range(columns):
            if corner[i] < 0:
                line[i] = fresh[i]
                continue
            k = np.uint64(corner[i])
            upper = flat[k] + across[i] * (flat[k + one] - flat[k])
            lower = flat[k + stride] + across[i] * (flat[k + stride + one] - flat[k + stride])
            line[i] = min(gain * (upper + down[i] * (lower - upper)) + offset, f32(1))


@compiled
def violence(warp: np.ndarray) -> float:
    """About how far the warp moves a corner."""
    total = 0.0
    for i in range(GAIN):
        total += abs(warp[i])
    return total


@compiled
def gradients(plane: np.ndarray) -> np.ndarray:
    """The slope across, the slope down and its steepness, per sample."""
    rows, columns = plane.shape
    out = np.empty((3, rows, columns), f32)
    for y in range(rows):
        above, here, below = plane[max(y - 1, 0)], plane[y], plane[min(y + 1, rows - 1)]
        across, down, steep = out[ACROSS, y], out[DOWN, y], out[STEEPNESS, y]
        for x in range(columns - 2):
            across[x + 1] = (here[x + 2] - here[x]) / f32(2)
        across[0], across[columns - 1] = here[1] - here[0], here[columns - 1] - here[columns - 2]
        for x in range(columns):
            down[x] = (below[x] - above[x]) / f32(2)
        for x in range(columns):
            steep[x] = np.sqrt(across[x] * across[x] + down[x] * down[x])
    return out
