"""How alike two pictures are in each place, whatever the light."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

BLOCK = 4  # pixels between windows, each of which is two blocks wide
_ONE, _OTHER, _ONE_SQUARED, _OTHER_SQUARED, _PRODUCT, _SUMS = range(6)


@compiled
def local_moments(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each BGR picture's variance in every window, and their correlation there.

    Light scales and shifts the levels within a window, which leaves the correlation near 1.
    Window (row, column) has its middle at the far corner of block (row, column).
    """
    rows, columns = one.shape[0] // BLOCK, one.shape[1] // BLOCK
    length = 3 * BLOCK * columns
    lines = np.zeros((rows, _SUMS, length), np.int32)
    for y in range(rows * BLOCK):
        a, b, line = one[y].reshape(-1), other[y].reshape(-1), lines[y // BLOCK]
        for i in range(length):
            p, q = np.int32(a[i]), np.int32(b[i])
            line[_ONE, i] += p
            line[_OTHER, i] += q
            line[_ONE_SQUARED, i] += p * p
            line[_OTHER_SQUARED, i] += q * q
            line[_PRODUCT, i] += p * q

    shape, count = (rows - 1, columns - 1), (2 * BLOCK) ** 2
    first, second, together = np.zeros(shape, f32), np.zeros(shape, f32), np.zeros(shape, f32)
    means = np.empty(_SUMS)
    for y in range(rows - 1):
        for x in range(columns - 1):
            for color in range(3):
                for k in range(_SUMS):
                    total = 0
                    for u in range(2 * BLOCK):
                        i = 3 * (x * BLOCK + u) + color
                        total += lines[y, k, i] + lines[y + 1, k, i]
                    means[k] = total / count
                first[y, x] += (means[_ONE_SQUARED] - means[_ONE] ** 2) / 3
                second[y, x] += (means[_OTHER_SQUARED] - means[_OTHER] ** 2) / 3
                together[y, x] += (means[_PRODUCT] - means[_ONE] * means[_OTHER]) / 3
    return first, second, together / np.sqrt(first * second + f32(1))
