"""The default model's still channels: intensity, color and orientation, cell by cell."""

import math
import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.fft.bank import Band, FilterBank
from foveate.kernels.fft.filters import blurred, gabor, gaussian
from foveate.kernels.pixels.contrast import (
    CELL,
    dot,
    f32,
    mean,
    opponent_planes,
    quadrature_energy,
    smooth,
    whiten,
)

# Columns and rows of cells, about a thousand in all. The readout halves a grid twice, hence the
# multiples of 4, and a short list keeps every plan cached whatever sizes the frames have.
_GRIDS = ((32, 32), (32, 28), (36, 28), (40, 28), (36, 24), (40, 24), (44, 24), (40, 20),
          (48, 20), (48, 16), (60, 16), (64, 12), (72, 8))  # fmt: skip

_ANGLES = (0, 45, 90, 135)
_HALF = Band(  # the plane that motion is measured on, and the finest center-surround contrast
    [gaussian(16, 1.3) + 1j * (gaussian(16, 0.8) - gaussian(16, 2.5))], step=2, tolerance=0.002
)
_FINE = Band([gabor(16, sigma=1.8, wavelength=4, degrees=a) for a in _ANGLES], 2, 0.02)
_BROAD = Band([gabor(16, sigma=3.2, wavelength=8, degrees=a) for a in _ANGLES], 4, 0.02)
_NEAR, _FAR = (11, 1.5), (21, 4.0)  # the size and σ of the two surrounds, in cells

FEATURES = 24  # the readout's inputs; the last two are left for motion and flicker
MAPS = ("intensity", "color", "orientation", "R+G-", "R-G+", "B+Y-", "B-Y+")


class Channels(NamedTuple):
    features: np.ndarray  # (FEATURES, row, column)
    maps: np.ndarray  # (len(MAPS), row, column), each in 0..1
    contrast: np.ndarray  # the plain difference from the surround, with white on black at 1
    luma: np.ndarray  # smooth, at two samples a cell
    chroma: np.ndarray  # red − green and blue − yellow, smooth


@lru_cache(maxsize=64)
def working_size(size_wh: tuple[int, int]) -> tuple[int, int]:
    """The working size whose aspect is nearest to the frame's."""
    aspect = max(size_wh) / min(size_wh)
    long, short = min(_GRIDS, key=lambda grid: abs(math.log(grid[0] / grid[1] / aspect)))
    return (long * CELL, short * CELL) if size_wh[0] >= size_wh[1] else (short * CELL, long * CELL)


class _Banks(threading.local):
    """Banks own their buffers, so each thread has its own."""

    def __init__(self) -> None:
        self.for_shape = lru_cache(maxsize=None)(self._build)

    @staticmethod
    def _build(height: int, width: int, measure: bool) -> FilterBank:
        return FilterBank((height, width), [_HALF, _FINE, _BROAD], measure=measure)


_banks = _Banks()


def channels(image: np.ndarray, *, still: bool = True) -> Channels:
    """Filter a BGR picture of a working size. Only a stream repays measuring its FFT plans."""
    height, width = image.shape[:2]
    grid = height // CELL, width // CELL
    edges = _banks.for_shape(height, width, not still)

    # The centers are luma, the two chromas, all energy, and the orientation as a vector.
    luma, centers = np.empty((height, width), f32), np.empty((6, *grid), f32)
    cells = centers[:3]
    opponent_planes(image, luma, cells)
    half_luma = edges(luma)[0][0].real.copy()
    half, fine, broad = edges.uncropped

    energy = np.empty((8, *grid), f32)
    quadrature_energy(fine, 2, energy[:4])
    quadrature_energy(broad, 4, energy[4:])
    _pool_angles(_rows(energy), _rows(centers))

    differences = np.empty((7, *grid), f32)
    near, far = blurred(cells, *_NEAR), blurred(centers, *_FAR)
    _center_surround(_rows(centers), _rows(near), _rows(far), _rows(differences))
    features, maps = np.zeros((FEATURES, *grid), f32), np.empty((len(MAPS), *grid), f32)
    contrast = np.empty(grid, f32)
    _fine_structure(half[0], features[3:7])
    _normalize(_rows(cells), _rows(energy), _rows(differences), _rows(features), contrast.ravel())
    _rarity(_rows(energy), _rows(differences), _rows(features), _rows(maps))
    smooth(maps[:3])
    smooth(cells[1:])
    return Channels(features, maps, contrast, half_luma, cells[1:])


def _rows(stack: np.ndarray) -> np.ndarray:
    return stack.reshape(len(stack), -1)


