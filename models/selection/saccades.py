"""Where the eyes go next: the terms that make one place likelier than another.

Places are complex numbers, measured from the middle of the picture in lengths of its long side.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from foveate.models.frame import Size
from foveate.models.runtime import WEIGHTS

SCANPATH = WEIGHTS / "scanpath.json"
_FOVEA = 0.03  # about a degree
_DARKEST = 1e-4  # of the map's peak: people also look where nothing is

type Weights = dict[str, float]  # by the name of a term
type Term = Callable[[], np.ndarray]  # its value for each choice, worked out only if it is wanted


class Choices(NamedTuple):
    """The places that are open to a saccade, along the last axis."""

    places: np.ndarray
    heights: np.ndarray  # the attention map there
    peaks: np.ndarray  # whether each is a peak of that map


def terms(choices: Choices, path: np.ndarray, center_bias: float = 1.0) -> dict[str, Term]:
    """The terms that apply after the places visited so far. Leading axes are a batch."""
    places, count = choices.places, path.shape[-1]
    height, early = np.log(choices.heights + _DARKEST), 1 / (1 + count)
    found: dict[str, Term] = {
        "height": lambda: height,
        "early_height": lambda: early * height,
        "peak": lambda: choices.peaks,
        "early_eccentricity": lambda: center_bias * early * np.abs(places),
    }
    if not count:  # experiments start each trial on a cross in the middle
        return found | {"first_eccentricity": lambda: center_bias * np.abs(places)}

    visited = np.abs(places[..., None] - path[..., None, :])
    length, heading = visited[..., -1], _heading(places - path[..., -1:])
    found |= {
        "stay": lambda: _bell(length, 2 * _FOVEA),
        "stay_by_share": lambda: _by_share(found["stay"](), choices.heights),
        "far_height": lambda: length * height,
        "length": lambda: length,
        "log_length": lambda: np.log(length + _FOVEA),
        "rightward": lambda: heading.real,
        "downward": lambda: heading.imag,
        "horizontal": lambda: (heading**2).real,
        "cardinal": lambda: (heading**4).real,
        "near_visited": lambda: _bell(visited.min(axis=-1), 4 * _FOVEA),
    }
    if count > 1:
        turn = heading * _heading(path[..., -1:] - path[..., -2:-1]).conjugate()
        found |= {
            "onward": lambda: turn.real,
            "in_line": lambda: (turn**2).real,
            "back": lambda: _bell(visited[..., -2], _FOVEA),
            "revisit": lambda: _bell(visited[..., :-1].min(axis=-1), _FOVEA),
        }
    return found


def logits(
    choices: Choices, path: np.ndarray, weights: Weights, center_bias: float = 1.0
) -> np.ndarray:
    found, total = terms(choices, path, center_bias), np.zeros(choices.places.shape)
    for name, weight in weights.items():
        if name in found:
            total += weight * found[name]()
    return total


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


def _by_share(near: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Without this, a viewer would cling to a picture's one strong thing longer than people do."""
    share = (near * heights).sum(-1, keepdims=True) / heights.sum(-1, keepdims=True)
    return near * np.log(share + _DARKEST)


def _bell(distance: np.ndarray, sigma: float) -> np.ndarray:
    return np.exp(-0.5 * (distance / sigma) ** 2)
