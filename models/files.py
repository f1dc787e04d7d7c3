"""Writing a file so that a failure leaves what was there, and says why."""

import contextlib
import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

type StrPath = str | os.PathLike[str]

_LONGEST_NAME = 220  # bytes that leave room for a tag within the 255 of most file systems


def write_whole(path: StrPath, data: bytes) -> None:
    """Make `path` hold `data`, or else leave it as it was. A link is followed."""
    path = Path(path).expanduser()
    with writing(path):
        if is_special(path):
            path.write_bytes(data)
            return
        place = path.resolve()
        draft = hidden_beside(place, f"{secrets.token_hex(4)}.draft")
        try:
            draft.write_bytes(data)
            if place.exists():
                if not os.access(place, os.W_OK):  # a rename would pass over that
                    raise PermissionError(errno.EACCES, "read-only")
                settle(draft, like=place)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)


def settle(successor: Path, *, like: Path) -> None:
    """Put a file on the disk itself, with the permissions of the one that it is to replace."""
    with successor.open("r+b") as file:
        os.fsync(file.fileno())  # some file systems tell of a full disk only now
    with contextlib.suppress(PermissionError):  # FAT has no permissions to set
        shutil.copymode(like, successor)


def is_special(path: Path) -> bool:
    """Whether it is a pipe or a device, which has nothing to lose and cannot be replaced."""
    return path.exists() and not path.is_file()


def hidden_beside(path: Path, tag: str) -> Path:
    """A name in the same folder, so that a rename between the two is one step."""
    name = os.fsencode(path.name)
    short = path.name if len(name) <= _LONGEST_NAME else hashlib.sha256(name).hexdigest()
    return path.with_name(f".{short}.{tag}")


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
        kind = type(error) if type(error).__module__ == "builtins" else OSError
        raise kind(f"cannot write {path}: {cause}, so {fix}") from error
