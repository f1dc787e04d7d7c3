"""Where compiled code and FFT plans are kept. A cache may only ever cost time."""

import contextlib
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numba
from numba.core import caching

_KEPT = ("*.nbi", "*.nbc", "*.wisdom")
_SEAL_BYTES = 4

config: Any = numba.config  # its settings are made at run time
_folders: dict[Path, Path | None] = {}  # by the folder of the source


def folder_for(function: Callable) -> Path | None:
    """Numba's own choice, except that a read-only folder counts too. All in it is sound."""
    source = function.__code__.co_filename
    if (home := Path(source).parent) not in _folders:
        kinds = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        if config.CACHE_DIR:
            kinds.insert(0, caching.UserProvidedCacheLocator)
        _folders[home] = _choose([kind(function, source) for kind in kinds])
    return _folders[home]


def _choose(locators: list[Any]) -> Path | None:
    """The first that can be written, with copies from those before it. Else the first in use."""
    filled: list[Path] = []
    for locator in locators:
        folder = Path(locator.get_cache_path())
        try:
            locator.ensure_cache_path()
            for file in _unsound(folder):
                file.unlink(missing_ok=True)
        except OSError:
            with contextlib.suppress(OSError):
                if _files(folder) and not _unsound(folder):
                    filled.append(folder)
            continue
        try:
            if filled and not _files(folder):
                for file in _files(filled[0]):
                    shutil.copyfile(file, folder / file.name)
        except OSError:  # its disk is full
            break
        return folder
    return next(iter(filled), None)


class Locator(caching.InTreeCacheLocator):
    """Tells Numba of that choice."""

    def __init__(self, function: Callable, source: str, folder: Path) -> None:
        super().__init__(function, source)
        self._folder = folder

    def get_cache_path(self) -> str:
        return str(self._folder)

    @classmethod
    def from_function(cls, function: Callable, source: str) -> Self | None:
        folder = folder_for(function) if Path(source).exists() else None
        return cls(function, source, folder) if folder else None


def seal(function: Callable) -> None:
    """End its new files in a checksum. Numba reads no further than its own data, and has none."""
    for path in _files_of(function):
        with contextlib.suppress(OSError), path.open("r+b") as file:
            if not _is_sealed(data := file.read()):
                file.write(_checksum(data))


def forget(function: Callable) -> None:
    """After a save that failed halfway, a new index may point to an older version's code."""
    for path in _files_of(function):
        with contextlib.suppress(OSError):
            path.unlink()


def _files_of(function: Callable) -> list[Path]:
    folder = folder_for(function)
    return list(folder.glob(f"*.{function.__name__}-*.nb[ic]")) if folder else []


def _files(folder: Path) -> list[Path]:
    return [file for pattern in _KEPT for file in folder.glob(pattern)]


def _unsound(folder: Path) -> list[Path]:
    """Damaged machine code would crash, or worse. FFTW checks its wisdom itself."""
    unsound = []
    for file in folder.glob("*.nb[ic]"):
        try:
            sound = _is_sealed(file.read_bytes())
        except OSError:
            sound = False
        unsound += [] if sound else [file]
    return unsound


def _is_sealed(data: bytes) -> bool:
    body, checksum = data[:-_SEAL_BYTES], data[-_SEAL_BYTES:]
    return bool(body) and checksum == _checksum(body)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_SEAL_BYTES)
