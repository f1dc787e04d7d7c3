"""The change that is left once the camera's own is taken out: motion, flicker and onsets."""

import math

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.motion.warp import (
    ACROSS,
    DOWN,
    GAIN,
    OFFSET,
    STEEPNESS,
    gradients,
    violence,
)
from foveate.kernels.pixels.grids import smooth_in_place
from foveate.kernels.subspace.linear import mean

MOTION, FLICKER, HABITUATION = range(3)  # the planes of the change, and of its recent past
# What is pooled in a cell: |change|, its square, and Lucas-Kanade's five other products.
_SIZE, _SQUARE, _XT, _YT, _XX, _XY, _YY, _TERMS = range(8)

_PERSISTENCE = 0.12  # seconds over which motion and flicker are averaged
_HABIT = 0.6  # seconds for which change in a place makes more change there no onset
_ONSET = 0.07  # the least sudden change that captures attention, with white on black at 1
_SURROUND = 6  # cells on each side


@compiled
def motion_and_flicker(
    luma: np.ndarray,
    predicted: np.ndarray,
    slopes: np.ndarray,
    chroma: np.ndarray,
    predicted_chroma: np.ndarray,
    warp: np.ndarray,
) -> np.ndarray:
    """The change in each cell, split into what a local shift explains, and the rest: flicker."""
    _, rows, columns = chroma.shape
    terms = _flow_terms(_unexplained(luma, predicted, slopes, warp, 0.005, 0.08), slopes)
    smooth_in_place(terms[_SQUARE:])
    smooth_in_place(terms[_SQUARE:])

    # A thing of the ground's own brightness changes only the color.
    tint, noise = for_chroma(warp), 0.02 + abs(warp[GAIN]) + abs(warp[OFFSET])
    flat, recolored = terms.reshape(_TERMS, -1), np.zeros(rows * columns, f32)
    for k in range(len(chroma)):
        change = _unexplained(
            chroma[k], predicted_chroma[k], gradients(chroma[k]), tint, noise, 0.5
        )
        for i, value in enumerate(change.reshape(-1)):
            recolored[i] += abs(value) / f32(2)

    parts = np.empty((2, rows, columns), f32)
    out = parts.reshape(2, -1)
    for i in range(rows * columns):
        size = max(flat[_SIZE, i], recolored[i])
        xt, yt, xy = flat[_XT, i], flat[_YT, i], flat[_XY, i]
        ridge = f32(0.05) * (flat[_XX, i] + flat[_YY, i]) + f32(1e-6)
        xx, yy = flat[_XX, i] + ridge, flat[_YY, i] + ridge
        fitted = (yy * xt * xt - f32(2) * xy * xt * yt + xx * yt * yt) / (xx * yy - xy * xy)
        share = min(f32(1.6) * (fitted + f32(1e-7)) / (flat[_SQUARE, i] + f32(1e-7)), f32(1))
        out[MOTION, i], out[FLICKER, i] = size * share, size * (f32(1) - share)
    return parts


@compiled
def for_chroma(warp: np.ndarray) -> np.ndarray:
    """An offset of exposure leaves the differences between colors as they are."""
    tint = warp.copy()
    tint[OFFSET] = 0
    return tint


