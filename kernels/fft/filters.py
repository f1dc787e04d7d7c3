"""Filter shapes. Sizes and widths are in pixels; a kernel of even size is centered between them."""

import numpy as np


def _offsets(size: int) -> tuple[np.ndarray, np.ndarray]:
    across = np.arange(size) - (size - 1) / 2
    return across[None, :], across[:, None]


def gaussian(size: int, sigma: float) -> np.ndarray:
    """A Gaussian that sums to one."""
    x, y = _offsets(size)
    bell = np.exp(-(x**2 + y**2) / (2 * sigma**2))
    return bell / bell.sum()


def gabor(size: int, *, sigma: float, wavelength: float, degrees: float) -> np.ndarray:
    """A quadrature pair as one complex kernel, blind to a flat field.

    A grating of this wavelength, whose wave runs at this angle to the x axis, gives a response
    of about its own amplitude.
    """
    x, y = _offsets(size)
    angle, envelope = np.radians(degrees), gaussian(size, sigma)
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
    return 2 * envelope * (wave - (envelope * wave).sum())
