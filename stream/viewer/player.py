"""Playing a recording at its own speed, with pauses, steps and seeks.

The loop brings each frame once, in order, and is kept waiting while the page is elsewhere. A replay
stands in until it has caught up. So the outputs never see a seek.
"""

import math
import time
from collections.abc import Callable, Generator

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.threads import POLL
from foveate.viewer.moment import Moment, Reel
from foveate.viewer.replay import SAME, Replays
from foveate.viewer.stage import Stage
from foveate.viewer.timeline import Timeline

_CATCH_UP = 0.25  # seconds; a file that is later than this plays on from there, without racing
_NEAR = 1.0  # seconds ahead that are quicker to run through than to seek


class Player:
    """A sink of the loop. Every wait ends once `going` turns false."""

    _front: Moment  # the last that the loop has brought
    _taken: Moment | None = None  # the last that was shown, or passed on the way to the goal

    def __init__(self, stage: Stage, timeline: Timeline, going: Callable[[], bool]) -> None:
        self.replays: Replays | None = None
        self.skips = False  # whether a seek may leave the loop behind, as it has nothing to write
        self.patience = 0.0  # seconds for which the first frame waits for the first tab
        self.meanwhile: Callable[[], object] = lambda: None  # puts that wait to use
        self.reached_end = False
        self._stage, self._timeline, self._going = stage, timeline, going
        self._reel = Reel(stage.attention)
        self._replay: Generator[Moment] | None = None
        self._next: Moment | None = None
        self._goal: float | None = -math.inf  # frames are passed without a wait, up to this time
        self._origin: float | None = None  # when the file's time 0 is, on the clock
        self._began = time.monotonic()
        self._asked = self._began  # when the loop was last let go, to bring a frame
        self._took = 0.0  # seconds, to read and analyze the next frame
        self._finished = False  # whether the loop has brought its last

    def write(self, frame: Frame, result: Result) -> None:
        self._took = time.monotonic() - self._asked
        self._front = self._next = self._reel.add(frame, result)
        self._timeline.see(self._front)
        self._play()
        self._reel.expect()

    def close(self) -> None:
        """The page stays up."""

    def stay(self) -> None:
        """After the loop's last frame, go on serving the page's seeks."""
        self._finished = True
        self._play()

    def _play(self) -> None:
        """Returns when it is time for the loop's next frame."""
        stage = self._stage
        while self._going():
            stage.stirred.clear()
            stage.alive = time.monotonic()
            self._grant_wish()
            self._timeline.seeking = self._goal is not None
            if self._goal is None and self._rests():
                self._origin = None
                stage.stirred.wait(POLL)
            elif self._next:
                self._show(self._next)
            elif self._replay:
                self._read(self._replay)
            elif self._finished:
                self._end()
            else:
                self._asked = time.monotonic()
                return
        self._rejoin()

    def _rests(self) -> bool:
        stage = self._stage
        if not stage.visited and time.monotonic() < self._began + self.patience:
            self.meanwhile()
            return True
        return stage.held or self._timeline.ended

    def _grant_wish(self) -> None:
        timeline, shot = self._timeline, self._stage.shot
        if not (timeline.wishes and shot):
            return
        kind, amount = timeline.wishes[0]
        if kind == "step" and self._goal is not None:
            return
        timeline.wishes.popleft()
        if kind == "seek":
            self._seek(max(amount, timeline.start or 0.0))
        elif amount > 0:
            self._seek(shot.moment.time + 3 * SAME)
        elif shot.moment.before:
            self._seek(shot.moment.before[-1].time)

    def _seek(self, goal: float) -> None:
        self._goal, self._timeline.ended = goal, False
        if self._taken and SAME < goal - self._taken.time < _NEAR:
            return
        self._rejoin()
        ahead = goal - self._front.time
        if self.replays and (ahead < -SAME or (ahead > _NEAR and self.skips)):
            self._replay = self.replays.leading_to(goal, self._timeline.start or 0.0)
            self._next = self._taken = None

    def _rejoin(self) -> None:
        if self._replay:
            self._replay.close()
        self._replay, self._next, self._taken = None, self._front, None

    def _read(self, replay: Generator[Moment]) -> None:
        asked = time.monotonic()
        try:
            self._next = next(replay, None)
        except (OSError, ValueError) as error:  # it was moved or changed since it was opened
            self._stage.complain(f"The recording can't be read again: {error}")
            self._goal = -math.inf
            return self._rejoin()
        self._took = time.monotonic() - asked
        if self._next and abs(self._next.time - self._front.time) > SAME:
            return self._timeline.see(self._next)
        if not self._next and self.skips and self._taken and self._taken.time > self._front.time:
            return self._end()
        return self._rejoin()

    def _show(self, moment: Moment) -> None:
        now, goal = time.monotonic(), self._goal
        arrived = goal is None or moment.time >= goal - SAME
        if goal is not None or self._origin is None or now - self._origin - moment.time > _CATCH_UP:
            self._origin = now - moment.time
        if (early := self._origin + moment.time - now) > 1e-3:
            self._stage.stirred.wait(min(early, POLL))
            return
        if arrived or not self._replay:  # a replay's run-up is no answer yet
            if not self._stage.post(moment, now - self._took, sought=goal is not None):
                return
            if self.replays:
                self.replays.remember(moment)
        self._next, self._taken, self._goal = None, moment, None if arrived else goal

    def _end(self) -> None:
        last = self._taken or self._front
        if self._goal is not None:
            self._stage.post(last, time.monotonic(), sought=True)
        self._goal, self._timeline.end = None, last.time
        self._timeline.ended = self._stage.paused = self.reached_end = True
        self._stage.wake()
