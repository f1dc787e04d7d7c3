"""The default model's cue of change over time: the scene's motion, cuts, and what moves in it."""

from collections import deque
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from foveate.kernels.motion import change
from foveate.kernels.motion.alignment import Alignment, align
from foveate.kernels.motion.warp import GAIN, PAN_X, PAN_Y, WARP, gradients, homography
from foveate.models.catalog import FLICKER, MOTION
from foveate.models.cue import Percept, Sight
from foveate.models.default.channels import CHROMA, CONTRAST, LUMA, OnCells
from foveate.models.geometry.scene_motion import STILL, SceneMotion

CHANGE_FEATURES = "change features"  # motion and flicker, for later cues

# Each frame is compared with the one this many seconds before it, at any frame rate. That is long
# enough for 45 pixels a second to rise above noise, and half a period of 5 Hz flicker.
_LAG = 0.09
_LOST = 1.2  # a misfit, in samples, at which a block shows something else altogether
_DARKENED = -0.5  # a gain that only fits by fading the earlier frame out
_JERK = 0.004  # of the frame: a step this far from the mean one is no error of measurement


@dataclass(slots=True)
class _Past:
    time: float
    luma: np.ndarray
    chroma: np.ndarray
    step: SceneMotion  # from the frame before it


class Change(OnCells):
    """Follows frames of one size, whose times never go back unless they come anew."""

    _began: float
    _rate: np.ndarray  # the camera's warp per second
    _misfit: float  # how well the last warp fitted
    _recent: np.ndarray  # motion, flicker and habituation

    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=64)

    def look(self, sight: Sight) -> Percept:
        if sight.time is None:
            return Percept()
        return self.follow(sight.earlier, sight.time, anew=sight.anew)

    def follow(self, channels: Percept, time: float, *, anew: bool) -> Percept:
        """Take in the still channels of the next frame."""
        luma, chroma, contrast = (channels.features[name] for name in (LUMA, CHROMA, CONTRAST))
        now, past = _Past(time, luma, chroma, STILL), self._past
        if anew:
            return self._start(now, cut=False)
        while len(past) > 1 and abs(time - past[1].time - _LAG) <= abs(time - past[0].time - _LAG):
            past.popleft()
        then, elapsed = past[0], time - past[-1].time
        span = max(time - then.time, 1e-3)

        slopes = gradients(luma)
        misfit, warp, predicted = self._camera_motion(then.luma, luma, slopes, span)
        if (misfit > _LOST or warp[GAIN] < _DARKENED) and misfit > 2 * self._misfit:
            return self._start(now, cut=True)
        self._rate, self._misfit = warp / span, misfit
        if warp[PAN_X] or warp[PAN_Y]:
            now.step = self._step(warp, elapsed / span, luma.shape)
            self._recent = np.array([now.step.map(plane) for plane in self._recent])
        past.append(now)

        parts = change.motion_and_flicker(luma, predicted, slopes, chroma, then.chroma, warp)
        cell = change.onset_cell(self._recent[change.HABITUATION], parts, contrast)
        change.accumulate_into(self._recent, parts, elapsed, cell)
        percept = self._evidence()
        percept.motion = now.step
        if cell >= 0 and time - self._began > 2 * _LAG:  # at first, all that moves has just begun
            rows, columns = contrast.shape
            percept.onset = complex(
                (cell % columns + 0.5) / columns, (cell // columns + 0.5) / rows
            )
        return percept

    def _camera_motion(
        self, then: np.ndarray, now: np.ndarray, slopes: np.ndarray, span: float
    ) -> Alignment:
        """Expect the camera to go on as it did, and search further only if that fits badly."""
        found = align(then, now, slopes, self._rate * span, steps=3)
        if found.misfit > 1.25 * self._misfit + 0.05:
            found = align(then, now, slopes, found.warp, steps=8)
        if found.misfit > max(1.25 * self._misfit, _LOST / 2):  # too far for slopes to lead back
            jerk = np.zeros(WARP)
            jerk[[PAN_X, PAN_Y]] = cv2.phaseCorrelate(then.copy(), now.copy())[0]
            other = align(then, now, slopes, jerk * 2 / max(now.shape), steps=8)
            return other if other.misfit < found.misfit else found
        return found

    def _step(self, warp: np.ndarray, share: float, shape: tuple[int, ...]) -> SceneMotion:
        """The part of a warp that came since the last frame, which is this share of its time.

        Taking out the earlier steps is exact, but hands their errors on without end. So the even
        share serves unless the camera has jerked.
        """
        even = SceneMotion(homography(share * warp, shape)).inverse()
        middle = 0.5 + 0.5j
        earlier = reduce(SceneMotion.then, [past.step for past in self._past][1:], STILL)
        exact = SceneMotion(homography(warp, shape)).then(earlier).inverse()
        return even if abs(exact.point(middle) - even.point(middle)) < _JERK else exact

    def _start(self, now: _Past, *, cut: bool) -> Percept:
        self._began = now.time
        self._past.clear()
        self._past.append(now)
        self._rate, self._misfit = np.zeros(WARP), 0.0
        self._recent = np.zeros((change.HABITUATION + 1, *now.chroma.shape[1:]), np.float32)
        percept = self._evidence()
        percept.cut = cut
        return percept

    def _evidence(self) -> Percept:
        features, (motion, flicker) = change.normalized(self._recent)
        return Percept({MOTION: motion, FLICKER: flicker}, {CHANGE_FEATURES: features})
