"""How well a map predicts gaze. Points are rows of (x, y), as fractions of the frame."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.pixels.grids import log_center_bias

GRID = 128  # maps are compared at this many cells on their long side
_CENTER_SIGMA = 0.25  # of the frame's width and height


class Agreement(NamedTuple):
    nss: float  # the map's mean at the points, in standard deviations over its own mean
    auc: float  # how often a fixated cell outranks any cell
    shuffled_auc: float  # how often it outranks one that was fixated in another stimulus
    cc: float  # the correlation with the points, blurred


class Ratios(NamedTuple):
    """Vaingankar's F/M ratios of one scanpath: the map at its fixations, over the map's mean."""

    plain: float
    by_duration: float
    by_sigma: float  # chapter 6: times 1 − σ of the values at the fixations


def grid_shape(size_wh: tuple[int, int]) -> tuple[int, int]:
    width, height = (max(round(side * GRID / max(size_wh)), 1) for side in size_wh)
    return height, width


def counts(points: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many points lie in each cell."""
    x, y = (points * shape[::-1]).astype(int).T
    cells = np.ravel_multi_index((y, x), shape, mode="clip")
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(float)


def center_bias(shape: tuple[int, int]) -> np.ndarray:
    """The baseline: a Gaussian in the middle, which never sees the picture."""
    pull = 1 / (2 * _CENTER_SIGMA**2)
    return np.exp(log_center_bias(shape, pull, pull))


def density(fixated: np.ndarray, sigma: float) -> np.ndarray:
    """Counts, blurred by a Gaussian of `sigma` cells."""
    return cv2.GaussianBlur(
        fixated.astype(np.float32), (0, 0), sigma, borderType=cv2.BORDER_CONSTANT
    )


def agreement(
    saliency: np.ndarray, fixated: np.ndarray, blurred: np.ndarray, elsewhere: np.ndarray
) -> Agreement:
    """Compare a map with the `counts` of its gaze, their `density`, and other stimuli's counts."""
    standard = _standardized(saliency)
    _, levels = np.unique(saliency.ravel(), return_inverse=True)
    hits = np.bincount(levels, fixated.ravel())
    return Agreement(
        nss=float(np.average(standard, weights=fixated)),
        auc=_auc(hits, np.bincount(levels)),
        shuffled_auc=_auc(hits, np.bincount(levels, elsewhere.ravel())),
        cc=float((standard * _standardized(blurred)).mean()),
    )


def fixated_values(
    saliency: np.ndarray, points: np.ndarray, window_wh: np.ndarray
) -> tuple[np.ndarray, float]:
    """F, the map's maximum in a window around each point, and M, its mean.

    The map is rectified, and scaled down to 0..1 if it goes higher. The window is in fractions of
    the frame, and takes every cell that it touches.
    """
    rectified = np.maximum(saliency, 0) / max(float(saliency.max()), 1)
    size = np.array(saliency.shape[::-1])
    first = np.floor((points - window_wh / 2) * size).clip(0, size - 1)
    beyond = np.ceil((points + window_wh / 2) * size).clip(first + 1, size)
    values = np.zeros(len(points))
    _maxima(rectified, np.hstack([first, beyond]).astype(np.int64), values)
    return values, float(rectified.mean())


def fixation_ratios(values: np.ndarray, means: np.ndarray) -> np.ndarray:
    """F/M, fixation by fixation. It is NaN on a map that is all zero."""
    return values / np.where(means > 0, means, np.nan)


def scanpath_ratios(values: np.ndarray, means: np.ndarray, durations: np.ndarray) -> np.ndarray:
    """The `Ratios` of each map in a row, from F and M with a row a map and a column a fixation."""
    ratios = fixation_ratios(values, means)
    plain = known_mean(ratios.T)
    sigma = values.std(axis=1, ddof=1) if len(durations) > 1 else 0
    return np.column_stack([plain, known_mean(ratios.T, durations[:, None]), plain * (1 - sigma)])


def known_mean(values: np.ndarray | list, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean along the first axis, of what is not NaN; and NaN where nothing is left."""
    weighted = np.multiply(values, weights)
    known = ~np.isnan(weighted)
    with np.errstate(invalid="ignore"):
        return np.where(known, weighted, 0).sum(axis=0) / np.where(known, weights, 0).sum(axis=0)


def _standardized(values: np.ndarray) -> np.ndarray:
    values = values.astype(float)
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros_like(values)


def _auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """From the counts at each level of the map, rising. A tie counts half."""
    if not negatives.any():
        return math.nan
    beaten = np.cumsum(negatives) - negatives / 2
    return float((positives * beaten).sum() / (positives.sum() * negatives.sum()))


@compiled
def _maxima(saliency: np.ndarray, boxes: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(boxes)):
        for y in range(boxes[i, 1], boxes[i, 3]):
            for x in range(boxes[i, 0], boxes[i, 2]):
                out[i] = max(out[i], saliency[y, x])
