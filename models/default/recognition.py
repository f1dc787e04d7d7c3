"""Telling a cut from a flash or a far turn, when a frame does not follow from the one before."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from foveate.kernels.motion.likeness import color_shares, likeness, loose_likeness, structures
from foveate.kernels.motion.turns import best_turn
from foveate.models.geometry.camera import Camera
from foveate.models.geometry.scene_motion import SceneMotion, grid_matrices

_LENSES = tuple(map(Camera.from_fov, (65, 90, 30)))  # tried in turn when the camera is not known
# Correlations of structure. Unrelated photos stay under 0.2 as they lie. A search finds turns that
# give them up to 0.55, and 0.3 once that is weighed by the root of the overlap.
_INTACT, _FOUND, _KEPT, _WEIGHED = 0.75, 0.6, 0.45, 0.3
# Unrelated shots share under 0.45 of their colors, and have a loose likeness of about 0.35.
_SAME_COLORS, _SAME_PARTS = 0.6, 0.45


class Planes(Protocol):
    luma: np.ndarray
    chroma: np.ndarray


class Recognition(NamedTuple):
    step: SceneMotion
    intact: bool  # whether next to nothing in the scene has changed, apart from its light


def recognize(
    then: np.ndarray, now: np.ndarray, guesses: Iterable[SceneMotion], lens: np.ndarray | None
) -> Recognition | None:
    """How one luma plane has moved to become the other, or None if they show different scenes.

    `lens` is a camera's `pinhole`.
    """
    (before, after), shape = structures(then, now), now.shape

    def judged(step: SceneMotion) -> tuple[float, float, SceneMotion]:
        alike, overlap = likeness(before, after, step.on_grid(shape))
        return alike * overlap**0.5, alike, step

    weighed, alike, step = max(map(judged, guesses), key=lambda verdict: verdict[0])
    if alike < _INTACT or weighed < _WEIGHED:
        into, _ = grid_matrices(shape)
        lenses = (camera.pinhole(shape[::-1]) for camera in _LENSES) if lens is None else [lens]
        for each in lenses:
            if (turn := best_turn(before[0], after[0], into @ each)) is None:
                break
            searched = judged(SceneMotion.from_grid(turn, shape))
            # A search has many chances, so it must do well, and clearly better than the guesses.
            least = _WEIGHED if searched[1] > _FOUND else 1.25 * _WEIGHED
            if searched[0] > max(least, 1.15 * weighed):
                weighed, alike, step = searched
                break
    return Recognition(step, alike >= _INTACT) if alike > _KEPT else None


def is_commotion(then: Planes, now: Planes, *, sudden: bool) -> bool:
    """Whether this is one scene after all, in which much has moved, each part in its own way."""
    shared = np.minimum(color_shares(then.luma, then.chroma), color_shares(now.luma, now.chroma))
    if shared.sum() < _SAME_COLORS:
        return False
    return not sudden or loose_likeness(then.luma, now.luma) > _SAME_PARTS
