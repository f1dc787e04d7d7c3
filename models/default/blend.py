"""Joining what is striking, what has meaning and the center bias into one prediction of gaze."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.grids import blurred, log_center_bias
from foveate.models.catalog import BOTTOM_UP, FLICKER, MOTION, SEMANTIC
from foveate.models.cue import Percept, Sight
from foveate.models.default.channels import CONTRAST, OnCells
from foveate.models.default.readout import STRIKING, center_pull
from foveate.models.default.semantic import MEANING, trust
from foveate.models.runtime import WEIGHTS
from foveate.models.selection.weighting import share_of

BLEND = WEIGHTS / "blend.json"
_FLAT = 0.01  # with no contrast above this, about three gray levels, nothing stands out
# Much of the time, people who watch video rest their eyes near the middle, with little regard for
# what is there. This pull, in units of the readout's, is cross-validated on the training clips.
_RESTING_PULL = 3.0
_SURROUND = 17, 3.0  # its size and σ, in cells


class Shares(NamedTuple):
    """How much each term counts in the log density."""

    striking: float
    meaning: float
    surround: float  # of the meaning, taken away: a face counts for less among others
    change: float
    pull_x: float
    pull_y: float
    resting: float  # idle gaze, as a multiple of the rest


class Blend(OnCells):
    """Its `gaze` is proportional to the chance that a person looks at each cell."""

    def look(self, sight: Sight) -> Percept:
        seen = sight.earlier
        if seen.features[CONTRAST].max() < _FLAT:
            return Percept({BOTTOM_UP: np.zeros_like(seen.features[CONTRAST])})
        settings = sight.settings
        shares = [share_of(name, settings.channels) for name in (SEMANTIC, MOTION, FLICKER)]
        return blended(seen, _fitted()[sight.time is not None], settings.center_bias, *shares)


def blended(
    seen: Percept,
    fitted: Shares,
    center_bias: float,
    semantic: float = 1,
    motion: float = 1,
    flicker: float = 1,
) -> Percept:
    """The readout counts alone where there is no network, or it sees nothing that it knows.

    The last three arguments are how much of those channels is asked for, from 0 to 1.
    """
    logits, moving = seen.features[STRIKING], MOTION in seen.maps
    shares = Shares(1, 0, 0, 0, *center_pull(), resting=moving)
    if MEANING in seen.features and (trusted := semantic * trust(seen.features[MEANING])):
        shares = Shares(*(a + trusted * (b - a) for a, b in zip(shares, fitted, strict=True)))
        meaning = seen.features[MEANING]
        (surround,) = blurred(meaning[None], *_SURROUND)
        logits = shares.striking * logits + shares.meaning * (meaning - shares.surround * surround)
        if moving:
            logits += shares.change * (motion * seen.maps[MOTION] + flicker * seen.maps[FLICKER])
    maps = {BOTTOM_UP: np.exp(logits - logits.max())}
    pull = center_bias * shares.pull_x, center_bias * shares.pull_y
    logits = logits + log_center_bias(logits.shape, *pull)
    density = np.exp(logits - logits.max())
    if not (moving and center_bias):
        return Percept(maps, biased=density)
    resting = np.sqrt(density) * _resting_bell(density.shape)
    resting *= center_bias * shares.resting * density.sum() / resting.sum()
    density += resting
    peak = density.max()
    return Percept(maps, biased=density / peak, resting=resting / peak)


@cache
def _resting_bell(shape: tuple[int, ...]) -> np.ndarray:
    return np.exp(_RESTING_PULL * log_center_bias(shape, *center_pull()))


@cache
def _fitted() -> tuple[Shares, Shares]:
    """For pictures, and for video."""
    fitted = json.loads(BLEND.read_bytes())
    return Shares(**fitted["pictures"]), Shares(**fitted["video"])
