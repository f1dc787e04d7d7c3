"""What is known of a recording's course, and where the page wants to go in it."""

import math
from collections import deque
from typing import Any, Literal

from foveate.sources.demo import CAPTIONS, PERIOD, DemoSource
from foveate.sources.source import Source
from foveate.viewer.moment import Moment


class Timeline:
    def __init__(self, source: Source) -> None:
        self.start: float | None = None  # the first frame's time
        self.end: float | None = None  # the last one's: an estimate, until that has been seen
        self.seekable = False
        self.seeking = False
        self.ended = False  # whether the last frame is on show, with nothing left to write
        self.outcome = ""  # what to say then
        # Few, so that a key which is held down does not run on after its release.
        self.wishes: deque[tuple[Literal["seek", "step"], float]] = deque(maxlen=3)
        self._source = source
        self._cuts: tuple[float, ...] = ()

    def see(self, moment: Moment) -> None:
        source, time = self._source, round(moment.time, 4)
        if self.start is None:
            self.start, self.end = moment.time, source.ends
            if source.ends is None and source.length and source.rate:
                self.end = moment.time + (source.length - 1) / source.rate
        if moment.result.cut and time not in self._cuts:
            self._cuts = tuple(sorted((*self._cuts, time)))

    def seek(self, time: float) -> None:
        if not self.seekable:
            raise ValueError("this source can be read only once, from start to end")
        if not math.isfinite(time):
            raise ValueError(f"{time} is not a time")
        self.wishes.clear()
        self.wishes.append(("seek", time))

    def step(self, by: int) -> None:
        if by > 0 or self.seekable:
            self.wishes.append(("step", by))

    def state(self) -> dict[str, Any]:
        demo = isinstance(self._source, DemoSource)
        return {
            "start": self.start or 0.0,
            "end": self.end,
            "cuts": self._cuts,
            "seekable": self.seekable,
            "ended": self.ended,
            "outcome": self.outcome,
            "period": PERIOD if demo else None,
            "captions": CAPTIONS if demo else (),
        }
