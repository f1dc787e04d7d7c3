"""Weighting the channels by what the task needs, as the thesis's last chapter proposes."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from foveate.kernels.pixels.grids import blurred, resampled
from foveate.models.catalog import BOTTOM_UP, CHANNELS, FLICKER, MOTION, SEMANTIC
from foveate.models.cue import Percept

_PULL = 2.0  # so that a weight of 2 puts a channel's clear peak, at 0.7, level with the best
_APART = (SEMANTIC, MOTION, FLICKER)  # the model itself takes in only their `share_of`


def share_of(channel: str, weights: Mapping[str, float]) -> float:
    """How much of a channel is kept."""
    return min(weights.get(channel, 1.0), 1.0)


def weighted(percept: Percept, weights: Mapping[str, float]) -> Percept:
    """The same evidence, with some channels counting for less, and some for more.

    A readout joins the channels in ways of its own, so a weight under 1 takes away that channel's
    share of each place. A weight over 1 adds the channel's own map.
    """
    if not weights:
        return percept
    bottom_up = percept.maps[BOTTOM_UP]
    names = [name for name in CHANNELS if name in percept.maps]
    powers = np.array([resampled(percept.maps[name], bottom_up.shape) for name in names]) ** 2
    kept, whole, pulls = np.zeros_like(bottom_up), np.full_like(bottom_up, 1e-12), {}
    for name, power, near in zip(names, powers, blurred(powers, 7, 1.2), strict=True):
        kept += (part := share_of(name, weights) * near)
        whole += part if name in _APART else near
        if (weight := weights.get(name, 1.0)) > 1:
            pulls[name] = _PULL * (weight - 1) * power
    share = kept / whole
    return dataclasses.replace(
        percept,
        maps=percept.maps | {BOTTOM_UP: bottom_up * share},
        pulls=percept.pulls | pulls,
        biased=percept.gaze * share,
        resting=None if percept.resting is None else percept.resting * share,
    )
