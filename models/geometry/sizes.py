"""The sizes that the default model works at."""

import math
from functools import lru_cache

from foveate.kernels.pixels.contrast import CELL

# Columns and rows of cells, about a thousand in all. The readout halves a grid twice, hence the
# multiples of 4, and a short list keeps every plan cached whatever sizes the frames have.
_GRIDS = ((32, 32), (32, 28), (36, 28), (40, 28), (36, 24), (40, 24), (44, 24), (40, 20),
          (48, 20), (48, 16), (60, 16), (64, 12), (72, 8))  # fmt: skip


@lru_cache(maxsize=64)
def working_size(size_wh: tuple[int, int]) -> tuple[int, int]:
    """The working size whose aspect is nearest to the frame's."""
    aspect = max(size_wh) / min(size_wh)
    long, short = min(_GRIDS, key=lambda grid: abs(math.log(grid[0] / grid[1] / aspect)))
    return (long * CELL, short * CELL) if size_wh[0] >= size_wh[1] else (short * CELL, long * CELL)
