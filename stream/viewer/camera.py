"""The browser's own camera, for WSL, containers and remote machines."""

import time
from collections.abc import Iterator

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.sources.live import Newest
from foveate.sources.source import Source


class BrowserCamera(Source):
    """The pictures that one tab sends. If that tab closes, it waits for another."""

    name = "browser camera"
    live = True
    started: float | None = None  # `time.monotonic()` at time 0

    def __init__(self) -> None:
        self._newest: Newest[tuple[float, bytes]] = Newest()

    def put(self, jpeg: bytes) -> None:
        self._newest.put((time.monotonic(), jpeg))

    def __iter__(self) -> Iterator[Frame]:
        for taken, (arrived, jpeg) in enumerate(self._newest):
            self.dropped = self._newest.dropped
            image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
            if image is None:
                self.damaged += 1
                continue
            self.started = self.started or arrived
            yield Frame(image, arrived - self.started, taken + self.dropped)

    def close(self) -> None:
        self._newest.close()
