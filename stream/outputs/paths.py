"""What may be written. Files are told apart by their identity, and never by their names."""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from foveate.models.files import StrPath, is_special
from foveate.sources.names import STANDARD, files_read


def check_output(path: StrPath, force: bool = False, inputs: Iterable[object] = ()) -> None:
    """`check_outputs`, for one."""
    check_outputs([path], force, inputs)


def check_outputs(
    paths: Sequence[StrPath], force: bool = False, inputs: Iterable[object] = ()
) -> None:
    """Refuse a path that cannot be written, is an input or another output, or exists, unforced.

    An input is named as for `foveate.open`, and a folder stands for its frames. Those that are
    not files, such as a camera's index or a color's name, are passed over. "-" is standard output.
    """
    files = [file for name in inputs for file in files_read(name)]
    read = {identity(file) for file in files} - {None}
    taken = set()
    for name in paths:
        if name == STANDARD:
            which, name = _standard_output(), "standard output"
        else:
            _check_place(Path(name))
            which = identity(Path(name)) or _future_identity(Path(name))
        if which in read:
            raise ValueError(f"cannot write {name}: it is an input, so choose another name")
        if which in taken:
            raise ValueError(f"{name} is named for two outputs: give each its own file")
        taken.add(which or object())
    for name in paths:
        if name != STANDARD and Path(name).is_file() and not force:
            raise FileExistsError(f"{name} exists: choose another name, or add --force")


def identity(file: Path | int) -> Hashable | None:
    """The same for every name and descriptor of a file or folder. None for anything else."""
    try:
        found = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    except OSError, ValueError:
        return None
    if not (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)):
        return None
    return found.st_dev, found.st_ino


def _future_identity(path: Path) -> Hashable | None:
    """Case is left out of it, since macOS and Windows would make one file of a.mp4 and A.mp4."""
    if is_special(path):
        return None
    place = path.resolve()
    return identity(place.parent), place.name if sys.platform == "linux" else place.name.casefold()


def _standard_output() -> Hashable | None:
    try:
        return identity(sys.stdout.fileno())
    except OSError, ValueError:  # a host has put an object of its own there
        return None


def _check_place(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder, so add a file name")
    folder = path.resolve().parent if path.is_symlink() else path.parent
    needed = [path] if is_special(path) else [folder, path] if path.exists() else [folder]
    if folder in needed and not folder.is_dir():
        raise FileNotFoundError(f"cannot write {path}: make the folder {folder} first")
    if not all(os.access(place, os.W_OK) for place in needed):
        raise PermissionError(f"cannot write {path}: permission denied, so choose another place")
