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
_LONE, _PLAIN_MOTION = 15.0, 0.45  # its weight, and the motion past which more counts no more
_ONE, _MANY = 18.0, 30.0  # cells that move, when that is one small thing and when it is more
_VIVID, _DULLING = 0.48, 4.0  # saturation times rarity, and the logits that are lost at half of it
_SYNCHRONY = 0.2  # viewers agree more on video than on the photos that taught the readout most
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
    lone: float = 0.0  # of motion that has little other beside it, where the network is silent


def joined(seen: Percept, fitted: Shares, semantic: float = 1) -> tuple[np.ndarray, Shares]:
    """The log density of gaze with no center bias, at most 0, and the shares that gave it.

    The readout counts alone where there is no network, or it sees nothing that it knows.
    `semantic` is how much of the network is asked for, from 0 to 1.
    """
    logits = seen.features[STRIKING]
    shares = Shares(1, 0, 0, 0, 0, *center_pull(), resting=MOTION in seen.maps, lone=1)
    if trusted := semantic * trust(seen.features[MEANING]) if MEANING in seen.features else 0:
        shares = Shares(*(a + trusted * (b - a) for a, b in zip(shares, fitted, strict=True)))
        meaning = seen.features[MEANING]
        (surround,) = blurred(meaning[None], *_SURROUND)
        lowered = meaning - shares.surround * surround
        lowered[1:] += shares.drop * (meaning[:-1] - meaning[1:])
        logits = shares.striking * _with_vivid(logits, seen, trusted) + shares.meaning * lowered
    return logits - logits.max(), shares


def with_change(
    logits: np.ndarray, seen: Percept, shares: Shares, motion: float = 1, flicker: float = 1
) -> np.ndarray:
    """Add what moves in this very frame, as far as those two channels are asked for."""
    if (moving := seen.maps.get(MOTION)) is None:
        return logits
    if shares.lone:
        logits = logits * (1 + motion * shares.lone * _SYNCHRONY)
    if shares.change:
        logits = logits + shares.change * (motion * moving + flicker * seen.maps[FLICKER])
    # The readout misses a faint thing that moves where little else does.
    if shares.lone and (alone := min((_MANY - moving_cells(moving)) / (_MANY - _ONE), 1.0)) > 0:
        power = np.square(np.minimum(moving, _PLAIN_MOTION))
        logits = logits + motion * shares.lone * alone * _LONE * power
    return logits


def _with_vivid(logits: np.ndarray, seen: Percept, trusted: float) -> np.ndarray:
    """A card that is held up is as striking as a face. The readout's photos seldom showed one."""
    vivid = np.hypot(*seen.features[CHROMA]) * seen.maps[COLOR]
    least = logits.max() - _DULLING * np.maximum(_VIVID - vivid, 0) / np.maximum(vivid, 1e-3)
    return logits + trusted * np.maximum(least - logits, 0)


def moving_cells(motion: np.ndarray) -> float:
    """How many cells the motion would fill, if all of it were as plain as the plainest."""
    plain = np.minimum(motion, _PLAIN_MOTION)
    return float(np.vdot(plain, plain)) / (plain.item(plain.argmax()) ** 2 + 1e-9)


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
