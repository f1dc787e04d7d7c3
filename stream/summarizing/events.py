"""Joining sightings that follow each other into events."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.models.selection.ignore import IgnoreMask
from foveate.summarizing.composition import wholeness
from foveate.summarizing.habits import HABIT_GAP, SMALL
from foveate.summarizing.report import MOVED, Box, Event
from foveate.summarizing.sightings import PATIENCE, Changes, Sighting, matches

_RATE = 8  # looks a second
_GAP = PATIENCE + 1.5 / _RATE  # seconds of quiet that end an event
_SUDDEN = 2  # a change that is over in this many looks was a coming or a going, and not motion
_LEAST_LOOKS = 2  # a match or a novelty that is gone sooner was a slip
# A few last sightings under this share of the largest, such as of a shadow, don't delay the end.
_TRACE, _MOST_TRACES = 0.1, 4

type Keep = Callable[[Frame, Box], str]  # stores an event's picture, and gives its path


class _Kind(NamedTuple):
    cause: str
    target: str | None
    habitual: bool

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        cause = sighting.cause if sighting.cells is None else MOVED
        return cls(cause, sighting.target, sighting.since is not None)


class Events:
    """Things that happen at once, for one cause, are one event. None spans a cut."""

    def __init__(self, keep: Keep, ignore: IgnoreMask | None, *, still: bool = False) -> None:
        self.found: list[Event] = []
        self.moving: Box | None = None  # at the last look
        self._keep, self._ignore = keep, ignore
        self._least_looks = 1 if still else _LEAST_LOOKS
        self._changes: Changes | None = None
        self._open: dict[_Kind, _Run] = {}
        self._doubtful: list[tuple[_Kind, _Run]] = []  # over, but perhaps the start of a habit
        self._looked = -np.inf

    def see(self, frame: Frame, result: Result) -> bool:
        """Whether it was time to look."""
        if frame.time - self._looked < 0.95 / _RATE:
            return False
        self._looked, self._changes = frame.time, self._changes or Changes(frame, self._ignore)
        sightings = [
            *self._changes.moved(frame, result),
            *self._changes.unfamiliar(frame, result),
            *matches(result),
        ]
        self.moving = next((found.box for found in sightings if found.cells is not None), None)
        seen = {_Kind.of(found): found for found in sightings}
        for kind, run in list(self._open.items()):
            if kind not in seen:
                run.end = run.end or frame.time
                if frame.time - run.last > (HABIT_GAP if kind.habitual else _GAP):
                    self._close(kind, frame.time)
        while self._doubtful and frame.time - self._doubtful[0][1].last > HABIT_GAP:
            self._report(*self._doubtful.pop(0))
        for kind, sighting in seen.items():
            if kind not in self._open:
                self._open[kind] = _Run(frame, sighting)
            self._open[kind].add(frame, sighting)
        return True

    def end_shot(self, time: float) -> None:
        for kind in list(self._open):
            self._close(kind, time)
        while self._doubtful:
            self._report(*self._doubtful.pop(0))
        self._changes, self.moving, self._looked = None, None, -np.inf

    def _close(self, kind: _Kind, now: float) -> None:
        run = self._open.pop(kind)
        run.end = run.end or now
        if run.firsts is not None and np.isfinite(run.firsts).mean() < SMALL:
            self._doubtful.append((kind, run))
        else:
            self._report(kind, run)

    def _report(self, kind: _Kind, run: _Run) -> None:
        start, end, cause = run.start, run.end or run.last, kind.cause
        if run.firsts is not None:
            assert self._changes
            start = float(run.firsts.min(where=~self._changes.habits.cells, initial=np.inf))
            if start == np.inf:  # it goes on as a habit
                return
            cause = MOVED if run.looks > _SUDDEN else run.cause
            if cause == MOVED:  # a slow thing had been moving for a while before that showed
                start = max(start - run.pace, self._changes.began)
        elif run.looks < self._least_looks and not kind.habitual:
            return
        picture = self._keep(run.frame, run.box)
        self.found.append(Event(start, end, cause, kind.target, run.frame.time, run.box, picture))


class _Run:
    """An event that may go on."""

    def __init__(self, frame: Frame, sighting: Sighting) -> None:
        self.start = frame.time if sighting.since is None else sighting.since
        self.cause, self.looks, self._best = sighting.cause, 0, -1.0
        self.last = frame.time
        self.pace = 0.0  # seconds between its first two sightings
        self._largest, self._traces = 0.0, 0
        self.end: float | None = None  # the first look without it
        # When each cell first changed, since some may turn out to have a habit.
        self.firsts = None if sighting.cells is None else np.full(sighting.cells.shape, np.inf)

    def add(self, frame: Frame, sighting: Sighting) -> None:
        if self.looks == 1:
            self.pace = min(frame.time - self.last, PATIENCE)
        self.looks, self.last = self.looks + 1, frame.time
        self._largest = max(self._largest, sighting.size)
        self._traces = self._traces + 1 if sighting.size < _TRACE * self._largest else 0
        self.end = self.end or frame.time if 0 < self._traces <= _MOST_TRACES else None
        if self.firsts is not None:
            np.minimum(self.firsts, frame.time, out=self.firsts, where=sighting.cells)
        merit = sighting.size * wholeness(sighting.box, frame.size_wh)
        if merit > self._best:
            self._best, self.frame, self.box = merit, frame, sighting.box
