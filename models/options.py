"""Checking the values of `Attention`'s options, so that a bad one fails as it is set."""

import math
import numbers
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foveate.models.geometry.camera import Camera
    from foveate.models.memory.memory import LiveMemory, Memory
    from foveate.models.targets.target import Target

MODELS = ("default", "thesis")


def number(
    name: str, value: Any, least: float = 0, most: float = math.inf, kind: type = float
) -> Any:
    """`value` as a plain `kind`. One with no upper bound is a time."""
    if not issubclass(type(value), (kind, numbers.Integral if kind is int else numbers.Real)):
        raise TypeError(f"{name} must be a {'whole ' * (kind is int)}number, not {value!r}")
    if not (least <= value <= most and math.isfinite(value)):
        seconds = "of seconds, 0 or more" if least == 0 else "of seconds"
        bounds = f"from {least} to {most}" if most < math.inf else seconds
        raise ValueError(f"{name} must be a finite number {bounds}, not {value}")
    return kind(value)


def targets(spec: Any, model: str) -> tuple[Target, ...]:
    if spec is None or spec == ():
        return ()
    from foveate.models.targets.target import as_targets

    return as_targets(spec, model)


def _model(name: str, model: Any) -> str:
    if model not in MODELS:
        raise ValueError(f"unknown {name} {model!r}: choose 'default' or 'thesis'")
    return model


def _memory(name: str, memory: Any) -> Memory | LiveMemory | None:
    if isinstance(memory, str | os.PathLike):
        from foveate.models.memory.memory import Memory

        return Memory.load(memory)
    if memory is not None and not hasattr(memory, "novelty"):
        raise TypeError(f"{name} must be a Memory, a LiveMemory or the path of a memory file")
    return memory


def _camera(name: str, camera: Any) -> Camera | None:
    if camera is not None and not hasattr(camera, "aim"):
        raise TypeError(f"{name} must be a foveate.Camera, such as Camera.from_fov(70)")
    return camera


# Each takes an option's name and what was given for it, and returns the value to keep.
CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "model": _model,
    "memory": _memory,
    "camera": _camera,
    "foci": partial(number, least=1, most=100, kind=int),
    "weight": partial(number, most=1),
    "dwell": number,
    "inhibition": number,
    "center_bias": partial(number, most=1),
    "lateral_inhibition": partial(number, most=100, kind=int),
}
