"""Who is speaking, as far as the pictures tell: the face whose lower half changes most."""

import math

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.models.geometry.sizes import working_size
from foveate.models.result import Result

_LAG = 0.06  # seconds between the frames that are compared, at least: about half a syllable
_QUIET = 0.3  # gray levels of change that are no sign of speech


class Speech:
    def __init__(self) -> None:
        self._then: np.ndarray | None = None
        self._change: np.ndarray | None = None
        self._time = -math.inf

    def shares(self, frame: Frame, result: Result) -> np.ndarray:
        """Each face's share of the speaking. With no change at all, none has any."""
        if len(result.faces) < 2:
            self._then = None
            return np.zeros(len(result.faces))
        now, time = frame.resized(working_size(frame.size_wh)), result.time or 0.0
        if self._then is None or result.cut or now.shape != self._then.shape:
            self._then, self._change, self._time = now, None, time
        elif time - self._time >= _LAG:
            self._then, self._change, self._time = now, cv2.absdiff(now, self._then), time
        if self._change is None:
            return np.zeros(len(result.faces))
        scale = np.tile(np.divide(now.shape[1::-1], result.size_wh), 2)
        heads = (
            self._change[int(y) : int(y + height) + 1, int(x) : int(x + width) + 1]
            for x, y, width, height in result.faces * scale
        )
        brows, mouths = np.square([_halves(head) for head in heads]).T
        # Heads that move as a whole, as players' do, say little about who speaks.
        return mouths / (mouths.sum() + brows.sum() + _QUIET**2)


def _halves(head: np.ndarray) -> tuple[float, float]:
    return head[: (len(head) + 1) // 2].mean(), head[len(head) // 2 :].mean()
