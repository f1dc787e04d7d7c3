"""The places in a picture that are worth a look: its things, and the parts of the large ones."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from foveate.kernels.pixels.grids import blurred, centers
from foveate.models.frame import Size
from foveate.models.geometry.region import Region
from foveate.models.selection.saccades import Choices, centered

_APART = 0.065  # of the long side: places within about two degrees are seen in one look
_FAINTEST = 0.02  # of the map's peak, for a part
_SURROUND = 9, 1.5  # its size and σ, in cells


def with_parts(things: Sequence[Region], saliency: np.ndarray, size_wh: Size) -> list[Region]:
    """The things, then places along the map's ridges, the highest first.

    A line of text or a body is one peak, but takes several looks. A part must stand above its
    surround, which leaves out the skirt that a small thing casts on the empty ground.
    """
    (surround,) = blurred(saliency[None], *_SURROUND)
    ridges = np.flatnonzero(saliency > np.maximum(surround, _FAINTEST))
    spots, heights = cells(saliency.shape)[ridges], saliency.ravel()[ridges]
    places, taken = centered(spots, size_wh), choices(things, size_wh).places
    heights[(np.abs(places[:, None] - taken) < _APART).any(axis=1)] = 0
    found = list(things)
    while heights.any():
        best = heights.argmax()
        found.append(around(spots.item(best), heights.item(best), size_wh))
        heights[np.abs(places - places[best]) < _APART] = 0
    return found


def choices(regions: Sequence[Region], size_wh: Size, things: int = 0) -> Choices:
    """Regions as choices for a saccade. The first so many are `things`, and the rest are parts."""
    places = centered(np.array([region.place for region in regions], complex), size_wh)
    heights = np.array([region.score for region in regions])
    return Choices(places, heights, np.arange(len(regions)) < things)


def around(spot: complex, score: float, size_wh: Size) -> Region:
    """What one look at a spot takes in."""
    x, y = spot.real, spot.imag
    across, down = (_APART / 2 * max(size_wh) / side for side in size_wh)
    return Region(x, y, x - across, y - down, x + across, y + down, score)


@lru_cache(maxsize=64)
def cells(shape: tuple[int, ...]) -> np.ndarray:
    """The middle of each cell of a map, row by row, as x + iy in fractions of the frame."""
    y, x = (centers(side).astype(float) + 0.5 for side in shape)
    return (x + 1j * y[:, None]).ravel()
