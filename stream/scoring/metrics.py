"""How well a map predicts gaze. Points are rows of (x, y), as fractions of the frame."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import cv2
import numpy as np

from foveate.kernels.peaks.agreement import fill_maxima, fill_quotients, standings
from foveate.kernels.pixels.density import as_density
from foveate.kernels.pixels.grids import resampled

GRID = 128  # maps are compared at this many cells on their long side


class Agreement(NamedTuple):
    nss: float  # the map's mean at the points, in standard deviations over its own mean
    auc: float  # how often a fixated cell outranks any cell
    shuffled_auc: float  # how often it outranks one that was fixated in another stimulus
    cc: float  # the correlation with the points, blurred
    ig: float  # information gain: bits a fixation, over the fitted center bias
    kl: float  # the divergence of the blurred points from the map, in nats; lower is better
    sim: float  # the mass that those two have in common


class Truth(NamedTuple):
    """One frame's gaze on the grid, and what it is held against. The grids are float32."""

    cells: np.ndarray  # the flat index of each point
    distinct: np.ndarray  # the same, each once
    fixated: np.ndarray  # their counts
    blurred: np.ndarray
    sigma: float  # a degree, in cells
    elsewhere: np.ndarray  # the counts of the other stimuli's gaze
    prior: np.ndarray  # the density that information gain is measured from

    @classmethod
    def of(cls, points: np.ndarray, sigma: float, elsewhere: np.ndarray, prior: np.ndarray) -> Self:
        fixated = counts(cells := cells_of(points, prior.shape), prior.shape)
        distinct = np.flatnonzero(fixated > 0)
        return cls(cells, distinct, fixated, density(fixated, sigma), sigma, elsewhere, prior)


class Ratios(NamedTuple):
    """Vaingankar's F/M ratios of one scanpath: the map at its fixations, over the map's mean."""

    plain: float
    by_duration: float
    by_sigma: float  # chapter 6: times 1 − σ of the values at the fixations


def grid_shape(size_wh: tuple[int, int]) -> tuple[int, int]:
    width, height = (max(round(side * GRID / max(size_wh)), 1) for side in size_wh)
    return height, width


def cells_of(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    x, y = (points * shape[::-1]).astype(int).T
    return np.ravel_multi_index((y, x), shape, mode="clip")


def counts(cells: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How many points lie in each cell."""
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(np.float32)


def density(fixated: np.ndarray, sigma: float) -> np.ndarray:
    """Counts, blurred by a Gaussian of `sigma` cells. What spreads past the edge is lost."""
    size = 2 * round(4 * sigma) + 1  # matrix products would wake BLAS's threads, which then spin
    return cv2.GaussianBlur(fixated, (size, size), sigma, borderType=cv2.BORDER_CONSTANT)


@lru_cache(maxsize=64)
def blur_matrix(length: int, sigma: float) -> np.ndarray:
    """The blur along one axis: a row is what becomes of a point. Callers share the array."""
    return cv2.GaussianBlur(
        np.eye(length, dtype=np.float32),
        (2 * round(4 * sigma) + 1, 1),
        sigma,
        borderType=cv2.BORDER_CONSTANT,
    )


def agreement(saliency: np.ndarray, truth: Truth) -> Agreement:
    """Compare a float32 map of any size with the gaze."""
    grid = resampled(saliency, truth.prior.shape)
    cells = truth.distinct
    weights = truth.fixated.ravel()[cells] / np.float64(len(truth.cells))
    nss, auc, shuffled_auc = weights @ standings(grid.ravel(), cells, truth.elsewhere.ravel())
    chances = as_density(grid, grid.shape).ravel()[cells] / truth.prior.ravel()[cells]
    cc, kl, sim = likeness(grid, truth.blurred)
    figures = nss, auc, shuffled_auc, cc, weights @ np.log2(chances), kl, sim
    return Agreement._make(map(float, figures))


def likeness(saliency: np.ndarray, blurred: np.ndarray) -> tuple[float, float, float]:
    """CC, KL and SIM. A map that goes below 0 is first raised, as pysaliency does."""
    theirs, quotients = blurred.ravel(), np.empty(blurred.size, np.float32)
    cc, sim, mass = fill_quotients(saliency.ravel(), float(saliency.min()), theirs, quotients)
    return cc, float(theirs @ np.log(quotients, out=quotients)) / mass, sim


def fixated_values(
    saliency: np.ndarray, points: np.ndarray, window_wh: np.ndarray
) -> tuple[np.ndarray, float]:
    """F, the map's maximum in a window around each point, and M, its mean.

    The map is rectified, and scaled down to 0..1 if it goes higher. The window is in fractions of
    the frame, and takes every cell that it touches.
    """
    values, scale = np.zeros(len(points)), max(float(saliency.max()), 1)
    mean = fill_maxima(saliency, points, window_wh, values)
    return values / scale, mean / scale


def fixation_ratios(values: np.ndarray, means: np.ndarray) -> np.ndarray:
    """F/M, fixation by fixation. It is NaN on a map that is all zero."""
    return values / np.where(means > 0, means, np.nan)


def scanpath_ratios(
    values: np.ndarray, means: np.ndarray, durations: np.ndarray, starts: Sequence[int]
) -> np.ndarray:
    """`Ratios` as (scanpath, map, 3), from F and M with a row a map and a column a fixation.

    The scanpaths lie end to end, and each begins at one of `starts`.
    """

    def mean(terms: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
        known = ~np.isnan(weighted := terms * weights)
        total, weight = (np.where(known, part, 0) for part in (weighted, weights))
        with np.errstate(invalid="ignore"):
            return np.add.reduceat(total, starts, 1) / np.add.reduceat(weight, starts, 1)

    ratios, lengths = fixation_ratios(values, means), np.diff([*starts, len(durations)])
    deviations = values - np.repeat(mean(values), lengths, axis=1)
    sigma = np.sqrt(mean(deviations**2) * lengths / np.maximum(lengths - 1, 1))
    plain = mean(ratios)
    return np.stack([plain, mean(ratios, durations), plain * (1 - sigma)]).T


def known_mean(values: np.ndarray | list, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean along the first axis, of what is not NaN; and NaN where nothing is left."""
    weighted = np.multiply(values, weights)
    known = ~np.isnan(weighted)
    with np.errstate(invalid="ignore"):
        return np.where(known, weighted, 0).sum(axis=0) / np.where(known, weights, 0).sum(axis=0)
