"""The live view: a web page that shows attention at work, and steers it."""

import logging
import math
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
from foveate.viewer.moment import Reel
from foveate.viewer.player import Player
from foveate.viewer.replay import Reopen, Replays
from foveate.viewer.server import Server
from foveate.viewer.stage import Stage

if TYPE_CHECKING:
    from foveate.models.attention import Attention

_BROWSER_START = 5.0  # seconds that a file waits for the tab that was opened for it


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
        self._reel = Reel(attention)
        self._stage.quit = self._stop.set
        timeline = self._stage.timeline
        self._player = timeline and Player(self._stage, timeline, self._going)
        link.announce()
        self._opening = link.open_in_browser(browser)
        if self._player and self._opening:
            self._player.patience = _BROWSER_START

    def show(self, image: np.ndarray, result: Result) -> None:
        """Show a frame from your own loop. The caller may reuse `image` at once."""
        if not isinstance(result, Result):
            raise TypeError(f"show() takes a frame and its Result, not a {type(result).__name__}")
        frame = Frame(as_bgr(image).copy(), result.time or 0.0, size_wh=result.size_wh)
        self._post(frame, result, time.monotonic())

    def write(self, frame: Frame, result: Result) -> None:
        """Show a frame of the source, as a sink of the loop."""
        source = self._stage.source
        if self._player:
            self._player.write(frame, result)
        elif isinstance(source, LiveSource | BrowserCamera) and source.started is not None:
            self._post(frame, result, source.started + frame.time)
        else:
            self._post(frame, result, time.monotonic())
            if source and source.still:
                self.stay()

    def stay(self, outcome: str = "") -> None:
        """Keep the last frame up, and answering to the controls, until the user quits."""
        logging.getLogger("foveate").info("The viewer stays up. Press Ctrl-C to quit.")
        if self._player and self._stage.timeline and self._stage.timeline.start is not None:
            self._stage.timeline.outcome = outcome
            self._player.stay()
        while self._going():
            self._stop.wait(POLL)

    def explore(self, reopen: Reopen | None, *, skips: bool) -> Player:
        """A sink for a recording, which waits for a tab, and leaves the page up when it is closed.

        The page can seek if there is a way to `reopen` the source. With `skips`, a seek may pass
        over frames that the loop then never gets.
        """
        stage, player = self._stage, self._player
        assert player and stage.timeline and stage.attention and self._server.controls
        player.skips, player.patience = skips, math.inf
        player.meanwhile = self._server.controls.load_ahead
        player.replays = reopen and Replays(reopen, stage.attention)
        stage.timeline.seekable = reopen is not None
        if not self._opening:
            logging.getLogger("foveate").info("It starts to play when the page is opened.")
        return player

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
        self._stage.post(self._reel.add(frame, result), born)

    def _going(self) -> bool:
        return not (self._closed or self._stop.is_set())
