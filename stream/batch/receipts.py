"""What each output was made from, kept beside it. A file with no receipt is the user's own."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from foveate.models.files import write_whole

FOLDER = ".foveate"
VERSION = 1


class Stamp(NamedTuple):
    """A file's contents, with the sizes and times that spare reading it again."""

    digest: str
    stat: list[int]

    @classmethod
    def of(cls, path: Path, known: Iterable[Stamp] = ()) -> Stamp:
        """A bag's folder counts as one file."""
        files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        return cls.of_all(files, known)

    @classmethod
    def of_all(cls, files: list[Path], known: Iterable[Stamp] = ()) -> Stamp:
        stats = [file.stat() for file in files]
        stat = [n for s in stats for n in (s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)]
        for stamp in known:
            if stamp.stat == stat:
                return stamp
        digest = hashlib.sha256()
        for file in files:
            with file.open("rb") as content:
                while block := content.read(2**20):
                    digest.update(block)
        return cls(digest.hexdigest(), stat)


class Receipt(NamedTuple):
    source: str
    input: Stamp
    settings: str
    output: Stamp
    frames: int
    damaged: int
    ended_early: str | None

    @classmethod
    def load(cls, output: Path) -> Receipt | None:
        """None also for one that is damaged, or of another version: it then vouches for nothing."""
        try:
            fields = json.loads(receipt_path(output).read_bytes())
            if fields.pop("version") != VERSION:
                return None
            return cls(**fields | {name: Stamp(*fields[name]) for name in ("input", "output")})
        except FileNotFoundError, ValueError, TypeError, KeyError, AttributeError:
            return None

    def save(self, output: Path) -> None:
        path = receipt_path(output)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"version": VERSION, **self._asdict()}).encode())


def receipt_path(output: Path) -> Path:
    return output.parent / FOLDER / f"{output.name}.json"


def fingerprint(settings: dict[str, Any]) -> str:
    """Equal for equal settings. A file, such as a target, counts by its contents, not its name."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: plain(item) for name, item in value.items()}
        if isinstance(value, list):
            return [plain(item) for item in value]
        return Stamp.of(value).digest if isinstance(value, Path) else value

    text = json.dumps([version("foveate"), plain(settings)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
