"""The browser's own camera, for WSL, containers and remote machines."""

from collections.abc import Iterator

import cv2
import numpy as np

from foveate.sources.live import LiveSource, Newest
from foveate.sources.source import Frame


class BrowserCamera(LiveSource):
    """The pictures that one tab sends. If that tab closes, it waits for another."""

    def __init__(self) -> None:
        self._inbox: Newest[bytes] = Newest()
        super().__init__("browser camera")

    def put(self, jpeg: bytes) -> None:
        self._inbox.put(jpeg)

    def close(self) -> None:
        self._inbox.close()
        super().close()

    def _connect(self) -> None:
        """Nothing to do: the browser connects to us."""

    def _receive(self) -> Iterator[Frame | None]:
        for jpeg in self._inbox:
            image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
            if image is None:
                self.damaged += 1
            else:
                yield Frame(image, 0.0, 0)
