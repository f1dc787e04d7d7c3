"""How high some cells of a map stand among all of its cells."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled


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
