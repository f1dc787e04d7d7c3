"""The default model's channels over time: motion against the camera's own, flicker and onsets."""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.motion import warp as motion
from foveate.kernels.motion.alignment import Alignment, align
from foveate.kernels.pixels.contrast import f32, mean, smooth
from foveate.models.default.channels import Channels

# Each frame is compared with the one this many seconds before it, at any frame rate. That is long
# enough for 45 pixels a second to rise above noise, and half a period of 5 Hz flicker.
_LAG = 0.09
_PERSISTENCE = 0.12  # seconds over which motion and flicker are averaged
_HABITUATION = 0.6  # seconds for which change in a place makes more change there no onset
_ONSET = 0.07  # the least sudden change that captures attention, with white on black at 1
_LOST = 1.2  # a misfit, in samples, at which a block shows something else altogether


class _Past(NamedTuple):
    time: float
    luma: np.ndarray
    chroma: np.ndarray
    position: complex  # how far the camera has moved the scene since the first frame


class Change(NamedTuple):
    maps: np.ndarray  # motion and flicker, in 0..1
    shift: tuple[float, float] = (0.0, 0.0)
    cut: bool = False
    onset: tuple[float, float] | None = None


class Dynamics:
    """Follows one stream of frames of one size, whose times never go back."""

    _began: float
    _rate: np.ndarray  # the camera's warp per second
    _misfit: float  # how well the last warp fitted
    _recent: np.ndarray  # motion, flicker and habituation

    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=64)

    def see(self, now: Channels, time: float) -> Change:
        """Take in a frame, and fill in its motion and flicker features."""
        past = self._past
        if not past:
            return Change(self._start(now, time))
        while len(past) > 1 and abs(time - past[1].time - _LAG) <= abs(time - past[0].time - _LAG):
            past.popleft()
        then, elapsed = past[0], time - past[-1].time
        span = max(time - then.time, 1e-3)

        slopes = np.empty((3, *now.luma.shape), f32)
        motion.gradients(now.luma, slopes)
        misfit, warp, predicted = self._camera_motion(then.luma, now.luma, slopes, span)
        if (misfit > _LOST or warp[8] < -0.5) and misfit > 2 * self._misfit:
            return Change(self._start(now, time), cut=True)
        self._rate, self._misfit = warp / span, misfit

        position = then.position + complex(warp[0], warp[1]) if warp[0] else past[-1].position
        step = position - past[-1].position
        past.append(_Past(time, now.luma, now.chroma, position))
        parts = _change(now.luma, predicted, slopes, now.chroma, then.chroma, warp)
        maps = np.empty_like(parts)
        onset = _accumulate(
            self._recent, parts, now.contrast, step, elapsed, now.features[-2:], maps
        )

        rows, columns = now.contrast.shape
        half = max(rows, columns) / 2
        place = ((onset % columns + 0.5) / columns, (onset // columns + 0.5) / rows)
        shift = step.real * half / columns, step.imag * half / rows
        settled = time - self._began > 2 * _LAG  # at first, all that moves seems to have just begun
        return Change(maps, shift, onset=place if onset >= 0 and settled else None)

    def _camera_motion(
        self, then: np.ndarray, now: np.ndarray, slopes: np.ndarray, span: float
    ) -> Alignment:
        """Expect the camera to go on as it did, and search further only if that fits badly."""
        found = align(then, now, slopes, self._rate * span, steps=3)
        if found.misfit > 1.25 * self._misfit + 0.05:
            found = align(then, now, slopes, found.warp, steps=8)
        if found.misfit > max(1.25 * self._misfit, _LOST / 2):  # too far for slopes to lead back
            jerk = np.zeros(motion.WARP)
            jerk[:2] = cv2.phaseCorrelate(then.copy(), now.copy())[0]
            other = align(then, now, slopes, jerk * 2 / max(now.shape), steps=8)
            return other if other.misfit < found.misfit else found
        return found

    def _start(self, now: Channels, time: float) -> np.ndarray:
        self._began = time
        self._past.clear()
        self._past.append(_Past(time, now.luma, now.chroma, 0j))
        self._rate, self._misfit = np.zeros(motion.WARP), 0.0
        self._recent = np.zeros((3, *now.contrast.shape), f32)
        return np.zeros((2, *now.contrast.shape), f32)


@compiled
def _change(
    luma: np.ndarray,
    predicted: np.ndarray,
    slopes: np.ndarray,
    chroma: np.ndarray,
    old_chroma: np.ndarray,
    warp: np.ndarray,
) -> np.ndarray:
    """The change in each cell, split into what a local shift explains, and the rest: flicker."""
    _, rows, columns = chroma.shape
    motion.unexplained(luma, predicted, slopes, warp, 0.005, 0.08)
    terms = np.empty((7, rows, columns), f32)
    motion.flow_terms(predicted, slopes, terms)
    smooth(terms[1:])
    smooth(terms[1:])

    # A thing of the ground's own brightness changes only the color.
    tint, tint_slopes, parts = warp.copy(), np.empty((3, rows, columns), f32), np.empty_like(chroma)
    tint[9] = 0
    for k in range(2):
        motion.predict(old_chroma[k], chroma[k], tint, parts[k])
        motion.gradients(chroma[k], tint_slopes)
        motion.unexplained(
            chroma[k], parts[k], tint_slopes, tint, 0.02 + abs(warp[8]) + abs(warp[9]), 0.5
        )
    flat, out = terms.reshape(7, -1), parts.reshape(2, -1)
    for i in range(rows * columns):
        size = max(flat[0, i], (abs(out[0, i]) + abs(out[1, i])) / f32(2))
        xt, yt, xy = flat[2, i], flat[3, i], flat[5, i]
        ridge = f32(0.05) * (flat[4, i] + flat[6, i]) + f32(1e-6)
        xx, yy = flat[4, i] + ridge, flat[6, i] + ridge
        fitted = (yy * xt * xt - f32(2) * xy * xt * yt + xx * yt * yt) / (xx * yy - xy * xy)
        share = min(f32(1.6) * (fitted + f32(1e-7)) / (flat[1, i] + f32(1e-7)), f32(1))
        out[0, i], out[1, i] = size * share, size * (f32(1) - share)
    return parts


@compiled
def _accumulate(
    recent: np.ndarray,
    parts: np.ndarray,
    contrast: np.ndarray,
    step: complex,
    elapsed: float,
    features: np.ndarray,
    maps: np.ndarray,
) -> int:
    """Carry the recent change along with the camera, add this frame's, and fill both outputs.

    Returns the cell of an onset, or -1: strong change, in a quiet place, that left something there.
    """
    if step != 0:
        pan = np.zeros(motion.WARP)
        pan[0], pan[1] = step.real, step.imag
        for k in range(3):
            before = recent[k].copy()
            motion.predict(before, before, pan, recent[k])
    state, new = recent.reshape(3, -1), parts.reshape(2, -1)
    onset = _onset(recent[2], parts, contrast)
    taken, kept = f32(1 - math.exp(-elapsed / _PERSISTENCE)), f32(math.exp(-elapsed / _HABITUATION))
    for i in range(state.shape[1]):
        state[2, i] = max(kept * state[2, i], new[0, i] + new[1, i], f32(1e-9))
    for k in range(2):
        for i in range(state.shape[1]):  # the small floor keeps slow subnormal numbers out
            state[k, i] = max(state[k, i] + taken * (new[k, i] - state[k, i]), f32(1e-9))
    if onset >= 0:
        state[1, onset] = state[2, onset]
    scale = f32(1) / (f32(0.01) + f32(4) * (mean(state[0]) + mean(state[1])))
    fed, shown = features.reshape(2, -1), maps.reshape(2, -1)
    for k in range(2):
        for i in range(state.shape[1]):
            level = state[k, i] * scale
            fed[k, i] = level / np.sqrt(level + f32(0.1))
            shown[k, i] = level
    smooth(maps)
    for k in range(2):
        for i in range(state.shape[1]):
            shown[k, i] /= shown[k, i] + f32(0.5)
    return onset


@compiled
def _onset(habituation: np.ndarray, parts: np.ndarray, contrast: np.ndarray) -> int:
    rows, columns = contrast.shape
    best, strongest = -1, _ONSET + 4 * mean(habituation.reshape(-1))
    for y in range(rows):
        for x in range(columns):
            change = parts[0, y, x] + parts[1, y, x]
            if min(change, 1.5 * contrast[y, x]) > strongest and 2 * contrast[y, x] > change:
                before = 0.0
                for v in range(max(y - 3, 0), min(y + 4, rows)):
                    for u in range(max(x - 3, 0), min(x + 4, columns)):
                        before = max(before, habituation[v, u])
                if change > 5 * before:
                    best, strongest = y * columns + x, min(change, 1.5 * contrast[y, x])
    return best
