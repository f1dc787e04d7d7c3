"""The files that folders and patterns stand for, and the place of each in the output tree."""

import glob
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from foveate.batch.receipts import receipt_path
from foveate.outputs import VIDEO
from foveate.sources.bag import is_bag
from foveate.sources.names import PICTURE_SUFFIXES

log = logging.getLogger("foveate")

SUFFIXES = PICTURE_SUFFIXES | {
    *VIDEO,
    *(".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv"),
    *(".h264", ".h265", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg"),
    *(".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt", ".ts", ".vob", ".wmv", ".y4m"),
}
_WILDCARD = re.compile(r"[*?[]")


def find(words: Sequence[str], out: Path) -> dict[Path, Path]:
    """Each input's absolute path, by its path below the deepest folder that holds all `words`."""
    roots: list[Path] = []
    found: dict[Path, None] = {}  # a set that keeps its order
    others: set[Path] = set()
    for word in words:
        if "://" in word:
            raise ValueError("batch reads files, not URLs: use `foveate run` for a URL")
        path = absolute(word)
        if word and path.exists():  # before patterns, since "clip [1].mp4" is a name
            matches, wanted = [path], {path.suffix.lower()}
            roots.append(path if _is_folder(path) else path.parent)
        else:
            root = next(parent for parent in path.parents if parent.is_dir())
            pattern = str(path.relative_to(root))
            names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 (no dot files)
            if not word or not names:
                nothing = "nothing matches" if _WILDCARD.search(word) else "nothing is named"
                raise FileNotFoundError(f"{nothing} '{word}': check the path")
            matches, wanted = [root / name for name in sorted(names)], {path.suffix.lower()} - {""}
            roots.append(root)
        seen = set() if out == roots[-1] else {out.resolve()}
        for match in matches:
            for file in _walk(match, seen):
                named = file == match and file.suffix.lower() in wanted
                if named or file.suffix.lower() in SUFFIXES or file.is_dir() or is_bag(file):
                    found[file] = None
                else:
                    others.add(file)
    # A pattern can match both a bag's folder and the files in it.
    inputs = [file for file in found if not (_is_output(file) or file.parent in found)]
    if kinds := sorted({file.suffix or file.name for file in others if not _is_output(file)}):
        log.info("Passing over files that are not video, pictures or bags: %s", " ".join(kinds[:9]))
    if not inputs:
        raise ValueError("found no video, picture or bag to read: check the paths")
    common = os.path.commonpath(roots)
    return {file.relative_to(common): file for file in inputs}


def absolute(word: str) -> Path:
    """Links are kept as they are, so that the output mirrors the tree as its owner sees it."""
    return Path(os.path.abspath(Path(word).expanduser()))  # noqa: PTH100


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    """Follows links, but enters no folder twice, and leaves out what is hidden."""
    if not _is_folder(path):
        yield path
    elif (real := path.resolve()) not in seen:
        seen.add(real)
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _walk(child, seen)


def _is_folder(path: Path) -> bool:
    """Whether to look inside. A ROS 2 bag is one input; so is a locked folder, to fail alone."""
    if not (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
        return False
    return not ((path / "metadata.yaml").exists() and is_bag(path))


def _is_output(path: Path) -> bool:
    """A summary's folder has one receipt for all its files, which lie at most two deep."""
    return any(receipt_path(place).exists() for place in (path, *path.parents[:2]))
