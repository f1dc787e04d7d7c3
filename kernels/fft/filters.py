"""Filter shapes. Sizes and widths are in pixels; a kernel of even size is centered between them."""

from functools import lru_cache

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


def blurred(maps: np.ndarray, size: int, sigma: float) -> np.ndarray:
    """Float32 (map, row, column) under a Gaussian of odd size, with mirrored borders.

    On a grid of cells, two matrix products take a quarter of the time of the FFT.
    """
    rows, columns = maps.shape[1:]
    return _blur_matrix(rows, size, sigma) @ maps @ _blur_matrix(columns, size, sigma)


@lru_cache(maxsize=64)
def _blur_matrix(length: int, size: int, sigma: float) -> np.ndarray:
    """The blur along one axis. It is symmetric, so it serves from either side."""
    mirrored = np.eye(length)[np.pad(np.arange(length), size // 2, mode="symmetric")]
    windows = np.lib.stride_tricks.sliding_window_view(mirrored, size, axis=0)
    return (windows @ gaussian(size, sigma).sum(axis=0)).astype(np.float32)
