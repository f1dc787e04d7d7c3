"""An analyzed frame, with all that it takes to analyze it again under other settings."""

import copy
import dataclasses
from collections import deque
from typing import Any, NamedTuple

from foveate.models.attention import Attention
from foveate.models.frame import Frame
from foveate.models.memory.memory import LiveMemory
from foveate.models.result import Result
from foveate.models.settings import Familiar, Sought

_RUN_UP = 6  # frames that are kept: at 30 a second, enough for motion to show
_RUN_UP_SECONDS = 0.5


class Steering(NamedTuple):
    """The controls that change one frame's answer. The others only order the visits."""

    model: str
    target: tuple[Sought, ...]
    memory: Familiar | None
    weight: float

    @classmethod
    def of(cls, attention: Attention | None) -> Steering | None:
        return cls._make(getattr(attention, name) for name in cls._fields) if attention else None


class Moment(NamedTuple):
    frame: Frame
    result: Result
    before: tuple[Frame, ...]  # the frames that led up to it
    steering: Steering | None  # under which it was analyzed

    @property
    def time(self) -> float:
        return self.frame.time

    def again(self, attention: Attention) -> Moment:
        """What wins this frame under the present settings. `attention`'s stream is untouched."""
        other = Attention(**options_apart(attention))
        other.configure(dwell=0, inhibition=0)
        for frame in self.before:
            if 0 < self.time - frame.time < _RUN_UP_SECONDS:
                other.update(frame)
        result = other.update(self.frame, still=self.result.time is None)
        result = dataclasses.replace(result, trail=result.trail[-1:], cut=self.result.cut)
        return self._replace(result=result, steering=Steering.of(attention))


class Reel:
    """Makes the moments of one stream."""

    def __init__(self, attention: Attention | None) -> None:
        self._attention = attention
        self._before: deque[Frame] = deque(maxlen=_RUN_UP)
        self.expect()

    def expect(self) -> None:
        """Note the settings before the next frame is analyzed, since they may change after."""
        self._steering = Steering.of(self._attention)

    def add(self, frame: Frame, result: Result) -> Moment:
        if result.time is None:
            self._before.clear()
        moment = Moment(frame, result, tuple(self._before), self._steering)
        self._before.append(frame)
        self.expect()
        return moment


def options_apart(attention: Attention) -> dict[str, Any]:
    """Options for a second `Attention`, which must teach the first one's live memory nothing."""
    options = attention.settings
    if isinstance(options["memory"], LiveMemory):
        options["memory"] = copy.deepcopy(options["memory"])
    return options
