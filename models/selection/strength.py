"""Whether a frame holds anything at all, on a scale that is the same for every frame."""

import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.models.cue import CONTRAST, Percept

_PLAIN = 0.12  # the contrast that counts as one half: about 30 gray levels


def strength(percept: Percept, saliency: np.ndarray) -> float:
    """The contrast where attention lies, in 0..1, unless a match or a face is surer."""
    weights = np.square(saliency)  # so that the map's broad skirt counts for little
    total = float(np.vdot(saliency, saliency))
    if not total:
        return 0.0
    contrast = float(np.vdot(resampled(percept.features[CONTRAST], weights.shape), weights)) / total
    evidence = [region.score for region in (*percept.matches, *percept.faces)]
    return max([contrast**2 / (contrast**2 + _PLAIN**2), *evidence])
