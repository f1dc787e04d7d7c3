"""What the analysis and the tabs share: the frame on show, and how the run stands."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from foveate.models.result import Box
from foveate.sources.source import Source
from foveate.viewer.compiling import is_compiling
from foveate.viewer.moment import Moment, Steering
from foveate.viewer.timeline import Timeline

if TYPE_CHECKING:
    from foveate.models.attention import Attention
    from foveate.reframing.follower import Reframer

ASPECTS = ("9:16", "4:5", "1:1", "16:9")
RUNNING = ("Live", "Playing")

_STALLED = 2.0  # seconds without a frame, after which the page says so
_LINGERING = 0.25  # seconds on show, after which a frame is worth analyzing again
_JUMP = 1.0  # seconds between two frames, past which the crop starts afresh


class Shot(NamedTuple):
    number: int
    moment: Moment
    born: float | None  # when the frame reached this program. None unless it came in its turn.
    rate: float | None  # frames analyzed a second, lately
    crop: Box | None


class Stage:
    def __init__(self, attention: Attention | None, source: Source | None) -> None:
        self.attention = attention
        self.source = source
        recorded = source and not (source.live or source.still)
        self.timeline = Timeline(source) if source and recorded else None
        self.shot: Shot | None = None
        self.layers = {"heat": True, "boxes": True, "trail": True}
        self.aspect: str | None = None  # of the crop
        self.paused = False
        self.lessons = 0  # that are being learned
        self.visited = False  # whether a tab has ever come
        self.alive = -_STALLED  # when the loop last gave a sign of life
        self.stirred = threading.Event()  # set when the page has asked for something
        self.quit: Callable[[], None] = lambda: None
        self.wake: Callable[[], None] = lambda: None  # tells the tabs of a change
        self.complain: Callable[[str], None] = lambda text: None  # tells them of a fault
        self._posted: deque[float] = deque(maxlen=31)
        self._reframer: Reframer | None = None
        self._lock = threading.Lock()  # held only to replace the shot

    @property
    def held(self) -> bool:
        return self.paused or self.lessons > 0

    def post(self, moment: Moment, born: float, *, sought: bool = False) -> bool:
        """Offer the newest frame. While one is held, it is taken only if the page `sought` it."""
        now, posted = time.monotonic(), self._posted
        with self._lock:
            self.alive = now
            if self.held and self.shot and not sought:
                return False
            if sought or (posted and now - posted[-1] > _STALLED):
                posted.clear()
            posted.append(now)
            rate = (len(posted) - 1) / (now - posted[0]) if now > posted[0] else None
            self._put(moment, None if sought else born, rate)
        self.wake()
        return True

    def pause(self, paused: bool) -> None:
        with self._lock:
            self.paused = paused
            self._posted.clear()

    def begin_lesson(self, moment: Moment) -> None:
        """Go back to the frame that was pointed at, and hold it."""
        with self._lock:
            self.lessons += 1
            self._posted.clear()
            if self.shot and self.shot.moment.frame is not moment.frame:
                self._put(moment)

    def end_lesson(self) -> None:
        self.lessons -= 1
        self.stirred.set()

    def reframe(self, aspect: str | None) -> None:
        if aspect is not None and aspect not in ASPECTS:
            raise ValueError(f"the crop's aspect is one of {', '.join(ASPECTS)}, not {aspect!r}")
        with self._lock:
            self.aspect = aspect
            if self.shot:
                self._put(self.shot.moment)

    @property
    def stale(self) -> bool:
        """Whether the frame on show is there to stay, and answers to settings that have changed."""
        shot = self.shot
        if not shot or shot.moment.steering == Steering.of(self.attention):
            return False
        last = max(self._posted.copy(), default=-_LINGERING)
        still = shot.moment.result.time is None
        return self.held or still or time.monotonic() - last > _LINGERING

    def refresh(self) -> None:
        if (shot := self.shot) and self.attention and self.stale:
            moment = shot.moment.again(self.attention)
            with self._lock:
                if self.shot and self.shot.moment is shot.moment:
                    self._put(moment)
            self.wake()

    @property
    def status(self) -> str:
        timeline, stalled = self.timeline, time.monotonic() - self.alive > _STALLED
        still = self.shot and self.shot.moment.result.time is None
        if is_compiling() and (self.lessons or self.stale or (stalled and not still)):
            return "Compiling"
        if self.lessons:
            return "Learning"
        if still:
            return "Still picture"
        if timeline and timeline.ended:
            return "Ended"
        if self.shot and timeline and timeline.seeking:
            return "Seeking"
        if self.paused:
            return "Paused"
        if stalled:
            lost = self.shot and self.source and self.source.live
            return "No signal" if lost else "Waiting for frames"
        return "Playing" if timeline else "Live"

    def _put(self, moment: Moment, born: float | None = None, rate: float | None = None) -> None:
        number = self.shot.number + 1 if self.shot else 0
        self.shot = Shot(number, moment, born, rate, self._crop(moment))

    def _crop(self, moment: Moment) -> Box | None:
        # The thesis model sees no cuts or motion, which reframing goes by.
        if not self.aspect or (moment.steering and moment.steering.model == "thesis"):
            self._reframer = None
            return None
        follows = self.shot and 0 < moment.time - self.shot.moment.time < _JUMP
        if not (self._reframer and follows):
            from foveate.reframing.follower import Reframer

            self._reframer = Reframer(self.aspect)
        return self._reframer.update(moment.frame, moment.result)
