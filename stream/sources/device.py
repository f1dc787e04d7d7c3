"""Cameras, through OpenCV."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from foveate.models.frame import Frame
from foveate.sources.live import LiveSource

log = logging.getLogger("foveate")

DEVICES = Path("/dev")
WARM_UP = 3.0  # seconds that a camera may take over its first frame
PROMPT = 20.0  # seconds that a person gets to answer macOS, which asks on the first use
REOPEN = 1.0  # seconds between tries meanwhile
REREAD = 0.02  # seconds after a failed read, which returns at once and would otherwise spin

BROWSER = "in WSL, a container or over SSH, use `foveate run browser`"
BUSY = "close other programs that use it"
PERMISSION = {
    "darwin": "allow your terminal in System Settings > Privacy & Security > Camera",
    "win32": "allow desktop apps in Settings > Privacy & security > Camera",
}


class _NotOpened(OSError):
    """OpenCV does not say whether the camera is missing, busy or forbidden."""


class CameraSource(LiveSource[cv2.VideoCapture]):
    """A camera by its index or device path. `size` is (width, height); both settings are wishes."""

    def __init__(
        self,
        device: int | str | os.PathLike[str],
        *,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
    ) -> None:
        if isinstance(device, int) and not 0 <= device < 100:  # OpenCV reads 100s as a back end
            raise ValueError(f"there is no camera {device}: cameras count from 0")
        self._device = device if isinstance(device, int) else os.fspath(device)
        self._size, self._fps = size, fps
        self.name = f"camera {self._device}"
        super().__init__(self.name, self._first_connection())

    def _first_connection(self) -> cv2.VideoCapture:
        """macOS asks permission on this thread only, and fails each open until it has an answer."""
        deadline, told = time.monotonic() + (PROMPT if sys.platform == "darwin" else 0), False
        while True:
            try:
                return self._connect()
            except _NotOpened:
                if time.monotonic() >= deadline:
                    raise
            if not told:
                log.info("Waiting for %s: if macOS asks for permission, allow it", self.name)
                told = True
            time.sleep(REOPEN)

    def _connect(self) -> cv2.VideoCapture:
        linux = sys.platform == "linux"
        if linux:
            self._check_node()
        capture = cv2.VideoCapture(self._device, cv2.CAP_V4L2 if linux else cv2.CAP_ANY)
        try:
            if not capture.isOpened():
                raise _NotOpened(f"{self.name} can't be opened: {_advice()}")
            self._configure(capture)
        except BaseException:
            capture.release()
            raise
        return capture

    def _check_node(self) -> None:
        """Linux can tell a missing camera from a forbidden one, though OpenCV does not."""
        index = isinstance(self._device, int)
        node = DEVICES / f"video{self._device}" if index else Path(str(self._device))
        if not node.exists():
            others = ", ".join(sorted(map(str, DEVICES.glob("video[0-9]*"))))
            advice = f"try one of {others}" if others else f"plug one in, or, {BROWSER}"
            raise FileNotFoundError(f"{self.name} was not found: {advice}")
        if not os.access(node, os.R_OK | os.W_OK):
            raise PermissionError(
                f"no permission to use {self.name}: "
                "run `sudo usermod -aG video $USER`, then log in again"
            )

    def _configure(self, capture: cv2.VideoCapture) -> None:
        """Ask for the size and rate, and prove by a first frame that the camera is ours."""
        if self._size or self._fps:
            # USB 2 can't carry raw 720p at 30 fps. A camera without MJPEG keeps its own format.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        if self._size:
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        if self._fps:
            capture.set(cv2.CAP_PROP_FPS, self._fps)

        deadline = time.monotonic() + WARM_UP
        while not (frames := _read(capture)):
            if time.monotonic() > deadline:
                raise OSError(f"{self.name} gives no frames: {_advice()}")
        claimed = capture.get(cv2.CAP_PROP_FPS)
        self.rate = claimed if 0 < claimed <= 1000 else None  # drivers also say 0, -1 and NaN
        if self._size and frames[0].size_wh != tuple(self._size):
            log.warning("%s gives %dx%d, not %dx%d", self.name, *frames[0].size_wh, *self._size)
        if self._fps and self.rate and abs(self.rate - self._fps) > 0.5:
            log.warning("%s offers %g fps, not %g", self.name, self.rate, self._fps)

    def _receive(self, connection: cv2.VideoCapture) -> Iterator[list[Frame] | None]:
        try:
            while True:  # an unplugged camera only fails its reads, which becomes a stall
                yield _read(connection)
        finally:
            connection.release()


def _read(capture: cv2.VideoCapture) -> list[Frame] | None:
    try:
        good, image = capture.read()
    except cv2.error:  # a torn MJPEG frame
        good = False
    if good and image is not None:
        return [Frame(image, 0.0, 0)]
    time.sleep(REREAD)
    return None


def _advice() -> str:
    if permission := PERMISSION.get(sys.platform):
        return f"check that it is plugged in, {BUSY}, and {permission}"
    return f"{BUSY}, or try another index (a camera's odd-numbered device often holds no video)"
