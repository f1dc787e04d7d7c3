"""Fitting the warp that takes an earlier frame to this one."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.motion.warp import (
    DEPTH_X,
    DEPTH_Y,
    GAIN,
    OFFSET,
    PAN_X,
    PAN_Y,
    STEEPNESS,
    WARP,
    XX,
    XY,
    YX,
    YY,
    fill_predicted,
    violence,
)
from foveate.kernels.subspace.linear import cholesky_in_place, dot

_BLOCK = 8  # the side of the squares that vote on whether a warp fits
_NOISE = 0.004  # one gray level
_RESAMPLED = 0.06  # the misfit of a block under the true warp, if that moves it
_WILD = 1.5  # the price of a wild warp, which fits anything by moving the frame out of view
_MISFIT, _WEIGHT = WARP, WARP + 1  # the rows of the linear system that follow the warp's terms
# How firmly each number is held at rest where the picture says little: a zoom more than a pan.
_STIFFNESS = np.array([1e-4, 1e-4, 2e-3, 2e-3, 2e-3, 2e-3, 5e-4, 5e-4])
_STILL = np.zeros(WARP)


class Alignment(NamedTuple):
    misfit: float  # about how many samples the typical block is off
    warp: np.ndarray
    predicted: np.ndarray


def align(
    then: np.ndarray,
    now: np.ndarray,
    slopes: np.ndarray,
    guess: np.ndarray,
    *,
    steps: int,
    rest: np.ndarray = _STILL,
) -> Alignment:
    """Improve a guess by up to `steps` Lucas-Kanade steps. `slopes` are the gradients of `now`.

    The camera counts as still, or as moved by the warp `rest`, unless much of the frame agrees
    that it did otherwise. Else one object before a blank wall would pass for a pan.
    """
    still, exposed = np.concatenate((rest[:GAIN], guess[GAIN:])), np.empty_like(now)
    fill_predicted(then, now, still, exposed)
    for _ in range(1 + steps // 4):
        _refine_in_place(now, exposed, slopes, still, rest, GAIN)
        fill_predicted(then, now, still, exposed)
    at_rest = _block_misfit(now, exposed, slopes)
    quorum = len(at_rest) / 4
    best = np.full(len(at_rest), _RESAMPLED if violence(rest) else 0, f32)
    if _votes(at_rest, best) >= quorum:
        warp, predicted = guess.copy(), np.empty_like(now)
        fill_predicted(then, now, warp, predicted)
        for _ in range(steps):
            moved = _refine_in_place(now, predicted, slopes, warp, rest, PAN_X)
            fill_predicted(then, now, warp, predicted)
            if moved < 0.2:
                break
        moving = _block_misfit(now, predicted, slopes)
        if _votes(at_rest, moving) >= max(quorum, 1.5 * _votes(moving, at_rest)):
            return Alignment(_typical(moving) + _WILD * violence(warp - rest), warp, predicted)
    return Alignment(_typical(at_rest), still, exposed)


def misfit_of(
    warp: np.ndarray, now: np.ndarray, predicted: np.ndarray, slopes: np.ndarray
) -> float:
    """What `align` would report of a warp from rest."""
    return _typical(_block_misfit(now, predicted, slopes)) + _WILD * violence(warp)


def _refine_in_place(
    now: np.ndarray,
    predicted: np.ndarray,
    slopes: np.ndarray,
    warp: np.ndarray,
    rest: np.ndarray,
    first: int,
) -> float:
    """Improve `warp[first:]` by one robust least-squares step. Returns its size, in samples."""
    rows, columns = now.shape
    terms = np.empty((WARP + 2, (rows + 1) // 3 * columns), f32)
    _fill_linearized(now, predicted, slopes, bool(warp[PAN_X]), terms)
    _discount_outliers_in_place(terms, first)
    half, normal = max(rows, columns) / 2, np.empty((WARP + 1, WARP + 1))
    return _add_solution(terms[first:-1], warp[first:], rest[first:], half, normal)


@compiled
def _fill_linearized(
    now: np.ndarray, predicted: np.ndarray, slopes: np.ndarray, moved: bool, terms: np.ndarray
) -> None:
    """For every third row: what each number of the warp does to a sample, and then its misfit.

    All are over the sample's slope. That gives each textured sample about one vote, so that a
    bold object can't outvote a faint background.
    """
    rows, columns = now.shape
    half, weights = f32(max(rows, columns) / 2), terms[OFFSET]  # an offset's term is 1
    for row in range(1, rows, 3):
        y, start = f32((row + 0.5 - rows / 2) / half), np.uint64(row // 3 * columns)
        for i in range(np.uint64(columns)):
            change = now[row, i] - predicted[row, i]
            fresh = moved & (change == 0)  # just come into view, so it has no vote
            weights[start + i] = (f32(0) if fresh else f32(1)) / (
                slopes[STEEPNESS, row, i] + f32(2 * _NOISE)
            )
            terms[_MISFIT, start + i] = change * weights[start + i]
        for k in range(2):
            for i in range(np.uint64(columns)):
                terms[k, start + i] = -slopes[k, row, i] * weights[start + i]
        for i in range(np.uint64(columns)):
            terms[XX, start + i] = (f32(np.int32(i)) + f32(0.5 - columns / 2)) / half
            terms[XY, start + i] = y
            terms[GAIN, start + i] = (now[row, i] + predicted[row, i]) / f32(2) * weights[start + i]
    for k in range(len(weights)):
        gx, gy, x, y = terms[PAN_X, k], terms[PAN_Y, k], terms[XX, k], terms[XY, k]
        terms[XX, k], terms[XY, k], terms[YX, k], terms[YY, k] = gx * x, gx * y, gy * x, gy * y
        terms[DEPTH_X, k], terms[DEPTH_Y, k] = (gx * x + gy * y) * x, (gx * x + gy * y) * y


@compiled
def _discount_outliers_in_place(terms: np.ndarray, first: int) -> None:
    """Geman-McClure weights, scaled by the typical misfit where slopes are steep enough."""
    misfit, weights = terms[_MISFIT], terms[_WEIGHT]
    total, votes = f32(0), f32(0)
    for k in range(len(misfit)):
        steep = abs(terms[PAN_X, k]) + abs(terms[PAN_Y, k]) + f32(1e-3)
        total, votes = total + steep * np.sqrt(abs(misfit[k])), votes + steep
    scale = f32(1 / (2.5 * (total / votes) ** 2 + 0.03))
    for k in range(len(misfit)):
        weights[k] = f32(1) / (f32(1) + scale * scale * misfit[k] * misfit[k])
    for i in range(first, WARP + 1):
        for k in range(len(misfit)):
            terms[i, k] *= weights[k]


@compiled
def _add_solution(
    terms: np.ndarray, unknowns: np.ndarray, rest: np.ndarray, half: float, normal: np.ndarray
) -> float:
    """Add the damped least-squares step to the unknowns, of which the last two are the exposure."""
    count, size = len(unknowns), terms.shape[1]
    for i in range(count + 1):
        for j in range(i + 1):
            normal[i, j] = dot(terms[i], terms[j]) / size
    textured = 1e-3 + normal[0, 0] + normal[1, 1]
    for i in range(count):
        moves = i < count - 2
        stiffness = _STIFFNESS[i] * textured if moves else 1e-4 + 3e-4 * normal[i, i]
        normal[i, i] += stiffness
        normal[count, i] -= stiffness * (unknowns[i] - rest[i]) * (half if moves else 1.0)
    cholesky_in_place(normal, count)
    step, size_of_step = normal[count], 0.0
    for i in range(count - 1, -1, -1):
        for j in range(i + 1, count):
            step[i] -= normal[j, i] * step[j]
        step[i] /= normal[i, i]
        unknowns[i] += step[i] / half if i < count - 2 else step[i]
        size_of_step += abs(step[i])
    return size_of_step


@compiled
def _block_misfit(now: np.ndarray, predicted: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """For each block, the difference over the slope: about how many samples the guess is off."""
    rows, columns = now.shape[0] // _BLOCK, now.shape[1] // _BLOCK
    misfit = np.empty(rows * columns, f32)
    for block in range(rows * columns):
        top, left = np.uint64(block // columns * _BLOCK), np.uint64(block % columns * _BLOCK)
        difference, slope = f32(0), f32(_BLOCK**2 / 2 * _NOISE)
        for y in range(top, top + np.uint64(_BLOCK), np.uint64(2)):
            for x in range(left, left + np.uint64(_BLOCK)):
                difference += abs(now[y, x] - predicted[y, x])
                slope += slopes[STEEPNESS, y, x]
        misfit[block] = difference / slope
    return misfit


@compiled
def _votes(worse: np.ndarray, better: np.ndarray) -> int:
    count = 0
    for i in range(len(worse)):
        count += worse[i] > 1.3 * better[i] + 0.04
    return count


@compiled
def _typical(misfit: np.ndarray) -> float:
    """A mean that a few wild blocks can't carry."""
    total = 0.0
    for value in misfit:
        total += value if value < 2.4 else 2.4
    return total / len(misfit)
