"""Noticing that the camera drives, and how far that lets a still thing stray from the warp."""

import math
from typing import NamedTuple

import numpy as np

from foveate.kernels.motion.parallax import heading_votes
from foveate.kernels.motion.warp import XX, YY
from foveate.models.default.ego import Fit

# Growth is by what share the picture expands. Per second, it is one over the time to contact.
# The scene's growth per second past which the camera may be driving. A slow shrinking is more
# often a zoom than a retreat.
_FORWARD, _BACKWARD = 0.03, -0.15
# A zoom leaves no flow, and things that move have no common heading. So the best heading must
# explain this many times the mean. While the scene grows no faster than zooms do, it must also
# explain this much more than the worst, which a faint scene never does.
_RATIO, _ZOOM, _LEAD = 1.17, 0.11, 0.04
_NEARER = 12.0  # how many times nearer than the scene a still thing may be
_NEAREST = 1.0  # and its growth per second, at most
# The change in a cell that depth explains badly, as at the edges of near things, and the growth per
# second at which it is that much.
_STRAY, _BRISK = 0.012, 0.15
_MEMORY = 0.4  # seconds over which the growth and the heading are averaged
_HEADINGS = np.mgrid[-1:1:13j, -0.75:0.75:9j].reshape(2, -1).T.astype(np.float32, order="C")
_AHEAD = -0.005 * np.square(_HEADINGS).sum(axis=1)  # in doubt, it drives where it looks


class Parallax(NamedTuple):
    heading: np.ndarray
    growths: np.ndarray  # beyond the warp's, from the farthest that a thing may be to the nearest
    stray: float  # how much change a still world leaves all the same


class Driving:
    def __init__(self) -> None:
        self._growth = self._known = 0.0  # a running sum, and its weight
        self._votes = np.zeros(len(_HEADINGS), np.float32)

    def parallax(self, now: np.ndarray, fit: Fit, span: float, elapsed: float) -> Parallax | None:
        """Take in the fit of the next luma plane. None unless the camera drives."""
        fitted = (fit.warp.item(XX) + fit.warp.item(YY)) / 2
        taken = 1 - math.exp(-elapsed / _MEMORY)
        self._growth += taken * (fitted / span - self._growth)
        self._known += taken * (1 - self._known)
        growth = self._growth / max(self._known, 1e-3)
        if _BACKWARD < growth < _FORWARD:
            return None
        self._votes += taken * (
            heading_votes(now, fit.predicted, fit.slopes, _HEADINGS) - self._votes
        )
        best, lead = self._votes.max(), _LEAD * self._known if abs(growth) < _ZOOM else 0
        if best - self._votes.min() < lead or best < _RATIO * self._votes.mean():
            return None
        nearest = math.copysign(min(_NEARER * abs(growth), _NEAREST), growth) * span
        growths = np.array([-2 * fitted, -fitted, nearest / 3, 2 * nearest / 3, nearest])
        heading = _HEADINGS[(self._votes + self._known * _AHEAD).argmax()]
        return Parallax(heading, growths, _STRAY * min(abs(growth) / _BRISK, 1))
