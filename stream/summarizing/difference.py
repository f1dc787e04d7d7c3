"""What has changed between two frames, apart from the light."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from foveate.kernels.motion.moments import local_moments
from foveate.models.frame import Frame
from foveate.models.geometry.sizes import working_size

_DETAIL = 6.0**2  # the least variance, in gray levels, that is a thing and not a shade
_NOISE = 4.0  # times the variance that the calmest quarter of the picture leaves unexplained
_MOST_NOISE = 15.0**2  # more than this is a camera on the move
_UNLIKE = 0.65  # a correlation under this is more than the shift of a pixel
_UNMOVED = 0.93
_SAME_SCENE = 0.6
_SURROUND = 9, 9
_SPARSE = 6  # pixels between those that measure the light
_RELIT = 1.03  # a ratio of brightness
_LEAST_RELIT = 12  # windows: new light bends colors, and changes a few by itself
_BURNT = 250  # a level that may have been clipped, and so no longer follows the light


class Difference(NamedTuple):
    changed: np.ndarray  # bool, for each window of `local_moments`
    gained: np.ndarray  # likewise: whether it holds more detail than it did
    kept: float  # the share of the detailed windows that are just as they were

    @classmethod
    def between(cls, then: np.ndarray, now: np.ndarray) -> Self:
        """Both are from `glance`."""
        gain = _gain(then, now)
        relit = max(gain, 1 / gain) > _RELIT
        pictures = _exposed_alike(then, now, gain) if relit else (then, now)
        before, after, likeness = local_moments(*map(_detail, pictures))
        detail = np.maximum(before, after)
        unexplained = detail * (1 - np.maximum(likeness, 0) ** 2)
        quarter = unexplained.size // 4
        noise = min(_NOISE * np.partition(unexplained, quarter, None)[quarter], _MOST_NOISE)
        changed = (likeness < _UNLIKE) & (unexplained > _DETAIL + noise)
        if relit and np.count_nonzero(changed) < _LEAST_RELIT:
            changed[:] = False
        detailed = likeness[detail > _DETAIL + noise]
        kept = np.count_nonzero(detailed > _UNMOVED) / max(len(detailed), 1)
        return cls(changed, after > before, kept)


def same_scene(before: Frame, after: Frame) -> bool:
    """Whether only the light has changed, or time has passed. A logo or black bars don't count."""
    if before.size_wh != after.size_wh:
        return False
    first, second, likeness = local_moments(_detail(glance(before)), _detail(glance(after)))
    detail = np.minimum(first, second)
    return bool(np.median(likeness[detail >= np.median(detail)]) > _SAME_SCENE)


def glance(frame: Frame) -> np.ndarray:
    """The small picture that the model has already asked for."""
    return frame.resized(working_size(frame.size_wh))


def _detail(picture: np.ndarray) -> np.ndarray:
    """Without its gradients, which a soft shadow would change."""
    return cv2.addWeighted(picture, 1, cv2.blur(picture, _SURROUND), -1, 128)


def _gain(then: np.ndarray, now: np.ndarray) -> float:
    """How much brighter most of the picture has become, where it is not burnt out."""
    before, after = (picture[::_SPARSE, ::_SPARSE, 1] + 1.0 for picture in (then, now))
    gains = np.sort((after / before)[np.maximum(before, after) < _BURNT])
    return float(gains[len(gains) // 2]) if len(gains) else 1.0


def _exposed_alike(then: np.ndarray, now: np.ndarray, gain: float) -> tuple[np.ndarray, ...]:
    """The brighter one is dimmed to match, and the other loses what that one has burnt out."""
    ceiling = (_BURNT * min(gain, 1 / gain),) * 3
    return tuple(
        cv2.min(cv2.convertScaleAbs(picture, alpha=min(factor, 1)), ceiling)
        for picture, factor in ((then, gain), (now, 1 / gain))
    )
