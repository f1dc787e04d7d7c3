"""The camera's own motion, and the change that is left when it is taken out.

A *warp* is ten numbers. Eight are the homography of any turn or zoom. What is now at x, y was at

    (x − w0 − w2·x − w3·y,  y − w1 − w4·x − w5·y) / (1 + w6·x + w7·y)

in half-lengths of the long side, from the center. Two give the exposure:
now = (1 + w8)·then + w9. Planes are float32, with white at 1.
"""

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.pixels.contrast import f32

WARP = 10


@compiled
def predict(then: np.ndarray, now: np.ndarray, warp: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with `then` as the warp moves it. What has just come into view is from `now`."""
    rows, columns = then.shape
    half, flat = f32(max(rows, columns) / 2), then.reshape(-1)
    gain, offset = f32(1 + warp[8]), f32(warp[9])
    if not (warp[0] or warp[1]):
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
        x0, x1 = f32(-warp[0] - warp[3] * y), f32(1 - warp[2])
        y0, y1 = f32(y - warp[1] - warp[5] * y), f32(-warp[4])
        z0, z1 = f32(1 + warp[7] * y), f32(warp[6])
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
    for i in range(8):
        total += abs(warp[i])
    return total


@compiled
def gradients(plane: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the slope across, the slope down and its steepness, per sample."""
    rows, columns = plane.shape
    for y in range(rows):
        above, here, below = plane[max(y - 1, 0)], plane[y], plane[min(y + 1, rows - 1)]
        across, down, steep = out[0, y], out[1, y], out[2, y]
        for x in range(columns - 2):
            across[x + 1] = (here[x + 2] - here[x]) / f32(2)
        across[0], across[columns - 1] = here[1] - here[0], here[columns - 1] - here[columns - 2]
        for x in range(columns):
            down[x] = (below[x] - above[x]) / f32(2)
        for x in range(columns):
            steep[x] = np.sqrt(across[x] * across[x] + down[x] * down[x])


@compiled
def unexplained(
    now: np.ndarray,
    predicted: np.ndarray,
    slopes: np.ndarray,
    warp: np.ndarray,
    noise: float,
    aliasing: float,
) -> None:
    """Replace `predicted` by the signed change that noise and a slightly wrong warp can't explain.

    `aliasing` is how far, in samples, an edge may seem to stray when the plane moves.
    """
    a, b, steep = now.reshape(-1), predicted.reshape(-1), slopes[2].reshape(-1)
    typical = f32(0)
    for i in range(len(a)):
        typical += np.sqrt(abs(a[i] - b[i]))
    floor = f32(noise + 2.5 * min(float(typical / len(a)) ** 2, 0.01))
    travel = violence(warp) * max(now.shape) / 2
    slip = f32(0.08 + min(travel, aliasing) + 0.02 * travel)
    gain, offset = f32(warp[8]), f32(warp[9])  # clipped highlights don't follow the exposure
    for i in range(len(a)):
        change = a[i] - b[i]
        allowed = floor + slip * steep[i] + abs(gain * a[i] + offset)
        b[i] = change - min(max(change, -allowed), allowed)
    if travel:  # the mirrored border doesn't move with the scene
        rows, columns = now.shape
        for y in range(rows):
            predicted[y, 0] = predicted[y, columns - 1] = 0
        for x in range(columns):
            predicted[0, x] = predicted[rows - 1, x] = 0


@compiled
def flow_terms(change: np.ndarray, slopes: np.ndarray, out: np.ndarray) -> None:
    """Pool 2×2 samples to a cell: |change|, its square, and Lucas-Kanade's five other products."""
    for y in range(out.shape[1]):
        for x in range(out.shape[2]):
            size = square = xx = xy = yy = xt = yt = f32(0)
            if (
                change[2 * y, 2 * x]
                or change[2 * y, 2 * x + 1]
                or change[2 * y + 1, 2 * x]
                or change[2 * y + 1, 2 * x + 1]
            ):
                for v in range(2 * y, 2 * y + 2):
                    for u in range(2 * x, 2 * x + 2):
                        t, gx, gy = change[v, u], slopes[0, v, u], slopes[1, v, u]
                        size, square, xt, yt = (
                            size + abs(t) / f32(4),
                            square + t * t,
                            xt + gx * t,
                            yt + gy * t,
                        )
                        xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
            out[0, y, x], out[1, y, x], out[2, y, x], out[3, y, x] = size, square, xt, yt
            out[4, y, x], out[5, y, x], out[6, y, x] = xx, xy, yy
