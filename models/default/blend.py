"""Joining what is striking, what has meaning and the center bias into one prediction of gaze."""

import json
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.gaze import biased
from foveate.kernels.pixels.grids import blurred, log_center_bias
from foveate.models.catalog import BOTTOM_UP, COLOR, FLICKER, MOTION
from foveate.models.cue import Percept
from foveate.models.default.planes import CHROMA
from foveate.models.default.readout import STRIKING, center_pull
from foveate.models.default.semantic import MEANING, trust
from foveate.models.runtime import WEIGHTS

BLEND = WEIGHTS / "blend.json"
# Much of the time, people who watch video rest their eyes near the middle, with little regard for
# what is there. This pull, in units of the readout's, is cross-validated on the training clips.
_RESTING_PULL = 3.0
_LONE, _PLAIN_MOTION = 8.0, 0.6  # its weight, and the motion past which more counts no more
_ONE, _MANY = 14.0, 22.0  # cells that move, when that is one small thing and when it is more
_VIVID, _DULLING = 0.48, 4.0  # saturation times rarity, and the logits that are lost at half of it
_SURROUND = 17, 3.0  # its size and σ, in cells


class Shares(NamedTuple):
    """How much each term counts in the log density."""

    striking: float
    meaning: float
    surround: float  # of the meaning, taken away: a face counts for less among others
    drop: float  # cells by which it is lowered: on video, people watch the mouth
    change: float
    pull_x: float
    pull_y: float
    resting: float  # idle gaze, as a multiple of the rest


def joined(
    seen: Percept, fitted: Shares, semantic: float = 1, motion: float = 1, flicker: float = 1
) -> tuple[np.ndarray, Shares]:
    """The log density of gaze with no center bias, at most 0, and the shares that gave it.

    The readout counts alone where there is no network, or it sees nothing that it knows. The last
    three arguments are how much of those channels is asked for, from 0 to 1.
    """
    logits, moving = seen.features[STRIKING], MOTION in seen.maps
    shares = Shares(1, 0, 0, 0, 0, *center_pull(), resting=moving)
    if trusted := semantic * trust(seen.features[MEANING]) if MEANING in seen.features else 0:
        shares = Shares(*(a + trusted * (b - a) for a, b in zip(shares, fitted, strict=True)))
        meaning = seen.features[MEANING]
        (surround,) = blurred(meaning[None], *_SURROUND)
        lowered = meaning - shares.surround * surround
        lowered[1:] += shares.drop * (meaning[:-1] - meaning[1:])
        logits = shares.striking * _with_vivid(logits, seen, trusted) + shares.meaning * lowered
        if moving:
            logits += shares.change * (motion * seen.maps[MOTION] + flicker * seen.maps[FLICKER])
    if moving and trusted < 1:
        logits = logits + (1 - trusted) * motion * _lone(seen.maps[MOTION])
    return logits - logits.max(), shares


def _with_vivid(logits: np.ndarray, seen: Percept, trusted: float) -> np.ndarray:
    """A card that is held up is as striking as a face. The readout's photos seldom showed one."""
    vivid = np.hypot(*seen.features[CHROMA]) * seen.maps[COLOR]
    least = logits.max() - _DULLING * np.maximum(_VIVID - vivid, 0) / np.maximum(vivid, 1e-3)
    return logits + trusted * np.maximum(least - logits, 0)


def _lone(motion: np.ndarray) -> np.ndarray:
    """Logits for a thing that moves where little else does, which the readout misses if faint."""
    power = np.minimum(motion, _PLAIN_MOTION) ** 2
    cells = float(power.sum()) / (float(power.max()) + 1e-9)
    return _LONE * min(max((_MANY - cells) / (_MANY - _ONE), 0.0), 1.0) * power


def gaze(logits: np.ndarray, shares: Shares, center_bias: float) -> Percept:
    """Its `gaze` is proportional to the chance that a person looks at each cell."""
    chances = np.exp(logits - logits.max())
    pull = center_bias * shares.pull_x, center_bias * shares.pull_y
    idle = float(center_bias * shares.resting)
    whole, resting = biased(chances, _bell(logits.shape, *pull), _resting_bell(logits.shape), idle)
    return Percept({BOTTOM_UP: chances}, biased=whole, resting=resting if idle else None)


@lru_cache(maxsize=64)
def _bell(shape: tuple[int, ...], pull_x: float, pull_y: float) -> np.ndarray:
    return np.exp(log_center_bias(shape, pull_x, pull_y))


@cache
def _resting_bell(shape: tuple[int, ...]) -> np.ndarray:
    return _bell(shape, *center_pull()) ** _RESTING_PULL


@cache
def fitted(*, moving: bool) -> Shares:
    return Shares(**json.loads(BLEND.read_bytes())["video" if moving else "pictures"])
