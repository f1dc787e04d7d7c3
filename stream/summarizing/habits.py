"""Small places that never rest, such as a burnt-in clock or a flag.

They are told apart from the rest of the frame, or they would join all its events into one.
"""

import cv2
import numpy as np

HABIT_GAP = 12.0  # seconds of rest that break a habit
_FORMING = 8.0  # seconds that it takes to form one
_LEAST_SECONDS = 5  # of those, in which the place must have changed
SMALL = 0.04  # of the frame
_AROUND = np.ones((3, 3), np.uint8)
_CLOCK_FACE = np.ones((3, 11), np.uint8)  # the slower digits lie beside those of the seconds


class Habits:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.cells = np.zeros(shape, bool)
        self.since = 0.0  # when the oldest habit began
        self._formed = np.zeros(shape, bool)
        self._began, self._last = np.zeros(shape), np.full(shape, -np.inf)
        self._seconds = np.zeros(shape, int)

    def note(self, changed: np.ndarray, time: float) -> None:
        rested = time - self._last > HABIT_GAP
        self._began[rested], self._seconds[rested], self._formed[rested] = time, 0, False
        stirred = cv2.dilate(changed.view(np.uint8), _AROUND) > 0
        self._seconds += _in_small_patches(stirred) & (self._last < int(time))
        self._last[stirred] = time
        ripe = (self._last - self._began >= _FORMING) & (self._seconds >= _LEAST_SECONDS)
        if (ripe & ~self._formed).any():
            self._formed |= ripe & _in_small_patches(~rested)
        self.cells = cv2.dilate(self._formed.view(np.uint8), _CLOCK_FACE) > 0
        self.since = float(self._began.min(where=self._formed, initial=time))


def _in_small_patches(cells: np.ndarray) -> np.ndarray:
    _, patches, stats, _ = cv2.connectedComponentsWithStats(cells.view(np.uint8))
    return cells & (np.take(stats[:, cv2.CC_STAT_AREA], patches.astype(int)) < SMALL * cells.size)
