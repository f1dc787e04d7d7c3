"""The live view: a web page that shows attention at work, and steers it."""

import logging
import threading
import time
from typing import TYPE_CHECKING

import numpy as np

from foveate.kernels.pixels.pictures import as_bgr
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.sources.live import LiveSource
from foveate.sources.source import Source
from foveate.threads import POLL
from foveate.viewer.camera import BrowserCamera
from foveate.viewer.link import HOST, PORT, Link
from foveate.viewer.server import Server
from foveate.viewer.stage import Stage

if TYPE_CHECKING:
    from foveate.models.attention import Attention

_BROWSER_START = 5.0  # seconds that a file waits for the tab that was opened for it
_CATCH_UP = 0.25  # seconds; a file that is later than this plays on from there, without racing


class Viewer:
    """Serves the page from now until `close`, and says where. Showing a frame never waits for it.

    The page steers `attention`, if one is given. With `source`, `write` plays a file at its own
    speed, and keeps a still picture up; `stop` ends any such wait. `port=0` takes a free port.
    `browser` says whether to open the page, which by default is done from a desktop's terminal.
    """

    def __init__(
        self,
        attention: Attention | None = None,
        *,
        source: Source | None = None,
        host: str = HOST,
        port: int = PORT,
        stop: threading.Event | None = None,
        browser: bool | None = None,
    ) -> None:
        link = Link(host, port)
        self.url = link.url
        self._stage = Stage(attention, source)
        self._server = Server(link, self._stage)
        self._stop = stop or threading.Event()
        self._closed = False
        self._origin: float | None = None  # when the file's time 0 is, on the clock
        self._returned: float | None = None  # when the loop last went on to its next frame
        link.announce()
        self._opening = link.open_in_browser(browser)

    def show(self, image: np.ndarray, result: Result) -> None:
        """Show a frame from your own loop. The caller may reuse `image` at once."""
        if not isinstance(result, Result):
            raise TypeError(f"show() takes a frame and its Result, not a {type(result).__name__}")
        self._post(Frame(as_bgr(image).copy(), result.time or 0.0, 0), result, time.monotonic())

    def write(self, frame: Frame, result: Result) -> None:
        """Show a frame of the source, as a sink of the loop."""
        source, now = self._stage.source, time.monotonic()
        if isinstance(source, LiveSource | BrowserCamera) and source.started is not None:
            self._post(frame, result, source.started + frame.time)
        elif source is None or source.live:
            self._post(frame, result, now)
        elif source.still:
            self._hold(frame, result)
        else:
            self._play(frame, result, took=now - (self._returned or now))
            self._returned = time.monotonic()

    def camera(self) -> Source:
        """The camera of the browser that opens the page, as a live source."""
        if not isinstance(self._stage.source, BrowserCamera):
            self._stage.source = BrowserCamera()
            self._server.wake()
        return self._stage.source

    def close(self) -> None:
        self._closed = True
        if isinstance(self._stage.source, BrowserCamera):
            self._stage.source.close()
        self._server.close()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _post(self, frame: Frame, result: Result, born: float) -> None:
        self._stage.post(frame, result, born)
        self._server.wake()

    def _wait(self, seconds: float = POLL) -> bool:
        """Sleep a little, and tell whether the run goes on."""
        return not (self._closed or self._stop.wait(min(seconds, POLL)))

    def _play(self, frame: Frame, result: Result, took: float) -> None:
        if self._origin is None and self._opening:
            deadline = time.monotonic() + _BROWSER_START
            while not self._server.tabs and time.monotonic() < deadline and self._wait():
                pass
        while self._stage.paused and self._wait():
            self._origin = None
        now = time.monotonic()
        if self._origin is None or now - (self._origin + frame.time) > _CATCH_UP:
            self._origin = now - frame.time
        while (early := self._origin + frame.time - time.monotonic()) > 0 and self._wait(early):
            pass
        self._post(frame, result, time.monotonic() - took)

    def _hold(self, frame: Frame, result: Result) -> None:
        """Keep a still on show, and look at it again whenever a control changes."""
        logging.getLogger("foveate").info("Press Ctrl-C to close the picture.")
        attention, steered = self._stage.attention, self._stage.steered
        self._post(frame, result, time.monotonic())
        while self._wait():
            if attention and steered.is_set() and not self._stage.paused:
                steered.clear()
                self._post(frame, attention.update(frame, still=True), time.monotonic())
