"""What the name of a source stands for, as far as that shows without opening it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from foveate.models.files import is_special

STANDARD = "-"  # standard input, or output
PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".jfif", ".jp2", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm"}
    | {".apng", ".heic", ".heif", ".hif", ".tga", ".tif", ".tiff", ".webp"}
)
_BAG_SUFFIXES = {".db3", ".mcap", ".yaml", ".zstd"}
_PLAYLIST_SUFFIXES = {".ffconcat", ".m3u", ".m3u8", ".txt"}
_LISTED = re.compile(r"""URI="(.+?)"|^file\s+'?(.+?)'?\s*$|^([^#\s].*?)\s*$""", re.MULTILINE)
_LONGEST_PLAYLIST = 2**24  # bytes
_URL = re.compile(r"\s*[a-zA-Z][a-zA-Z0-9+.-]+://")
_FILE_URL = re.compile(r"\s*file://(?:localhost(?=/))?(?:/(?=[a-z]:))?(.*)", re.I | re.DOTALL)


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.match(source))


def local_path(source: str | os.PathLike[str]) -> Path | None:
    """The path that a name or a file:// URL gives. None for any other URL."""
    if not is_url(source):
        return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for ~typo)
    if not (url := _FILE_URL.fullmatch(str(source))):
        return None
    # A shell's file://$PWD/50%25.mp4 is not encoded, and a file manager's is.
    return Path(url[1] if os.path.exists(url[1]) else unquote(url[1]))  # noqa: PTH110


def can_be_read_again(name: str) -> bool:
    """False for a pipe or a device."""
    path = local_path(name)
    return name != STANDARD and not (path and is_special(path) and not path.is_dir())


def files_read(source: object) -> Iterator[Path | int]:
    """Each file that reading this source may open. Standard input is given by its descriptor."""
    if source == STANDARD:
        yield 0
    elif isinstance(source, str | os.PathLike) and (path := local_path(source)):
        yield from _with_parts(path, set())


def _with_parts(path: Path, seen: set[Path]) -> Iterator[Path]:
    yield path
    try:
        if path.is_dir():
            parts = PICTURE_SUFFIXES | _BAG_SUFFIXES
            yield from (child for child in path.iterdir() if child.suffix.lower() in parts)
        elif path.suffix.lower() in _PLAYLIST_SUFFIXES and path.is_file():
            seen.add(path.resolve())
            with path.open(encoding="utf-8", errors="replace") as file:
                text = file.read(_LONGEST_PLAYLIST)
            for groups in _LISTED.findall(text) if text.startswith(("#EXTM3U", "ffconcat")) else ():
                if (part := path.parent / "".join(groups)).resolve() not in seen:
                    yield from _with_parts(part, seen)
    except OSError, ValueError:  # opening the source will tell of it
        return
