"""A summary's folder: which files in it are the summary's own, and how they are replaced."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from foveate.models.files import write_whole, writing
from foveate.outputs import Replacement, check_outputs, numbered
from foveate.outputs.paths import identity
from foveate.sources.names import is_url, local_path

PAGE, SUMMARY = "index.html", "summary.json"
EVENTS, SHOTS, REGIONS, TIMELINE = "events.csv", "shots.csv", "regions.csv", "timeline.csv"
_PICTURES = "pictures"
HEAT = f"{_PICTURES}/heat.jpg"
SHOT, EVENT, THUMBNAIL = (f"{_PICTURES}/{kind}-%03d.jpg" for kind in ("shot", "event", "thumbnail"))


def own_files(folder: Path) -> list[Path]:
    """Those of an earlier summary. Any other file in the folder is left alone."""
    named = [folder / name for name in (PAGE, SUMMARY, EVENTS, SHOTS, REGIONS, TIMELINE, HEAT)]
    series = (numbered.existing(str(folder / name)).values() for name in (SHOT, EVENT, THUMBNAIL))
    return [*filter(Path.exists, named), *(path for paths in series for path in paths)]


def check_folder(folder: Path, force: bool, inputs: Iterable[object]) -> None:
    inputs = list(inputs)
    for place in (folder, folder / _PICTURES):
        if place.exists() and not place.is_dir():
            raise NotADirectoryError(f"{place} is a file: give a folder for the summary")
    read = {identity(path) for name in inputs if (path := local_path(str(name)))} - {None}
    if identity(folder / _PICTURES) in read:
        raise ValueError(
            f"cannot write in {folder / _PICTURES}: it is an input, so use another folder"
        )
    check_outputs(own_files(folder), force, inputs)


def title(source: str) -> str:
    """A page is passed around, so it names the file and not the folders that it lies in."""
    return source if is_url(source) else Path(source).resolve().name


class Folder:
    """It is made, and an earlier summary set aside, when the first file is begun."""

    def __init__(self, path: Path, replacement: Replacement) -> None:
        self.path, self._replacement = path, replacement
        self._begun = False

    def begin(self, name: str | Path) -> Path:
        if not self._begun:
            self._begun = True
            with writing(self.path):
                (self.path / _PICTURES).mkdir(parents=True, exist_ok=True)
            for older in own_files(self.path):
                self._replacement.retire(older)
        self._replacement.begin(self.path / name)
        return self.path / name

    def write(self, name: str, text: str) -> None:
        write_whole(self.begin(name), text.encode(errors="replace"))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Folder]:
    """After an error the folder is as it was, since half a summary is of no use."""
    missing = [place for place in (path / _PICTURES, path, *path.parents) if not place.exists()]
    try:
        with Replacement() as replacement:
            replacement.worth_keeping = False
            yield Folder(path, replacement)
    except BaseException:
        for place in missing:
            with contextlib.suppress(OSError):
                place.rmdir()
        raise
