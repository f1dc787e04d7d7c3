"""Lead room: while the camera pans, people look ahead of what stands out."""

import math

import numpy as np

from foveate.models.result import Result

_AHEAD = 0.5  # seconds of the pan, as in recorded gaze
_MOST = 0.08  # of the frame, so that the subject stays well inside the crop
_MEMORY = 0.4  # seconds over which the pan's speed is averaged, which leaves a shake out


class Lead:
    def __init__(self) -> None:
        self._time = 0.0
        self._across = self._down = 0.0  # the camera's recent way, in pixels

    def see(self, result: Result) -> None:
        """Takes every frame's result."""
        time, (across, down) = result.time or 0.0, result.shift
        kept = 0.0 if result.cut else math.exp(-abs(time - self._time) / _MEMORY)
        self._across, self._down = kept * self._across - across, kept * self._down - down
        self._time = time

    def room(self, result: Result) -> np.ndarray:
        """Along x and y, as fractions of the frame."""
        speed = np.divide((self._across, self._down), result.size_wh) / _MEMORY
        return np.clip(_AHEAD * speed, -_MOST, _MOST)
