"""Where the eyes go next: the terms that make one place likelier than another.

Places are complex numbers, measured from the middle of the picture in lengths of its long side.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.models.frame import Size
from foveate.models.runtime import WEIGHTS

SCANPATH = WEIGHTS / "scanpath.json"
_FOVEA = 0.03  # about a degree
_DARKEST = 1e-4  # of the map's peak: people also look where nothing is

type Weights = dict[str, float]  # by the name of a term


class Choices(NamedTuple):
    """The places that are open to a saccade, along the last axis."""

    places: np.ndarray
    heights: np.ndarray  # the attention map there
    peaks: np.ndarray  # whether each is a peak of that map


def terms(choices: Choices, path: np.ndarray, center_bias: float = 1.0) -> dict[str, np.ndarray]:
    """A value for each choice, given the places visited so far. Leading axes are a batch."""
    places, count = choices.places, path.shape[-1]
    height, early = np.log(choices.heights + _DARKEST), 1 / (1 + count)
    found = {
        "height": height,
        "early_height": early * height,
        "peak": choices.peaks,
        "early_eccentricity": center_bias * early * np.abs(places),
    }
    if not count:  # experiments start each trial on a cross in the middle
        return found | {"first_eccentricity": center_bias * np.abs(places)}

    jump = places - path[..., -1:]
    length, heading = np.abs(jump), _heading(jump)
    visited = np.abs(places[..., None] - path[..., None, :])
    within = _bell(length, 2 * _FOVEA)
    # Without this, a viewer would cling to a picture's one strong thing far longer than people do.
    share = (within * choices.heights).sum(-1, keepdims=True) / choices.heights.sum(-1)[..., None]
    found |= {
        "stay": within,
        "stay_by_share": within * np.log(share + _DARKEST),
        "far_height": length * height,
        "length": length,
        "log_length": np.log(length + _FOVEA),
        "rightward": heading.real,
        "downward": heading.imag,
        "horizontal": (heading**2).real,
        "cardinal": (heading**4).real,
        "near_visited": _bell(visited.min(axis=-1), 4 * _FOVEA),
    }
    if count > 1:
        turn = heading * _heading(path[..., -1:] - path[..., -2:-1]).conjugate()
        found |= {
            "onward": turn.real,
            "in_line": (turn**2).real,
            "back": _bell(visited[..., -2], _FOVEA),
            "revisit": _bell(visited[..., :-1].min(axis=-1), _FOVEA),
        }
    return found


def logits(
    choices: Choices, path: np.ndarray, weights: Weights, center_bias: float = 1.0
) -> np.ndarray:
    found = terms(choices, path, center_bias)
    return np.sum([weights[name] * found[name] for name in weights if name in found], axis=0)


@cache
def fitted() -> dict[str, Weights]:
    """The weights of the "typical" path, and those of one "viewer"."""
    return json.loads(SCANPATH.read_bytes())


def centered(fractions: np.ndarray, size_wh: Size) -> np.ndarray:
    """Places, from x + iy in fractions of the frame."""
    width, height = size_wh
    return ((fractions.real - 0.5) * width + 1j * (fractions.imag - 0.5) * height) / max(size_wh)


def _heading(jump: np.ndarray) -> np.ndarray:
    """A unit vector, which shrinks for a jump that is too short to have a direction."""
    return jump / (np.abs(jump) + _FOVEA)


def _bell(distance: np.ndarray, sigma: float) -> np.ndarray:
    return np.exp(-0.5 * (distance / sigma) ** 2)