@compiled
def _pool_angles(energy: np.ndarray, centers: np.ndarray) -> None:
    """Orientation is a vector at twice the angle, so that opposite ends of a bar agree."""
    for i in range(energy.shape[1]):
        e0, e45 = energy[0, i] + energy[4, i], energy[1, i] + energy[5, i]
        e90, e135 = energy[2, i] + energy[6, i], energy[3, i] + energy[7, i]
        centers[3, i], centers[4, i], centers[5, i] = e0 + e45 + e90 + e135, e0 - e90, e45 - e135


@compiled
def _center_surround(
    centers: np.ndarray, near: np.ndarray, far: np.ndarray, out: np.ndarray
) -> None:
    """Luma and both chromas less the near surround, the same for the far, and orientation contrast.

    The last is the orientation that is left once the surround's is allowed for, at this cell's
    own energy. So a bar among its like has none, however far apart they stand.
    """
    for k in range(3):
        for i in range(out.shape[1]):
            out[k, i], out[3 + k, i] = centers[k, i] - near[k, i], centers[k, i] - far[k, i]
    for i in range(out.shape[1]):
        share = centers[3, i] / (far[3, i] + f32(0.003))
        cos, sin = centers[4, i] - share * far[4, i], centers[5, i] - share * far[5, i]
        out[6, i] = np.sqrt(cos * cos + sin * sin)


@compiled
def _fine_structure(half: np.ndarray, quarters: np.ndarray) -> None:
    """The signed fine contrast in each quarter of a cell: what tells an eye from an edge."""
    for k in range(4):
        for y in range(quarters.shape[1]):
            line, out = half[2 * y + k // 2, k % 2 :], quarters[k, y]
            for x in range(len(out)):
                out[x] = line[2 * x].imag
    flat = quarters.reshape(-1)
    _compress(flat, flat, f32(0.003))


@compiled
def _compress(values: np.ndarray, out: np.ndarray, floor: np.float32) -> None:
    """Divisive normalization by the whole map, then a signed root. `floor` keeps noise small."""
    scale = f32(1) / (np.sqrt(dot(values, values) / f32(len(values))) + floor)
    for i in range(len(values)):
        out[i] = values[i] * scale
    for i in range(len(out)):
        out[i] /= np.sqrt(abs(out[i]) + f32(0.25))


@compiled
def _normalize(
    cells: np.ndarray,
    energy: np.ndarray,
    differences: np.ndarray,
    features: np.ndarray,
    contrast: np.ndarray,
) -> None:
    """Fill the features that are one measurement each, made free of the picture's exposure."""
    light = mean(cells[0])
    for i in range(cells.shape[1]):
        features[0, i] = f32(2) * (cells[0, i] - light) / (light + f32(0.3))
    for k in range(1, 3):
        for i in range(cells.shape[1]):
            features[k, i] = f32(3) * cells[k, i] / (cells[0, i] + f32(0.3))
    _compress(energy.reshape(-1), features[7:15].reshape(-1), f32(0.003))
    for scale in range(2):
        _compress(differences[3 * scale], features[15 + scale], f32(0.005))
        red, blue = differences[3 * scale + 1], differences[3 * scale + 2]
        for i in range(len(contrast)):
            contrast[i] = np.sqrt(red[i] * red[i] + blue[i] * blue[i])
        _compress(contrast, features[17 + scale], f32(0.015))
    for i in range(len(contrast)):
        contrast[i] = max(contrast[i], abs(differences[3, i]), differences[6, i] / f32(2))


@compiled
def _rarity(
    energy: np.ndarray, differences: np.ndarray, features: np.ndarray, maps: np.ndarray
) -> None:
    """Fill the features and maps that say how unlike the rest of the picture each cell is."""
    size = maps.shape[1]
    for k in range(4):  # the four opponent cells, rectified
        opposed, sign = differences[4 + k // 2], f32(1 - 2 * (k % 2))
        for i in range(size):
            maps[3 + k, i] = min(max(sign * opposed[i], f32(0)), f32(1))
    whiten(differences[3:6], 0.004)
    whiten(energy, 0.002)
    spread = np.sqrt(dot(differences[6], differences[6]) / f32(size)) + f32(0.01)
    for i in range(size):
        maps[0, i] = differences[3, i] * differences[3, i]
        maps[1, i] = differences[4, i] * differences[4, i] + differences[5, i] * differences[5, i]
        maps[2, i] = differences[6, i] * differences[6, i] / (spread * spread)
    for k in range(len(energy)):
        for i in range(size):
            features[21, i] += energy[k, i] * energy[k, i]
    for i in range(size):
        features[19, i] = np.sqrt(maps[1, i]) / f32(3)
        features[20, i] = np.sqrt(maps[2, i]) / f32(3)
        features[21, i] = np.sqrt(features[21, i]) / f32(5)
    for k in range(3):
        for i in range(size):
            maps[k, i] /= maps[k, i] + f32(16)  # one half at four standard deviations
