"""Maps as probability densities."""

import numpy as np

from foveate.kernels.pixels.grids import resampled

_ZERO = 1e-12  # of the peak. Less would vanish from float32 when the map is scaled to a sum of 1.
_STRAY = 0.01  # the share of gaze that is spread evenly over a map which has zeros


def as_density(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A map on a grid of this shape, positive everywhere and with a sum of 1, as float32.

    One that is positive already is only scaled. A flat one becomes even.
    """
    low, high = float(values.min()), float(values.max())
    if low == high:
        values = np.ones_like(values)
    elif low <= _ZERO * high:
        values = values - min(low, 0)
        values = values + _STRAY / (1 - _STRAY) * float(values.mean())
    values = resampled(values, shape)
    return values / np.float32(values.sum(dtype=float))