@compiled
def nearest_within(now: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Sample by sample, the value nearest to `now` in the range of a stack of predictions."""
    low, high = predictions[0].copy().reshape(-1), predictions[0].copy().reshape(-1)
    for k in range(1, len(predictions)):
        other = predictions[k].reshape(-1)
        for i in range(len(low)):
            low[i], high[i] = min(low[i], other[i]), max(high[i], other[i])
    return np.minimum(np.maximum(now.reshape(-1), low), high).reshape(now.shape)


@compiled
def accumulate_into(recent: np.ndarray, parts: np.ndarray, elapsed: float, onset: int) -> None:
    """Add a frame's motion and flicker to their running means. An onset shows at once."""
    state, new = recent.reshape(3, -1), parts.reshape(2, -1)
    taken, kept = f32(1 - math.exp(-elapsed / _PERSISTENCE)), f32(math.exp(-elapsed / _HABIT))
    tiny = f32(1e-9)  # keeps slow subnormal numbers out
    for i in range(state.shape[1]):
        change = new[MOTION, i] + new[FLICKER, i]
        state[HABITUATION, i] = max(kept * state[HABITUATION, i], change, tiny)
    for k in (MOTION, FLICKER):
        for i in range(state.shape[1]):
            state[k, i] = max(state[k, i] + taken * (new[k, i] - state[k, i]), tiny)
    if onset >= 0:
        state[FLICKER, onset] = state[HABITUATION, onset]


@compiled
def normalized(recent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Motion and flicker against the frame's own mean: as features, and as maps in 0..1."""
    features, maps = np.empty_like(recent[:HABITUATION]), np.empty_like(recent[:HABITUATION])
    state, fed, shown = recent[:HABITUATION].reshape(-1), features.reshape(-1), maps.reshape(-1)
    scale = f32(1) / (f32(0.005) + f32(8) * mean(state))
    for i in range(len(state)):
        shown[i] = state[i] * scale
        fed[i] = shown[i] / np.sqrt(shown[i] + f32(0.1))
    smooth_in_place(maps)
    for i in range(len(state)):
        shown[i] /= shown[i] + f32(0.5)
    return features, maps


@compiled
def onset_cell(habituation: np.ndarray, parts: np.ndarray, colors: np.ndarray) -> int:
    """The cell of an onset, or -1: strong change, in a quiet place, that left something there."""
    _, rows, columns = colors.shape
    best, strongest = -1, _ONSET + 4 * float(mean(habituation.reshape(-1)))
    for y in range(rows):
        for x in range(columns):
            change = parts[MOTION, y, x] + parts[FLICKER, y, x]
            if change > strongest and change > 5 * habituation[y, x]:
                before = 0.0
                for v in range(max(y - 3, 0), min(y + 4, rows)):
                    for u in range(max(x - 3, 0), min(x + 4, columns)):
                        before = max(before, habituation[v, u])
                contrast = _contrast(colors, y, x) if change > 5 * before else 0.0
                if 1.5 * contrast > strongest and 2 * contrast > change:
                    best, strongest = y * columns + x, min(change, 1.5 * contrast)
    return best


@compiled
def _contrast(colors: np.ndarray, y: int, x: int) -> float:
    """The most that a cell differs from the mean of its surround, in any of the planes."""
    _, rows, columns = colors.shape
    most = 0.0
    for plane in colors:
        total, count = 0.0, 0
        for v in range(max(y - _SURROUND, 0), min(y + _SURROUND + 1, rows)):
            for u in range(max(x - _SURROUND, 0), min(x + _SURROUND + 1, columns)):
                total, count = total + plane[v, u], count + 1
        most = max(most, abs(plane[y, x] - total / count))
    return most


@compiled
def _unexplained(
    now: np.ndarray,
    predicted: np.ndarray,
    slopes: np.ndarray,
    warp: np.ndarray,
    noise: float,
    aliasing: float,
) -> np.ndarray:
    """The signed change that noise and a slightly wrong warp can't explain.

    `aliasing` is how far, in samples, an edge may seem to stray when the plane moves.
    """
    a, b, steep = now.reshape(-1), predicted.reshape(-1), slopes[STEEPNESS].reshape(-1)
    changes, typical = np.empty_like(now), f32(0)
    out = changes.reshape(-1)
    for i in range(len(a)):
        typical += np.sqrt(abs(a[i] - b[i]))
    floor = f32(noise + 2.5 * min(float(typical / len(a)) ** 2, 0.01))
    travel = violence(warp) * max(now.shape) / 2
    slip = f32(0.08 + min(travel, aliasing) + 0.02 * travel)
    # Clipped highlights don't follow the exposure.
    gain, offset = f32(warp[GAIN]), f32(warp[OFFSET])
    for i in range(len(a)):
        change = a[i] - b[i]
        allowed = floor + slip * steep[i] + abs(gain * a[i] + offset)
        out[i] = change - min(max(change, -allowed), allowed)
    if travel:  # the mirrored border doesn't move with the scene
        rows, columns = now.shape
        for y in range(rows):
            changes[y, 0] = changes[y, columns - 1] = 0
        for x in range(columns):
            changes[0, x] = changes[rows - 1, x] = 0
    return changes


@compiled
def _flow_terms(change: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Pool 2×2 samples to a cell."""
    out = np.empty((_TERMS, change.shape[0] // 2, change.shape[1] // 2), f32)
    for y in range(out.shape[1]):
        for x in range(out.shape[2]):
            size = square = xx = xy = yy = xt = yt = f32(0)
            if (
                change[2 * y, 2 * x]
                or change[2 * y, 2 * x + 1]
                or change[2 * y + 1, 2 * x]
                or change[2 * y + 1, 2 * x + 1]
            ):
                for v in range(2 * y, 2 * y + 2):
                    for u in range(2 * x, 2 * x + 2):
                        t, gx, gy = change[v, u], slopes[ACROSS, v, u], slopes[DOWN, v, u]
                        size, square, xt, yt = (
                            size + abs(t) / f32(4),
                            square + t * t,
                            xt + gx * t,
                            yt + gy * t,
                        )
                        xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
            out[_SIZE, y, x], out[_SQUARE, y, x] = size, square
            out[_XT, y, x], out[_YT, y, x] = xt, yt
            out[_XX, y, x], out[_XY, y, x], out[_YY, y, x] = xx, xy, yy
    return out
