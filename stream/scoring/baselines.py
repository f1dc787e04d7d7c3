"""What a model is held against: the center bias as the floor, and other viewers as the ceiling."""

import math
from functools import lru_cache

import numpy as np

from foveate.kernels.peaks.agreement import standings
from foveate.kernels.pixels.grids import log_center_bias
from foveate.scoring import metrics
from foveate.scoring.metrics import Agreement, Truth
from foveate.scoring.stimuli import groups

_CENTER_SIGMA = 0.25  # of the frame's width and height
_PRIOR_BLUR = 0.05  # of the long side
_PRIOR_DOUBT = 500  # fixations' worth of the Gaussian, so that a small study cannot fit noise
# These two give the likeliest predictions of held-out viewers, on the training photos.
_VIEWER_BLUR = 0.7  # degrees
_VIEWER_DOUBT = 15  # fixations' worth of the center bias, for the places where no one else looked

UNKNOWN = Agreement(*[math.nan] * len(Agreement._fields))


@lru_cache(maxsize=8)
def center_bias(shape: tuple[int, int]) -> np.ndarray:
    """A Gaussian in the middle, which sees neither the picture nor any gaze. Callers share it."""
    pull = 1 / (2 * _CENTER_SIGMA**2)
    return np.exp(log_center_bias(shape, pull, pull))


def fitted_center_bias(elsewhere: np.ndarray) -> np.ndarray:
    """The density of the gaze on the other stimuli, from its counts."""
    bell = center_bias(elsewhere.shape)
    prior = metrics.density(elsewhere, _PRIOR_BLUR * metrics.GRID)
    prior += _PRIOR_DOUBT / bell.sum() * bell
    return prior / prior.sum()


def ceiling(truth: Truth, viewers: np.ndarray) -> Agreement:
    """How well the other viewers predict each one. `viewers` names the viewer of each point.

    The measures that compare two maps need many viewers on both sides. For those, each half of
    the viewers predicts the other.
    """
    rows_of = groups(viewers.tolist())
    own = [truth.cells[rows_of[viewer]] for viewer in sorted(rows_of)]
    if len(own) < 2:
        return UNKNOWN
    shape, sigma = truth.prior.shape, _VIEWER_BLUR * truth.sigma
    down, across = (metrics.blur_matrix(side, sigma) for side in shape)
    everyone = _VIEWER_DOUBT * truth.prior + metrics.density(truth.fixated, sigma)
    rivals, rows, chances = truth.elsewhere.ravel(), [], []
    for cells in own:
        y, x = np.divmod(cells, shape[1])
        others = down[y].T @ across[x]
        others = np.subtract(everyone, others, out=others).ravel()
        rows.append(standings(others, cells, rivals))
        chances.append(others[cells] / others.sum())

    halves = [metrics.counts(np.concatenate(own[half::2]), shape) for half in (0, 1)]
    likeness = [
        metrics.likeness(
            _VIEWER_DOUBT * truth.prior + metrics.density(known, sigma),
            metrics.density(unknown, truth.sigma),
        )
        for known, unknown in (halves, halves[::-1])
    ]
    nss, auc, shuffled_auc = np.concatenate(rows).mean(axis=0).tolist()
    cc, kl, sim = np.mean(likeness, axis=0).tolist()
    gain = float(np.log2(np.concatenate(chances) / truth.prior.ravel()[np.concatenate(own)]).mean())
    return Agreement(nss, auc, shuffled_auc, cc, gain, kl, sim)
