"""Fitting what the camera itself does to the picture: its motion, its exposure and its shutter."""

import math
from typing import NamedTuple

import numpy as np

from foveate.kernels.motion.alignment import align, misfit_of
from foveate.kernels.motion.bands import bands, is_striped
from foveate.kernels.motion.warp import GAIN, WARP, gradients, predict, violence

_CLEAN = 0.15  # a misfit, in samples, that leaves no room for bands
_PROMISING = 0.7  # of the misfit: bands that leave more, as at a cut, get no closer fit
# Seconds for which a camera that moves, or one at rest, is taken to go on so without a search,
_COASTING, _RESTING = 0.05, 0.15
_AS_WELL = 1.06  # while the misfit is within this factor of what the search left


class Fit(NamedTuple):
    """An earlier frame laid over this one."""

    misfit: float  # about how many samples the typical block is off
    warp: np.ndarray
    predicted: np.ndarray
    slopes: np.ndarray
    bands: np.ndarray | None  # the gain of each line, which `predicted` lacks


class EgoMotion:
    """Expects the camera to go on as it did, and searches further only if that fits badly."""

    def __init__(self) -> None:
        self._rate = np.zeros(WARP)  # the warp per second
        self.misfit = 0.0  # of the last fit that was kept
        self._searched = -math.inf, 0.0  # when the last search was, and its misfit

    def keep(self, fit: Fit, span: float) -> None:
        self._rate, self.misfit = fit.warp / span, fit.misfit

    def doubt(self, fit: Fit) -> None:
        """Note a fit that is of no use, so that a lasting misfit soon becomes the usual one."""
        self.misfit += (fit.misfit - self.misfit) / 4

    def halt(self) -> None:
        self._rate, self._searched = np.zeros(WARP), (-math.inf, 0.0)

    def fit(
        self, then: np.ndarray, now: np.ndarray, time: float, span: float, known: np.ndarray | None
    ) -> Fit:
        """For luma planes `span` seconds apart. `known` is about the warp, if that is known."""
        guess, slopes, (searched, usual) = self._rate * span, gradients(now), self._searched
        if known is None and time - searched < (_COASTING if violence(guess) else _RESTING):
            predicted = predict(then, now, guess)
            if (misfit := misfit_of(guess, now, predicted, slopes)) < _AS_WELL * usual + 0.005:
                return Fit(misfit, guess, predicted, slopes, None)
        best = self._search(then, now, slopes, guess, known)
        self._searched = time if best.bands is None else -math.inf, best.misfit
        return best

    def _search(
        self,
        then: np.ndarray,
        now: np.ndarray,
        plain_slopes: np.ndarray,
        guess: np.ndarray,
        known: np.ndarray | None,
    ) -> Fit:
        rest = np.zeros(WARP) if known is None else known
        if known is not None:
            guess[:GAIN] = known[:GAIN]

        def aligned(gains: np.ndarray | None, hopeless: float = math.inf) -> Fit:
            luma = now if gains is None else now / gains
            slopes = plain_slopes if gains is None else gradients(luma)
            found = align(then, luma, slopes, guess, steps=3, rest=rest)
            if hopeless > found.misfit > 1.25 * self.misfit + 0.05:
                found = align(then, luma, slopes, found.warp, steps=8, rest=rest)
            return Fit(*found, slopes, gains)

        best = aligned(None)
        if best.misfit < _CLEAN or not is_striped(now, best.predicted):
            return best
        # Bands mislead an alignment, so they are first measured against the guess.
        guess[GAIN:], unaided = 0, best.misfit
        for again in (False, True):
            warp = np.concatenate((best.warp[:GAIN], guess[GAIN:])) if again else guess
            if (gains := bands(now, predict(then, now, warp))) is not None:
                evened = aligned(gains, hopeless=_PROMISING * unaided)
                best = evened if evened.misfit < min(0.8 * unaided, best.misfit) else best
            if not _CLEAN < best.misfit < _PROMISING * unaided:
                break
        return best
