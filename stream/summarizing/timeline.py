"""Values over time, averaged into no more points than a page can show."""

import numpy as np

_MOST_POINTS = 800
_FINEST = 0.1  # seconds


class Timeline:
    def __init__(self, start: float, series: int) -> None:
        self._start, self._step = start, _FINEST
        self._sums, self._counts = np.zeros((_MOST_POINTS, series)), np.zeros(_MOST_POINTS)

    def add(self, time: float, values: list[float]) -> None:
        while (point := int((time - self._start) / self._step)) >= _MOST_POINTS:
            self._sums, self._counts = _halved(self._sums), _halved(self._counts)
            self._step *= 2
        self._sums[point] += values
        self._counts[point] += 1

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """Their times, and their values as (series, point)."""
        (filled,) = self._counts.nonzero()
        times = self._start + (filled + 0.5) * self._step
        return times, self._sums[filled].T / self._counts[filled]


def _halved(points: np.ndarray) -> np.ndarray:
    pairs = points[::2] + points[1::2]
    return np.concatenate([pairs, np.zeros_like(pairs)])
