"""Outputs that grow under their own names, while the files that they replace stay safe."""

import contextlib
import itertools
from pathlib import Path
from typing import Self

from foveate.models.files import StrPath, hidden_beside, is_special, settle, writing


class Replacement:
    """One command's outputs, which take the place of older files together or not at all.

        with Replacement() as replacement:
            ...
            replacement.begin(path)  # just before its first byte, after `check_outputs`
            ...                      # write it, and close it

    An older file waits as `.NAME.replaced`, and is deleted when the block ends well. After an
    error it is back in its place, and what was written lies beside it as `NAME.partial.EXT`.
    """

    def __init__(self) -> None:
        self.worth_keeping = True  # whether what has been written should outlast an error
        self._begun: list[Path] = []
        self._older: dict[Path, Path] = {}  # where each one waits

    def begin(self, path: StrPath) -> None:
        """Clear the way for a new file. A link is followed, and a pipe or device left alone."""
        if not is_special(Path(path)):
            place = Path(path).resolve()
            self.retire(place)
            self._begun.append(place)

    def retire(self, path: Path) -> None:
        """Set aside an older file that is to go, even if nothing takes its place."""
        path = path.parent.resolve() / path.name
        if path.is_file() and path not in self._older:
            with writing(path):
                self._older[path] = path.replace(hidden_beside(path, "replaced"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is not None and not isinstance(error, BrokenPipeError):  # a reader had enough
            self._undo(error)
            return
        try:
            for path in self._begun:
                if path in self._older and path.exists():
                    with writing(path):
                        settle(path, like=self._older[path])
        except OSError as late:
            self._undo(late)
            raise
        for older in self._older.values():
            older.unlink(missing_ok=True)

    def _undo(self, error: BaseException) -> None:
        partial = []
        for path in filter(Path.exists, self._begun):
            with contextlib.suppress(OSError):  # the older file matters more
                if not (self.worth_keeping and path.stat().st_size):
                    path.unlink()
                elif self._older:
                    partial.append(path.rename(_partial_name(path)))
        for path, older in self._older.items():
            try:
                older.replace(path)
            except OSError:
                error.add_note(f"The earlier {path.name} is now {older}")
        if partial:
            more = f" and {len(partial) - 1} more" if partial[1:] else ""
            error.add_note(f"Nothing was replaced: what was written is in {partial[0]}{more}")


def _partial_name(path: Path) -> Path:
    tags = (f"partial{f'-{n}' if n > 1 else ''}" for n in itertools.count(1))
    names = (path.with_stem(f"{path.stem}.{tag}") for tag in tags)
    return next(name for name in names if not name.exists())
