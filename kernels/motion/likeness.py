"""Whether two pictures show one scene, however the light on it has changed."""

import cv2
import numpy as np

from foveate.kernels.compiled import compiled

_BLACK, _WHITE = 0.03, 0.96  # beyond these, a sensor shows nothing
_NOISE = 0.003  # local contrast below this is not raised to the level of the rest
_BLOCK, _REACH = 10, 3  # in samples at half size
_BRIGHTER = 1.2  # a ratio of two pictures' means that only a change of light explains


def structure(luma: np.ndarray) -> np.ndarray:
    """The contrast with the surround, over its local size: what stays when the light changes."""
    detail = luma - cv2.GaussianBlur(luma, (9, 9), 1.8)
    for axis in (0, 1):  # a rolling shutter's bands, either way
        detail -= cv2.reduce(detail, axis, cv2.REDUCE_AVG)
    return detail / np.sqrt(cv2.blur(detail * detail, (7, 7)) + _NOISE**2)


@compiled
def is_blank(luma: np.ndarray) -> bool:
    """Whether nearly all is black or white, as in the dark or in a flash."""
    shown = 0
    for value in luma.reshape(-1):
        shown += (value > _BLACK) & (value < _WHITE)
    return shown < 0.03 * luma.size


def structures(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """For each picture its structure, and 1 where a change of light can't have hidden that."""
    planes = np.ones((2, 2, *now.shape), np.float32)
    ratio = (cv2.mean(now)[0] + _BLACK) / (cv2.mean(then)[0] + _BLACK)
    for (detail, shown), luma, gain in zip(planes, (then, now), (1 / ratio, ratio), strict=True):
        if gain > _BRIGHTER:
            shown[:] = luma < _WHITE
        elif gain < 1 / _BRIGHTER:
            shown[:] = luma > _BLACK
        detail[:] = structure(luma) * shown
    return planes


def likeness(then: np.ndarray, now: np.ndarray, forward: np.ndarray) -> tuple[float, float]:
    """The correlation of two of `structures`, and the share of the frame that it rests on.

    `forward` is the homography from the samples of `then` to those of `now`.
    """
    (before, was_shown), (after, is_shown) = (moved(plane, forward) for plane in then), now
    before, after = (before * is_shown).ravel(), (after * was_shown).ravel()
    spread = np.sqrt((before @ before + 1) * (after @ after + 1))
    return float(before @ after / spread), float(np.vdot(was_shown, is_shown) / after.size)


def loose_likeness(then: np.ndarray, now: np.ndarray) -> float:
    """The mean correlation of two luma planes' coarse structure, where each block finds its own."""
    before, after = structure(cv2.pyrDown(then)), structure(cv2.pyrDown(now))
    around = np.pad(before, _REACH)
    side, (rows, columns) = min(_BLOCK, *after.shape), after.shape
    best = [
        cv2.matchTemplate(
            around[y : y + side + 2 * _REACH, x : x + side + 2 * _REACH],
            after[y : y + side, x : x + side],
            cv2.TM_CCORR_NORMED,
        ).max()
        for y in range(0, rows - side + 1, side // 2)
        for x in range(0, columns - side + 1, side // 2)
    ]
    return float(np.mean(best))


def color_shares(luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """How much of a picture has each color, wherever it is."""
    planes = [cv2.resize(luma, chroma.shape[:0:-1]), *chroma.clip(-0.39, 0.39)]
    ranges = [-0.01, 1.01, -0.4, 0.4, -0.4, 0.4]
    return cv2.calcHist(planes, [0, 1, 2], None, [8, 16, 16], ranges).ravel() / chroma[0].size


def moved(plane: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """A plane under a homography, with 0 for what has come into view."""
    return cv2.warpPerspective(plane, forward, plane.shape[::-1])
