"""Where the camera truly points, from a pose that may be noisy or a frame late, and the pictures.

The pictures measure each step finely but drift, and know nothing of a blank wall or a jump past
their overlap. The pose is coarse, but never drifts.
"""

import math

import cv2
import numpy as np

from foveate.kernels.motion.turns import nearest_rotation
from foveate.models.geometry.pose import angle_between
from foveate.models.geometry.scene_motion import STILL, SceneMotion

_FINE = math.radians(0.1)  # less than the pictures can measure
_ASTRAY = math.radians(3)  # more than a pose's noise, so that the pose is taken as it is
_PULL = 0.2  # the share of the gap to a noisy pose that each frame closes
_ADAPTING = 0.1  # the share of the jitter's estimate that each frame renews


class Bearing:
    """For each frame, call `expect` and then `settle`. A lens is a camera's `pinhole`."""

    def __init__(self) -> None:
        self.rotation: np.ndarray | None = None  # from the optical frame to the fixed one
        self._poses: list[np.ndarray] = []  # the last two
        self._jitter = math.radians(1)  # the usual change from one step of the pose to the next
        self._moved = False  # whether the pose has, in this frame
        self._expected: SceneMotion | None = None
        self.lost = False  # whether the last picture had changed wholly, and the pose had not

    def expect(self, pose: np.ndarray | None, lens: np.ndarray) -> SceneMotion:
        """What the pose says of the picture's step, where that is more than its noise."""
        self._expected = None
        if pose is None or self.rotation is None:
            self._poses, self._moved = [], False
            return STILL
        earlier, noise = self._poses or [self.rotation], 1.7 * self._jitter + _FINE
        step = angle_between(pose, earlier[-1])
        self._poses, self._moved = [earlier[-1], pose], step > noise
        if len(earlier) == 2:
            # The pose that an even turn would have led to, as near as small steps need.
            jerk = step and cv2.norm(pose + earlier[0], 2 * earlier[1]) / math.sqrt(2)
            self._jitter += _ADAPTING * (min(jerk, 2 * self._jitter + _FINE) - self._jitter)
        gap = step if self.rotation is earlier[-1] else angle_between(pose, self.rotation)
        if self.lost or gap < (noise if self._moved else max(noise, _ASTRAY)):
            return STILL
        self._expected = SceneMotion(lens @ pose.T @ self.rotation @ cv2.invert(lens)[1])
        return self._expected

    def settle(
        self, pose: np.ndarray | None, lens: np.ndarray, seen: SceneMotion | None, *, cut: bool
    ) -> bool:
        """Take in the step that the pictures show, if any. Returns whether this is another scene.

        A late pose and a cut look alike at first, so with a pose a cut is known one frame later.
        """
        was_lost, before = self.lost, pose if self.lost else self.rotation
        self.lost = cut and pose is not None and before is not None and not self._moved
        if before is None or seen is None or cut or seen is self._expected:
            self.rotation = pose
        else:
            now = before
            if seen:
                step = cv2.invert(lens)[1] @ seen.matrix @ lens
                now = before @ nearest_rotation(step * cv2.determinant(step)).T
            self.rotation = now if pose is None else self._corrected(now, before, pose)
        if was_lost and not self._moved:
            self.lost = False
            return True
        return cut and pose is None

    def _corrected(self, now: np.ndarray, before: np.ndarray, pose: np.ndarray) -> np.ndarray:
        gap, meant = angle_between(pose, now), now
        if gap > _ASTRAY / 2 and (late := angle_between(pose, before)) < gap / 2:
            gap, meant = late, before
        if gap < _ASTRAY and self._jitter > 2 * _FINE:
            return cv2.Rodrigues(_PULL * cv2.Rodrigues(pose @ meant.T)[0])[0] @ now
        return pose if meant is now else pose @ meant.T @ now
