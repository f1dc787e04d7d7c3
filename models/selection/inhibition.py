"""Inhibition of return: what the focus has just left counts for less, wherever it moves."""

import math
from collections.abc import Iterable

from foveate.models.geometry.region import Region
from foveate.models.selection.tracking import Track

_LATENESS = 6  # it fades late, so that a weak thing gets its turn before a strong one gets a second


class Inhibition:
    """The inhibition at one moment. It lasts `seconds`, and takes at most the share `depth`."""

    def __init__(self, tracks: Iterable[Track], time: float, seconds: float, depth: float) -> None:
        self._left = [track for track in tracks if time - track.released < seconds]
        self._time, self._seconds = time, seconds
        self.floor = 1 - depth if seconds else 1.0  # what is left of a thing that was just seen

    def gain(self, region: Region, track: Track | None) -> float:
        """`floor` for a region that the focus has just left, rising to 1 as its inhibition fades.

        It covers the whole box of the thing that was left, so its other peaks share it.
        """
        released = track.released if track else -math.inf
        for other in self._left:
            if other.released > released and other.region.holds(region.x, region.y):
                released = other.released
        if (age := self._time - released) >= self._seconds:
            return 1.0
        return self.floor + (1 - self.floor) * (age / self._seconds) ** _LATENESS
