"""Local autocorrelation: equation 1 of Endoh, Goto and Toriu, at the points of a coarse grid."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foveate.kernels.compiled import compiled
from foveate.kernels.subspace.karhunen_loeve import RUN

STEP = 8  # pixels between grid points; a constant, so that the sums over a cell unroll


@cache
def lags(lag: int) -> np.ndarray:
    """One (a, b) of each opposite pair, since (−a, −b) multiplies the same pairs of pixels."""
    reach = range(-lag, lag + 1)
    return np.array([(a, b) for a in reach for b in reach if (a, b) >= (0, 0)])


def local_autocorrelation(plane: np.ndarray, *, lag: int, window: int) -> np.ndarray:
    """C(a, b; x, y): the mean of S(x', y') S(x' + a, y' + b), for x', y' within `window` of x, y.

    `plane` is S, in float32; its borders are mirrored. The paper's N is `lag`, and its M `window`.
    The result's axes are `lags(lag)`, then the rows and columns of a grid of STEP-pixel cells that
    is centered on the plane. So that each lag's pairs of pixels are centered on the cell too,
    (x, y) is the cell's middle less (a // 2, b // 2).
    """
    rows, columns = (max(round(side / STEP), 1) for side in plane.shape)
    whole, rest = divmod(2 * window + 1, STEP)  # a window is so many cells and pixels across
    width = -(-(columns + whole) * STEP // RUN) * RUN
    margin = lag + window + 2 * STEP
    padded = cv2.copyMakeBorder(plane, margin, margin, margin, margin + RUN, cv2.BORDER_REFLECT)
    first = (np.array(plane.shape[::-1]) - STEP * np.array([columns - 1, rows - 1])) // 2
    corners = margin + first - window - lags(lag) // 2  # of each lag's first window, as (x, y)
    pitch, height = padded.shape[1], (rows + whole) * STEP
    here, there = (np.dot(xy, (1, pitch)).tolist() for xy in (corners, corners + lags(lag)))
    # The plane as seen from each of its pixels. Unlike 2-D slices, these views are contiguous.
    views = sliding_window_view(padded.ravel(), height * pitch).reshape(-1, height, pitch)

    bands = np.empty((rows + whole - 1, width), np.float32)
    tall = np.zeros((rows + 1, width), np.float32)  # the last row is for sums to run over into
    cells = np.empty(tall.size // STEP, np.float32)
    sums = np.zeros((len(corners), rows * width // STEP), np.float32)
    for start, lagged, total in zip(here, there, sums, strict=True):
        _sum_down(views[start], views[lagged], whole, rest, bands, tall)
        _sum_across(tall.ravel(), whole, rest, cells, total)
    return sums.reshape(len(sums), rows, -1)[:, :, :columns] / (2 * window + 1) ** 2


@compiled
def _sum_down(
    here: np.ndarray, there: np.ndarray, whole: int, rest: int, bands: np.ndarray, tall: np.ndarray
) -> None:
    """Sum the products over the height of each row of windows, by way of bands one cell high."""
    width = tall.shape[1]
    for band in range(len(bands)):
        top = band * STEP
        for x in range(width):
            total = np.float32(0)
            for y in range(STEP):
                total += here[top + y, x] * there[top + y, x]
            bands[band, x] = total
    for row in range(len(tall) - 1):
        top = (row + whole) * STEP
        for x in range(width):  # a window's side is odd, so there is always a rest
            tall[row, x] = here[top, x] * there[top, x]
        for y in range(top + 1, top + rest):
            for x in range(width):
                tall[row, x] += here[y, x] * there[y, x]
    sums = tall[:-1].ravel()
    for first in range(whole):
        later = bands[first:].ravel()
        for pixel in range(len(sums)):
            sums[pixel] += later[pixel]


@compiled
def _sum_across(
    tall: np.ndarray, whole: int, rest: int, cells: np.ndarray, sums: np.ndarray
) -> None:
    """Add up the columns of each window, with the grid's rows laid end to end."""
    for cell in range(len(cells)):
        total = np.float32(0)
        for x in range(STEP):
            total += tall[cell * STEP + x]
        cells[cell] = total
    for first in range(whole):
        later = cells[first:]
        for cell in range(len(sums)):
            sums[cell] += later[cell]
    for first in range(whole * STEP, whole * STEP + rest):
        later = tall[first:]
        for cell in range(len(sums)):
            sums[cell] += later[cell * STEP]
