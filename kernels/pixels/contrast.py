"""Opponent planes and pooled energy.

A *cell* is a block of 4×4 working pixels. Stacks of maps are float32 (map, row, column).
"""

import numpy as np
from numpy import float32 as f32  # a bare Python number would widen a whole loop to float64

from foveate.kernels.compiled import compiled
from foveate.kernels.pixels.grids import smooth_in_place

CELL = 4


def opponent_planes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From BGR: luma, the same smooth at half size, each cell's colors, and its smooth chroma."""
    height, width = image.shape[:2]
    luma, cells = np.empty((height, width), f32), np.empty((3, height // CELL, width // CELL), f32)
    _fill_opponent_planes(image, luma, cells)
    smooth_in_place(chroma := cells[1:].copy())
    return luma, _halved(luma), cells, chroma


@compiled
def _halved(plane: np.ndarray) -> np.ndarray:
    """Under the binomial of eight taps, whose σ is 1.3, with mirrored borders."""
    height, width = plane.shape
    half, line = np.empty((height // 2, width // 2), f32), np.empty(width + 6, f32)
    inner = line[3:]
    for y in range(height // 2):
        a, b, c = (
            plane[_mirrored(2 * y - 3, height)],
            plane[_mirrored(2 * y - 2, height)],
            plane[_mirrored(2 * y - 1, height)],
        )
        d, e, f = plane[2 * y], plane[2 * y + 1], plane[_mirrored(2 * y + 2, height)]
        g, h = plane[_mirrored(2 * y + 3, height)], plane[_mirrored(2 * y + 4, height)]
        for x in range(width):
            inner[x] = _binomial(a[x] + h[x], b[x] + g[x], c[x] + f[x], d[x] + e[x])
        for x in range(3):
            line[2 - x], inner[width + x] = inner[x], inner[width - 1 - x]
        out = half[y]
        for x in range(width // 2):
            out[x] = _binomial(
                line[2 * x] + line[2 * x + 7],
                line[2 * x + 1] + line[2 * x + 6],
                line[2 * x + 2] + line[2 * x + 5],
                line[2 * x + 3] + line[2 * x + 4],
            )
    return half


@compiled
def _mirrored(index: int, length: int) -> int:
    return -1 - index if index < 0 else min(index, 2 * length - 1 - index)


@compiled
def _binomial(
    outer: np.float32, far: np.float32, near: np.float32, inner: np.float32
) -> np.float32:
    return (outer + f32(7) * far + f32(21) * near + f32(35) * inner) / f32(128)


@compiled
def _fill_opponent_planes(image: np.ndarray, luma: np.ndarray, cells: np.ndarray) -> None:
    """From BGR, fill luma by pixel, and luma, red − green and blue − yellow by cell.

    All are linear in the stored values, with white at 1, so an edge between two colors mixes
    only those two.
    """
    height, width = luma.shape
    sums = np.empty(3 * width, np.uint16)
    for y in range(height):
        line, bright = image[y].reshape(-1), luma[y]
        for x in range(width):
            bright[x] = _luma(f32(line[3 * x]), f32(line[3 * x + 1]), f32(line[3 * x + 2]))
        kept = np.uint16(y % CELL > 0)
        for i in range(3 * width):
            sums[i] = kept * sums[i] + line[i]
        if y % CELL == CELL - 1:
            for x in range(width // CELL):
                b, g, r = (
                    _pooled(sums, 12 * x),
                    _pooled(sums, 12 * x + 1),
                    _pooled(sums, 12 * x + 2),
                )
                cells[0, y // CELL, x] = _luma(b, g, r)
                cells[1, y // CELL, x] = (r - g) / f32(255)
                cells[2, y // CELL, x] = (b - (r + g) / f32(2)) / f32(255)


@compiled
def _luma(b: np.float32, g: np.float32, r: np.float32) -> np.float32:
    return f32(0.114 / 255) * b + f32(0.587 / 255) * g + f32(0.299 / 255) * r


@compiled
def _pooled(sums: np.ndarray, first: int) -> np.float32:
    i = np.uint64(first)
    return f32(
        sums[i] + sums[i + np.uint64(3)] + sums[i + np.uint64(6)] + sums[i + np.uint64(9)]
    ) / f32(CELL**2)


@compiled
def fill_quadrature_energy(responses: np.ndarray, step: int, energy: np.ndarray) -> None:
    """The root mean square magnitude in each cell, of responses sampled every 2 or 4 pixels."""
    for k in range(energy.shape[0]):
        for y in range(energy.shape[1]):
            line = energy[k, y]
            if step == CELL:
                only = responses[k, y]
                for x in range(len(line)):
                    line[x] = np.sqrt(_power(only[x]))
            else:
                upper, lower = responses[k, 2 * y], responses[k, 2 * y + 1]
                for x in range(len(line)):
                    left = _power(upper[2 * x]) + _power(lower[2 * x])
                    right = _power(upper[2 * x + 1]) + _power(lower[2 * x + 1])
                    line[x] = np.sqrt((left + right) / f32(4))


@compiled
def _power(value: np.complex64) -> np.float32:
    return value.real * value.real + value.imag * value.imag
