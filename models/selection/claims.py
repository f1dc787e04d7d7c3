"""How much of the focus's time each region deserves, as fitted to the training clips."""

import math
from collections.abc import Sequence

from foveate.kernels.pixels.grids import value_at
from foveate.models.catalog import BOTTOM_UP, SEMANTIC
from foveate.models.cue import Percept
from foveate.models.geometry.region import Region

_EQUAL = 0.75  # of the best score: the claim of a thing that only the center bias puts behind
_BULK = 0.3  # the power of a region's area: a broad peak holds more of the gaze than a narrow one
_PULL = 3.0  # toward the middle, where a look is likeliest to be shared by some viewer


def claims(regions: Sequence[Region], percept: Percept, center_bias: float) -> list[float]:
    """Among plain things, equal ones all get their turn, however far from the middle they lie.

    In a scene that the network knows, a claim follows the region's share of people's gaze.
    """
    known = SEMANTIC in percept.maps and percept.maps[SEMANTIC].max() > 0.5
    if not known:
        plain, most = percept.maps[BOTTOM_UP], _EQUAL * regions[0].score
        return [max(r.score, most * value_at(plain, r.x, r.y) ** 2) for r in regions]
    return [
        score
        * ((right - left) * (bottom - top)) ** _BULK
        * math.exp(-_PULL * center_bias * ((x - 0.5) ** 2 + (y - 0.5) ** 2))
        for x, y, left, top, right, bottom, score, _ in regions
    ]
