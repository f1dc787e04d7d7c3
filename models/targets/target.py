"""What to look for: a color by name or by value, or a thing by example."""

import difflib
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from foveate.kernels.pixels.colors import table_of
from foveate.models.catalog import MODELS, PALETTES
from foveate.models.files import write_whole
from foveate.models.runtime import WEIGHTS
from foveate.models.targets.face import FACE, Face
from foveate.models.targets.file import LARGEST, unpack
from foveate.models.targets.looks import strictness
from foveate.models.words import comma_list

NAMES = tuple(dict.fromkeys(name for palette in PALETTES.values() for name in palette.colors))

_ROWS = 4096  # a net runs fastest on batches whose hidden layer stays in the cache


class Target:
    """A small net that says how well a color matches, and for a taught thing, how that looks.

    It never changes, and threads may share it. `Target(data)` takes the bytes of a target file.
    """

    def __init__(self, data: bytes, *, source: str = "the data") -> None:
        self._data = data
        self.name, self.model, self._session, self.looks = unpack(data, source)

    @classmethod
    def learn(
        cls,
        images: np.ndarray | Iterable[np.ndarray],
        masks: np.ndarray | Iterable[np.ndarray] | None = None,
        *,
        boxes: Sequence | None = None,
        points: Sequence | None = None,
        name: str = "target",
        model: str = "default",
        color_only: bool = False,
    ) -> Target:
        """Learn a thing's colors and looks, from one BGR picture or several.

        Mark it in each picture in one way: a mask that is nonzero on it, a box (x, y, width,
        height) around it, or a point (x, y) on it. With `color_only`, anything of its color will
        match. A lesson that would not give a trustworthy target raises `ValueError`.
        """
        from foveate.models.targets.marks import examples
        from foveate.models.targets.teaching import teach

        return cls(teach(examples(images, masks, boxes, points), name, model, color_only))

    @classmethod
    def load(cls, path: str | os.PathLike) -> Target:
        """Read a file that `save` or `foveate teach` wrote."""
        try:
            with Path(path).expanduser().open("rb") as file:
                return cls(file.read(LARGEST + 1), source=str(path))
        except FileNotFoundError:
            raise FileNotFoundError(
                f"there is no target file {path}: check the path, or make it with `foveate teach`"
            ) from None

    def save(self, path: str | os.PathLike) -> None:
        """Write the target as one ONNX file."""
        write_whole(path, self._data)

    def to_bytes(self) -> bytes:
        return self._data

    def respond(self, rows: np.ndarray) -> np.ndarray:
        """The net's output, not clipped, for each float32 row of its model's features."""
        batches = (rows[start : start + _ROWS] for start in range(0, len(rows), _ROWS))
        outputs = [self._session.run(None, {"features": batch})[0] for batch in batches]
        return np.concatenate(outputs).ravel()

    @cached_property
    def table(self) -> np.ndarray:
        """How well every color matches."""
        return table_of(self.respond)

    @cached_property
    def strictness(self) -> float:
        """How much more likeness than usual a candidate needs."""
        return strictness(self.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> tuple:
        return Target, (self._data,)

    def __repr__(self) -> str:
        return f"<Target {self.name!r} for the {self.model} model>"


type TargetSpec = Target | Face | str | os.PathLike | Iterable[TargetSpec] | None


def as_targets(spec: TargetSpec, model: str) -> tuple[Target | Face, ...]:
    """The targets for a model from names, "#rrggbb" values, files, Targets, or several of these."""
    if spec is None:
        return ()
    if isinstance(spec, Face):
        return (spec.for_model(model),)
    if isinstance(spec, Target):
        return (_for_model(spec, model),)
    if isinstance(spec, os.PathLike):
        return as_targets(Target.load(spec), model)
    if isinstance(spec, str):
        return tuple(dict.fromkeys(_parse(word, model) for word in comma_list(spec)))
    if isinstance(spec, bytes) or not isinstance(spec, Iterable):
        raise TypeError(
            f'a target is a color name, a "#rrggbb" value, a file or a Target, not {spec!r:.40}'
        )
    return tuple(dict.fromkeys(target for part in spec for target in as_targets(part, model)))


def _parse(text: str, model: str) -> Target | Face:
    word = text.lower().replace("grey", "gray")
    if word == FACE.name:
        return FACE.for_model(model)
    if word in NAMES:
        return _named(word, model)
    if re.fullmatch(r"#[0-9a-f]{3}", word):  # the short form of CSS
        word = "#" + "".join(2 * digit for digit in word[1:])
    if re.fullmatch(r"#[0-9a-f]{6}", word):
        return _for_model(_valued(word), model)
    if word.endswith(".onnx") or Path(text).name != text or Path(text).is_file():
        return _for_model(Target.load(text), model)
    spelled = [f"#{word}"] if re.fullmatch(r"[0-9a-f]{6}", word) else []
    near = spelled or [name for name in (*NAMES, FACE.name) if name in word]
    near = near or difflib.get_close_matches(word, NAMES, 1)
    hint = f"did you mean {near[0]!r}? Use" if near else "use"
    raise ValueError(
        f"unknown color {text!r}: {hint} one of {', '.join(NAMES)}, face, "
        "a value such as '#ff8000', or a file from `foveate teach`"
    )


def _for_model(target: Target, model: str) -> Target:
    if target.model == MODELS[model].palette:
        return target
    known = target.name in PALETTES[target.model].colors
    if known and target == _named(target.name, target.model):
        return _named(target.name, model)
    raise ValueError(
        f"the target {target.name!r} works with the {target.model} model, not the {model} model: "
        f"use that model, or teach a target for this one (`foveate teach --model {model}`)"
    )


@cache
def _named(name: str, model: str) -> Target:
    if name not in (known := PALETTES[MODELS[model].palette].colors):
        raise ValueError(
            f"the {model} model knows {', '.join(known)}, but not {name}: use the "
            f"default model, or teach it the color (`foveate teach --model {model}`)"
        )
    return Target.load(shipped(name, model))


def shipped(name: str, model: str) -> Path:
    """Where a named color's net is kept."""
    return WEIGHTS / PALETTES[MODELS[model].palette].folder / f"{name}.onnx"


@lru_cache(maxsize=32)
def _valued(value: str) -> Target:
    from foveate.models.targets.value import net_for_value  # building a graph needs `onnx`

    return Target(net_for_value(value))
