"""Going over a recording again, apart from the pass that writes the outputs."""

import dataclasses
from collections import OrderedDict
from collections.abc import Callable, Generator
from typing import Any

from foveate.models.attention import Attention
from foveate.sources.source import Source
from foveate.viewer.moment import Moment, Reel, Steering, options_apart

type Reopen = Callable[[float], Source]  # opens the recording from a time on

SAME = 1e-4  # seconds by which two readings of one frame's time may differ
_WARM_UP = 0.5  # seconds that are analyzed before the wanted frame, for motion to show
_REMEMBERED = 18_000  # frames: ten minutes, in some 30 MB


class Replays:
    """The foci depend on all that came before, so those that were seen are kept and shown again.

    The maps are too large to keep, and need only a short run-up.
    """

    def __init__(self, reopen: Reopen, attention: Attention) -> None:
        self._reopen, self._attention = reopen, attention
        self._seen: OrderedDict[int, dict[str, Any]] = OrderedDict()
        self._seen_under = self._tuning()

    def remember(self, moment: Moment) -> None:
        seen, result = self._still_true(), moment.result
        if moment.steering == Steering.of(self._attention):
            answer = {"foci": result.foci, "trail": result.trail, "found": result.found}
            seen[round(moment.time / SAME)] = answer
            if len(seen) > _REMEMBERED:
                seen.popitem(last=False)

    def leading_to(self, goal: float, start: float) -> Generator[Moment]:
        """Every moment from a little before `goal` on. The recording begins at `start`."""
        run_up = _WARM_UP
        # Frames may be far apart, and a file may end before the time that it states.
        while goal - run_up > start:
            try:
                source = self._reopen(goal - run_up)
            except ValueError:
                run_up *= 4
                continue
            moments = self._moments(source)
            if (first := next(moments, None)) and first.time < goal - SAME:
                yield first
                yield from moments
                return
            moments.close()
            run_up *= 4
        yield from self._moments(self._reopen(start))

    def _moments(self, source: Source) -> Generator[Moment]:
        tuning, other = self._tuning(), Attention(**options_apart(self._attention))
        reel = Reel(self._attention)
        with source:
            for frame in source:
                reel.expect()
                if tuning != (tuning := self._tuning()):
                    other.configure(**options_apart(self._attention))
                result = other.update(frame)
                if seen := self._still_true().get(round(frame.time / SAME)):
                    result = dataclasses.replace(result, **seen)
                yield reel.add(frame, result)

    def _tuning(self) -> tuple:
        attention = self._attention
        return Steering.of(attention), attention.dwell, attention.inhibition, attention.explore

    def _still_true(self) -> OrderedDict[int, dict[str, Any]]:
        if self._seen_under != (tuning := self._tuning()):
            self._seen, self._seen_under = OrderedDict(), tuning
        return self._seen
