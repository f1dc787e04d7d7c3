"""How much of a map matches, and where."""

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.peaks.blobs import MATCH


@compiled
def centroid(match: np.ndarray) -> tuple[int, complex]:
    """The number of matching cells, and their middle as x + iy, in fractions of the map."""
    rows, columns = match.shape
    count = across = down = 0
    for y in range(rows):
        for x in range(columns):
            on = match[y, x] >= MATCH
            count, across, down = count + on, across + on * x, down + on * y
    share = 1 / max(count, 1)
    return count, complex((across * share + 0.5) / columns, (down * share + 0.5) / rows)
