"""The filter shapes of Vaingankar (2004), each centered on its middle tap."""

import numpy as np
from PIL import Image

from foveate.kernels.fft.filters import gaussian

DOG_SIZES = (8, 16, 32, 64)
GABOR_SIZES = (7, 15, 31)
GABOR_ANGLES = (0, 45, 90, 135)

_POSITIVE_MASS = 0.41 * (9.95 - 1)  # that of the one DoG that the thesis prints


def dog(size: int) -> np.ndarray:
    """The on-center difference of Gaussians, summing to zero. Its first row and column are 0."""
    center, surround = (gaussian(size + 1, sigma * size)[1:, 1:] for sigma in (0.04, 0.16))
    kernel = center / center.sum() - surround / surround.sum()
    return np.pad(kernel * _POSITIVE_MASS / kernel[kernel > 0].sum(), (1, 0))


def cosine_gabor(angle: float, size: int) -> np.ndarray:
    """Two cycles of a cosine grating under a Gaussian, drawn at 63 × 63 and scaled to `size`."""
    phase, turn = np.arange(-np.pi, np.pi, 0.1), np.radians(angle)
    grating = np.cos(2 * np.add.outer(np.sin(turn) * phase, np.cos(turn) * phase))
    envelope = gaussian(63, 12 * 62 / 63)  # the listing's taps are 63 / 62 apart
    drawn = Image.fromarray((grating * envelope / envelope.max()).astype(np.float32))
    return np.asarray(drawn.resize((size, size), Image.Resampling.BICUBIC), float)  # as imresize


def lateral_dog(width: int) -> np.ndarray:
    """Short-range excitation less long-range inhibition, for a map of this width."""
    size = width // 2 + 1
    return 2 * (gaussian(size, 0.02 * width) - gaussian(size, 0.125 * width))


def pooled(kernel: np.ndarray, step: int) -> np.ndarray:
    """The kernel whose response is the mean of this one's over a `step` × `step` block."""
    rows, columns = kernel.shape
    total = np.zeros((rows + step - 1, columns + step - 1), kernel.dtype)
    for y, x in np.ndindex(step, step):
        total[y : y + rows, x : x + columns] += kernel
    return total / step**2


def halved(kernel: np.ndarray) -> np.ndarray:
    """The kernel that does, between means of 2 × 2 blocks, what this one does between pixels."""
    return 4 * pooled(pooled(kernel, 2), 2)[1::2, 1::2]
