"""Where the camera points: a pose, and the directions in a fixed frame that it gives to places."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveate.models.geometry.camera import Aim, Camera

# Pan and tilt in radians, or a 3×3 rotation from the optical frame to a fixed one.
type Pose = Sequence[float] | Sequence[Sequence[float]] | np.ndarray

_ROUNDING = 0.02  # how far from orthonormal a rotation may be, as when it is typed to two places
_IDENTITY = np.eye(3)


def rotation_of(pose: Pose) -> np.ndarray:
    """A pose as a rotation. For pan and tilt, the fixed frame has x ahead, y left and z up."""
    try:
        numbers = np.array(pose, float)
    except TypeError, ValueError:
        numbers = np.empty(0)
    if numbers.shape not in ((2,), (3, 3)) or not math.isfinite(sum(numbers.flat)):
        raise ValueError("pose must be (pan, tilt) in radians or a 3×3 rotation, in finite numbers")
    if numbers.shape == (2,):
        pan, tilt = numbers.tolist()
        left, ahead, down, level = math.sin(pan), math.cos(pan), math.sin(tilt), math.cos(tilt)
        return np.array(
            [
                [left, -ahead * down, ahead * level],
                [-ahead, -left * down, left * level],
                [0, -level, -down],
            ]
        )
    if cv2.norm(numbers @ numbers.T, _IDENTITY, cv2.NORM_INF) > _ROUNDING:
        raise ValueError("pose is not a rotation: its rows must be orthogonal unit vectors")
    if cv2.determinant(numbers) < 0:
        raise ValueError("pose is a reflection, not a rotation: one of its axes is reversed")
    return numbers


def angle_between(one: np.ndarray, other: np.ndarray) -> float:
    """Of the turn from one rotation to another, in radians."""
    return 0.0 if one is other else 2 * math.asin(min(cv2.norm(one, other) / math.sqrt(8), 1))


class View(NamedTuple):
    """A camera in a pose. Places are x + iy in fractions of the frame."""

    camera: Camera
    size_wh: tuple[int, int]
    rotation: np.ndarray

    def aim(self, ray: Sequence[float]) -> Aim:
        """A ray of the optical frame in the fixed one, and the pose that centers it."""
        right, below, ahead = ray
        x, y, z = (a * right + b * below + c * ahead for a, b, c in self.rotation.tolist())
        return Aim((x, y, z), math.atan2(y, x), math.atan2(-z, math.hypot(x, y)))

    def directions(self, places: Iterable[complex]) -> np.ndarray:
        """A unit vector in the fixed frame for each place."""
        width, height = self.size_wh
        pixels = [(place.real * width - 0.5, place.imag * height - 0.5) for place in places]
        rays = [aim.ray for aim in self.camera.aim(pixels, self.size_wh)]
        return np.reshape(rays, (-1, 3)) @ self.rotation.T

    def places(self, directions: np.ndarray) -> dict[int, complex]:
        """The inverse of `directions`, by index, for those that are in view."""
        return self.camera.places(directions @ self.rotation, self.size_wh)
