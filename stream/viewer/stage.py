"""What the analysis and the tabs share. Each side only ever replaces a value, so neither waits."""

import threading
import time
from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.sources.source import Source

if TYPE_CHECKING:
    from foveate.models.attention import Attention

_STALLED = 2.0  # seconds without a frame, after which the page says so


class Shot(NamedTuple):
    number: int
    frame: Frame
    result: Result
    born: float  # when the frame reached this program, by `time.monotonic`
    rate: float | None  # frames analyzed a second, lately


class Stage:
    def __init__(self, attention: Attention | None, source: Source | None) -> None:
        self.attention = attention
        self.source = source
        self.shot: Shot | None = None
        self.layers = {"heat": True, "boxes": True, "trail": True}
        self.paused = False
        self.steered = threading.Event()  # set when a control has changed the attention
        self._posted: deque[float] = deque(maxlen=31)

    def post(self, frame: Frame, result: Result, born: float) -> None:
        """Offer the newest frame. While paused, the last one stays."""
        now, posted = time.monotonic(), self._posted
        if posted and now - posted[-1] > _STALLED:
            posted = self._posted = deque(maxlen=posted.maxlen)
        posted.append(now)
        if not (self.paused and self.shot):
            rate = (len(posted) - 1) / (now - posted[0]) if now > posted[0] else None
            self.shot = Shot(self.shot.number + 1 if self.shot else 0, frame, result, born, rate)

    @property
    def status(self) -> str:
        if self.paused:
            return "Paused"
        if self.shot and self.shot.result.time is None:
            return "Still picture"
        if not any(time.monotonic() - last < _STALLED for last in list(self._posted)[-1:]):
            return "Waiting for frames"
        return "Playing" if self.source and not self.source.live else "Live"
