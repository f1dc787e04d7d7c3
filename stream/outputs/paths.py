"""Where outputs may be written, and how a failed write is told."""

import contextlib
import errno
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

StrPath = str | os.PathLike[str]


def check_output(path: StrPath, force: bool = False, inputs: Iterable[object] = ()) -> None:
    """Refuse a path that cannot be written, that is an input, or that exists, unless forced.

    Inputs that are not files, such as a camera's index or a color's name, are passed over.
    """
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder, so add a file name")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: make the folder {path.parent} first")
    if path.is_file():  # a pipe or a device has nothing to lose
        if any(_same_file(path, other) for other in inputs):
            raise ValueError(f"cannot write {path}: it is an input, so choose another name")
        if not force:
            raise FileExistsError(f"{path} exists: choose another name, or add --force")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: permission denied, so choose another place")


def _same_file(path: Path, other: object) -> bool:
    try:
        return isinstance(other, str | os.PathLike) and path.samefile(Path(other).expanduser())
    except OSError, ValueError:
        return False


@contextlib.contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Name the file and the fix in the error of a write. A closed pipe passes as it is."""
    try:
        yield
    except OSError as error:
        if error.errno in (None, errno.EPIPE):
            raise
        cause, fix = os.strerror(error.errno or 0).lower(), "choose another place"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause, fix = "the disk is full", "free some space or choose another place"
        raise OSError(f"cannot write {path}: {cause}, so {fix}") from error


class WholeWrites:
    """A file that only ever grows by whole pieces, each handed to the system at once."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        with writing(path):
            self.file = Path(path).open("wb", buffering=0)  # noqa: SIM115 (its owner closes it)
        self._size = 0

    def append(self, piece: bytes) -> None:
        with writing(self._path):
            try:
                rest = memoryview(piece)
                while rest:
                    rest = rest[self.file.write(rest) :]
            except OSError:
                with contextlib.suppress(OSError):  # a pipe cannot take anything back
                    self.file.truncate(self._size)
                raise
        self._size += len(piece)
