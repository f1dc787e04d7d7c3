"""The linear algebra that compiled loops share, on a few long rows."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled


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
def cholesky_in_place(matrix: np.ndarray, count: int) -> None:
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
def whiten_in_place(values: np.ndarray, floor: float) -> None:
    """Turn each row into the z-score of what the rows above it don't predict.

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
    cholesky_in_place(factor, count)
    for i in range(count):
        row = values[i]
        for j in range(i):
            above, share = values[j], f32(factor[i, j])
            for x in range(size):
                row[x] -= share * above[x]
        spread = f32(factor[i, i])
        for x in range(size):
            row[x] /= spread
