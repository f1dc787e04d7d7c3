"""The targets that were taught on the page, or came from files. None is lost to a stray click."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from foveate.models.catalog import MODELS
from foveate.models.settings import Sought
from foveate.models.targets.face import FACE
from foveate.models.targets.file import pack
from foveate.models.targets.target import NAMES, Target, as_targets

type Lesson = Callable[..., Target]  # `Target.learn`, lacking only the name and the model

_LONGEST_NAME = 32  # as much as a label shows


@dataclass
class Entry:
    number: int
    name: str
    targets: dict[str, Target]  # by palette
    picture: np.ndarray | None
    lesson: Lesson | None = None
    removed: bool = False  # it stays, so that this can be undone

    def suits(self, model: str) -> bool:
        return bool(self.lesson) or MODELS[model].palette in self.targets

    def target(self, model: str) -> Target:
        """A target belongs to one palette, so it is taught again for another."""
        palette = MODELS[model].palette
        if palette not in self.targets:
            if not self.lesson:
                raise ValueError(f"{self.name} was not taught for the {model} model")
            self.targets = self.targets | {palette: self.lesson(name=self.name, model=model)}
        return self.targets[palette]


class Shelf:
    """One thread changes it, and any may read it."""

    def __init__(self) -> None:
        self.entries: tuple[Entry, ...] = ()

    def __getitem__(self, number: object) -> Entry:
        for entry in self.entries:
            if entry.number == number:
                return entry
        raise ValueError(f"there is no taught target number {number!r}")

    def holding(self, target: Sought) -> Entry | None:
        return next((entry for entry in self.entries if target in entry.targets.values()), None)

    def adopt(self, targets: Iterable[Sought]) -> None:
        """Keep those that no swatch could bring back."""
        for target in targets:
            if isinstance(target, Target) and not (_has_swatch(target) or self.holding(target)):
                self._add(target, target.looks.portraits[0] if target.looks else None)

    def teach(self, lesson: Lesson, picture: np.ndarray, model: str) -> Target:
        taken = {entry.name for entry in self.entries}
        name = next(name for n in itertools.count(1) if (name := f"object-{n}") not in taken)
        target = lesson(name=name, model=model)
        self._add(target, picture, lesson)
        return target

    def rename(self, entry: Entry, name: str) -> None:
        name = name.strip()
        if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise ValueError(f"a name is one line of 1 to {_LONGEST_NAME} characters")
        others = (other.name for other in self.entries if other is not entry and not other.removed)
        if _is_built_in(name) or name in others:
            raise ValueError(f"another target is named {name}: choose a new name")
        entry.targets = {key: _renamed(target, name) for key, target in entry.targets.items()}
        entry.name = name

    def _add(
        self, target: Target, picture: np.ndarray | None, lesson: Lesson | None = None
    ) -> None:
        number = len(self.entries) + 1
        self.entries += (Entry(number, target.name, {target.model: target}, picture, lesson),)


def _is_built_in(name: str) -> bool:
    return name in (*NAMES, FACE.name) or bool(re.fullmatch("#[0-9a-f]{6}", name))


def _has_swatch(target: Target) -> bool:
    """A file may hold another target under a color's name."""
    with contextlib.suppress(ValueError):
        return _is_built_in(target.name) and target in as_targets(target.name, target.model)
    return False


def _renamed(target: Target, name: str) -> Target:
    import onnx

    net = onnx.load_from_string(target.to_bytes())
    del net.metadata_props[:]
    return Target(pack(net, name, target.model, target.looks))
