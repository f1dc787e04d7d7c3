"""Opponent planes, pooled energy, and the measures of how far a place differs from the rest.

A *cell* is a block of 4×4 working pixels. Stacks of maps are float32 (map, row, column).
"""

import numpy as np

from foveate.kernels.compiled import compiled

CELL = 4
f32 = np.float32  # a bare Python number would widen a whole loop to float64


@compiled
def opponent_planes(image: np.ndarray, luma: np.ndarray, cells: np.ndarray) -> None:
    """From BGR, fill luma by pixel, and luma, red − green and blue − yellow by cell.

    All are linear in the stored values, with white at 1, so an edge between two colors mixes
    only those two.
    """
    height, width = luma.shape
    sums = np.empty(3 * width, np.uint16)
    for y in range(height):
        line, bright = image[y].reshape(-1), luma[y]
        for x in range(width):
            bright[x] = _luma(f32(line[3 * x]), f32(line[3 * x + 1]), f32(line[3 * x + 2]))
        kept = np.uint16(y % CELL > 0)
        for i in range(3 * width):
            sums[i] = kept * sums[i] + line[i]
        if y % CELL == CELL - 1:
            for x in range(width // CELL):
                b, g, r = (
                    _pooled(sums, 12 * x),
                    _pooled(sums, 12 * x + 1),
                    _pooled(sums, 12 * x + 2),
                )
                cells[0, y // CELL, x] = _luma(b, g, r)
                cells[1, y // CELL, x] = (r - g) / f32(255)
                cells[2, y // CELL, x] = (b - (r + g) / f32(2)) / f32(255)


@compiled
def _luma(b: np.float32, g: np.float32, r: np.float32) -> np.float32:
    return f32(0.114 / 255) * b + f32(0.587 / 255) * g + f32(0.299 / 255) * r


@compiled
def _pooled(sums: np.ndarray, first: int) -> np.float32:
    i = np.uint64(first)
    return f32(
        sums[i] + sums[i + np.uint64(3)] + sums[i + np.uint64(6)] + sums[i + np.uint64(9)]
    ) / f32(CELL**2)


@compiled
def quadrature_energy(responses: np.ndarray, step: int, energy: np.ndarray) -> None:
    """The root mean square magnitude in each cell, of responses sampled every 2 or 4 pixels."""
    for k in range(energy.shape[0]):
        for y in range(energy.shape[1]):
            line = energy[k, y]
            if step == CELL:
                only = responses[k, y]
                for x in range(len(line)):
                    line[x] = np.sqrt(_power(only[x]))
            else:
                upper, lower = responses[k, 2 * y], responses[k, 2 * y + 1]
                for x in range(len(line)):
                    left = _power(upper[2 * x]) + _power(lower[2 * x])
                    right = _power(upper[2 * x + 1]) + _power(lower[2 * x + 1])
                    line[x] = np.sqrt((left + right) / f32(4))


@compiled
def _power(value: np.complex64) -> np.float32:
    return value.real * value.real + value.imag * value.imag


@compiled
def mean(values: np.ndarray) -> np.float32:
    total = f32(0)
    for i in range(len(values)):
        total += values[i]
    return total / f32(len(values))


@compiled
def dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = f32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def cholesky(matrix: np.ndarray, count: int) -> None:
    """Replace the lower triangle of a `count`-square matrix by its Cholesky factor.

    A right-hand side in a further row gets the forward substitution.
    """
    for i in range(min(count + 1, len(matrix))):
        for j in range(min(i + 1, count)):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]


@compiled
def whiten(values: np.ndarray, floor: float) -> None:
    """Turn each row, in place, into the z-score of what the rows above it don't predict.

    A column's length is then its Mahalanobis distance from the rest: its rarity. Many things of
    one kind span a line, and an odd one lies off it. `floor` is the spread that counts as noise.
    """
    count, size = values.shape
    factor = np.empty((count, count))
    total = 0.0
    for i in range(count):
        row, center = values[i], mean(values[i])
        for x in range(size):
            row[x] -= center
        for j in range(i + 1):
            factor[i, j] = dot(row, values[j]) / size
        total += factor[i, i]
    for i in range(count):
        factor[i, i] += floor**2 + 0.002 * total / count  # rounding grows with the contrast
    cholesky(factor, count)
    for i in range(count):
        row = values[i]
        for j in range(i):
            above, share = values[j], f32(factor[i, j])
            for x in range(size):
                row[x] -= share * above[x]
        spread = f32(factor[i, i])
        for x in range(size):
            row[x] /= spread


@compiled
def smooth(maps: np.ndarray) -> None:
    """Blur each map in place with [1 2 1] / 4 both ways, repeating the edges."""
    count, rows, columns = maps.shape
    down = np.empty((rows, columns), f32)
    across = down.reshape(-1)
    for k in range(count):
        for y in range(rows):
            above, here, below = maps[k, max(y - 1, 0)], maps[k, y], maps[k, min(y + 1, rows - 1)]
            for x in range(columns):
                down[y, x] = (above[x] + here[x] + here[x] + below[x]) / f32(16)
        flat = maps[k].reshape(-1)
        for i in range(len(flat) - 2):  # as one long row; the seams are mended below
            flat[i + 1] = across[i] + f32(2) * across[i + 1] + across[i + 2]
        for y in range(rows):
            maps[k, y, 0] = f32(3) * down[y, 0] + down[y, 1]
            maps[k, y, columns - 1] = f32(3) * down[y, columns - 1] + down[y, columns - 2]
