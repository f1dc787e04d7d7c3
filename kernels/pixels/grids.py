"""Small maps that cover a frame. Places on them are fractions of the frame, 0..1 edge to edge."""

from functools import lru_cache

import cv2
import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled


def resampled(values: np.ndarray, shape: tuple[int, ...], *, blend: bool = True) -> np.ndarray:
    """A map on another grid: averaged where that is coarser, and interpolated where it is finer.

    Without `blend`, a cell takes only from the cells that it overlaps.
    """
    if values.shape == shape:
        return values
    how = cv2.INTER_LINEAR if blend and values.shape[1] <= shape[1] else cv2.INTER_AREA
    return cv2.resize(values, shape[::-1], interpolation=how)


def value_at(values: np.ndarray, x: float, y: float) -> float:
    rows, columns = values.shape
    row, column = int(y * rows), int(x * columns)
    return values.item(
        0 if row < 0 else row if row < rows else -1,
        0 if column < 0 else column if column < columns else -1,
    )


def centers(count: int) -> np.ndarray:
    """How far each of a side's cells lies from its middle."""
    return (np.arange(count, dtype=f32) + 0.5) / count - 0.5


@lru_cache(maxsize=64)
def log_center_bias(shape: tuple[int, ...], pull_x: float, pull_y: float) -> np.ndarray:
    """The log of a Gaussian about the middle. A pull is 1 / 2σ². Callers share the array."""
    y, x = map(centers, shape)
    return -(pull_x * x**2 + pull_y * y[:, None] ** 2)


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
    return (windows @ cv2.getGaussianKernel(size, sigma).ravel()).astype(np.float32)


@compiled
def smooth_in_place(maps: np.ndarray) -> None:
    """Blur each map with [1 2 1] / 4 both ways, repeating the edges."""
    count, rows, columns = maps.shape
    down = np.empty((rows, columns), f32)
    across = down.reshape(-1)
    for k in range(count):
        for y in range(rows):
            above, here, below = maps[k, max(y - 1, 0)], maps[k, y], maps[k, min(y + 1, rows - 1)]
            for x in range(columns):
                down[y, x] = (above[x] + here[x] + here[x] + below[x]) / f32(16)
        flat = maps[k].reshape(-1)
        for i in range(len(flat) - 2):  # as one long row; the seams are mended below
            flat[i + 1] = across[i] + f32(2) * across[i + 1] + across[i + 2]
        for y in range(rows):
            maps[k, y, 0] = f32(3) * down[y, 0] + down[y, 1]
            maps[k, y, columns - 1] = f32(3) * down[y, columns - 1] + down[y, columns - 2]
