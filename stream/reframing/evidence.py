"""What one frame says about where the crop should be."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from foveate.kernels.pixels.grids import centers, resampled
from foveate.models.result import Box, Result
from foveate.reframing.window import ACROSS, CELLS, DOWN, Window

_SHARPEN = 1.25  # the map's power: a crop is for the subject, more than for the odd glance
_SOFT_EDGE = 0.3  # of the crop's half-length, over which a thing at its edge fades out of it
_COMPOSURE = 0.1  # how much less a thing is worth at the crop's edge than in its middle
# A frame that is much weaker than its shot's strongest counts for little. So over an empty road,
# the crop waits where the next car will be.
_FULL_STRENGTH, _FADING = 0.7, 4
_LEAST_PEAK = 0.4
_MATCH = 3.0  # a target's worth, where all of a frame's attention is worth 1
_AIM = 0.05  # how much less it is worth at the crop's edge, besides
_FACE = 0.12  # a face's worth in the crop's middle, besides the attention on it
_HALVED = 0.2  # the cost of an edge through one
_SPEAKER = 0.5  # what the one who speaks is worth on top
# Room that is left on each side of a head, as a share of it. A close-up may lose some hair instead.
_HEAD_SIZES, _HEAD_ROOM = (0.35, 0.6), (0.05, -0.15)  # the sizes are shares of the crop
_SMALL_FACE = 0.06  # of the frame: a face under this is one of a crowd, and counts for less
_NOTICED = 0.5  # a face with less attention than this, where the peak is 1, counts for less too
_MIDDLE = 0.002  # the pull toward the middle, which decides when nothing else does


class Evidence(NamedTuple):
    attention: tuple[np.ndarray, np.ndarray]  # its share in each column, and in each row
    strength: float
    faces: np.ndarray  # (face, start or end, axis), as fractions of the frame
    sizes: np.ndarray  # of each face, in 0..1, where 1 is large enough to matter
    noticed: np.ndarray  # likewise, by the attention on it
    speech: np.ndarray  # its share of the speaking
    matches: np.ndarray  # as the faces
    scores: np.ndarray  # of the matches

    @classmethod
    def of(cls, result: Result, speech: np.ndarray, lead: np.ndarray) -> Self:
        mass = result.saliency**_SHARPEN
        mass /= max(mass.sum(), 1e-9)
        matches = [focus for focus in result.foci if focus.target]
        faces = _corners(result.faces, result)
        sizes = np.minimum(np.ptp(faces[..., 0], axis=1) / _SMALL_FACE, 1)
        return cls(
            (_moved(mass.sum(axis=0), lead[ACROSS]), _moved(mass.sum(axis=1), lead[DOWN])),
            result.strength,
            faces,
            sizes**2,
            np.minimum(_peaks(result.saliency, faces) / _NOTICED, 1) ** 2,
            speech,
            _corners(tuple(focus.box for focus in matches), result),
            np.array([focus.score for focus in matches]),
        )

    def worth(self, window: Window, peak: float, *, searching: bool) -> np.ndarray:
        """What a second of this frame is worth at each of the window's places.

        `peak` is the strength of the shot's strongest frame. While `searching`, a target has been
        seen in the shot, and the rest counts for little.
        """
        shares, middles = self.attention[window.axis], _middles(window)
        weight = min(self.strength / (_FULL_STRENGTH * max(peak, _LEAST_PEAK)), 1) ** _FADING
        worth = weight * (_keeps(window, len(shares)) @ shares)
        if len(self.faces):
            shown = self._faces_shown(window)
            out = (self.faces.mean(axis=1)[:, window.axis] - middles) / (window.length / 2)
            halved = np.minimum(4 * np.minimum(shown, 1 - shown), 1)
            framed = _FACE * shown * np.maximum(1 - out**2, 0) - _HALVED * halved
            worth = worth + framed @ self.sizes / max(self.sizes.sum(), 1)
            worth += _SPEAKER * shown**2 @ (self.sizes * self.noticed * self.speech)
        if searching:
            worth = worth / 10
        if len(self.matches):
            offsets = self.matches.mean(axis=1)[:, window.axis] - middles
            held = (_shown(self.matches, window) ** 2 + _profile(offsets, window)) / 2
            held *= 1 - _AIM * np.minimum(np.abs(offsets) / (window.length / 2), 1) ** 2
            worth = worth + _MATCH * held @ (self.scores**2 / np.sum(self.scores**2))
        return worth - _MIDDLE * np.abs(middles[:, 0] - middles.mean())

    def frames_a_face(self, window: Window) -> np.ndarray:
        """Whether each of the window's places holds one whole."""
        return (self._faces_shown(window) > 0.99).any(axis=1)

    def _faces_shown(self, window: Window) -> np.ndarray:
        outward = self.faces - self.faces[:, ::-1]
        room = np.interp(np.abs(outward) / window.length, _HEAD_SIZES, _HEAD_ROOM)
        return _shown(self.faces + room * outward, window)


def _moved(shares: np.ndarray, way: float) -> np.ndarray:
    """What would leave the frame stays at its edge."""
    if not way:
        return shares
    edges, sums = np.arange(len(shares) + 1), np.cumulative_sum(shares, include_initial=True)
    before = np.interp(edges[1:-1] - way * len(shares), edges, sums)
    return np.diff(before, prepend=0, append=sums[-1])


def _corners(boxes: tuple[Box, ...], result: Result) -> np.ndarray:
    return np.array(boxes, float).reshape(-1, 2, 2).cumsum(axis=1) / result.size_wh


def _peaks(values: np.ndarray, things: np.ndarray) -> np.ndarray:
    """A map's highest value on each thing."""
    cells = (things * values.shape[::-1]).astype(int)
    return np.array([values[t : b + 1, x : r + 1].max(initial=0) for (x, t), (r, b) in cells])


def _shown(things: np.ndarray, window: Window) -> np.ndarray:
    """(place, thing): how much of it is in the crop, as a share of the most that any crop holds."""
    starts, ends = things[..., window.axis].T
    middles, half = _middles(window), window.length / 2
    shown = np.minimum(ends, middles + half) - np.maximum(starts, middles - half)
    return np.maximum(shown, 0) / np.maximum(shown.max(axis=0), 1e-9)


def _profile(offsets: np.ndarray, window: Window) -> np.ndarray:
    """What a thing is worth at this distance from the crop's middle."""
    out = np.abs(offsets) / (window.length / 2)
    return np.clip((1 - out) / _SOFT_EDGE + 0.5, 0, 1) * (1 - _COMPOSURE * out**4)


@lru_cache(maxsize=16)
def _middles(window: Window) -> np.ndarray:
    return window.middles()[:, None]


@lru_cache(maxsize=16)
def _keeps(window: Window, cells: int) -> np.ndarray:
    """(place, cell): the worth of attention on each cell of a map."""
    fine = _profile(centers(4 * CELLS) + 0.5 - _middles(window), window)
    return resampled(fine, (len(fine), cells))
