"""A file that is sound after every write, so that a kill or a full disk spoils nothing."""

import contextlib
import io
from pathlib import Path

from foveate.models.files import StrPath, writing


class GrowingFile:
    """It grows by whole pieces, each handed to the system at once. The first one creates it."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._file: io.FileIO | None = None
        self._size = 0
        self._ending = b""

    def append(self, piece: bytes, ending: bytes = b"") -> None:
        """`ending` completes the format for now, and the next piece is written over it."""
        with writing(self._path):
            if self._file is None:
                self._file = Path(self._path).open("wb", buffering=0)  # noqa: SIM115
            if not self._file.seekable():  # a pipe cannot take anything back
                self._put(piece)
                return
            try:
                self._put(piece + ending, self._size)
            except OSError:
                with contextlib.suppress(OSError):
                    self._file.truncate(self._size + len(self._ending))
                    self._put(self._ending, self._size)
                raise
        self._size, self._ending = self._size + len(piece), ending

    def rewrite_head(self, head: bytes) -> None:
        with writing(self._path):
            self._put(head, 0)

    def close(self) -> None:
        if self._file:
            with writing(self._path):
                self._file.close()

    def _put(self, data: bytes, place: int | None = None) -> None:
        assert self._file
        if place is not None:
            self._file.seek(place)
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]
