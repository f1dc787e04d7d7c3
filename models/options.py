"""Checking the values of `Attention`'s options, so that a bad one fails as it is set."""

import math
import numbers
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from foveate.models.catalog import CHANNELS, model_named
from foveate.models.geometry.camera import Camera
from foveate.models.settings import SMALLEST, Familiar, Settings, Sought


def checked(values: dict[str, Any]) -> Settings:
    """Settings from a value for each option. Values that were checked before pass unchanged."""
    kept = {name: check(name, values[name]) for name, check in _CHECKS.items()}
    return Settings(target=_targets(values["target"], kept["model"]), **kept)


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


def identifier(id: Any) -> int:
    if not isinstance(id, numbers.Integral) or isinstance(id, bool):
        raise TypeError(f"id must be the whole number in a focus's `id`, not {id!r}")
    return int(id)


def _targets(spec: Any, model: str) -> tuple[Sought, ...]:
    if spec is None or spec == ():
        return ()
    from foveate.models.targets.target import as_targets

    return as_targets(spec, model)


def _model(_: str, model: Any) -> str:
    model_named(model)
    return model


def _memory(name: str, memory: Any) -> Familiar | None:
    if isinstance(memory, str | os.PathLike):
        from foveate.models.memory.memory import Memory

        return Memory.load(memory)
    if memory is not None and not isinstance(memory, Familiar):
        raise TypeError(f"{name} must be a Memory, a LiveMemory or the path of a memory file")
    return memory


def _channels(name: str, weights: Any) -> dict[str, float]:
    if not isinstance(weights, Mapping | None):
        raise TypeError(f"{name} must give each a weight, as in {{'motion': 3}}, not {weights!r}")
    for channel in (weights := weights or {}):
        if channel not in CHANNELS:
            raise ValueError(f"{name} has no {channel!r}: choose among {', '.join(CHANNELS)}")
    return {key: number(f"{name}[{key!r}]", weight, most=100) for key, weight in weights.items()}


def _min_size(name: str, pixels: Any) -> float | None:
    return None if pixels is None else number(name, pixels, SMALLEST, 10_000)


def _seed(name: str, seed: Any) -> int | None:
    return None if seed is None else number(name, seed, most=2**63 - 1, kind=int)


def _camera(name: str, camera: Any) -> Camera | None:
    if camera is not None and not isinstance(camera, Camera):
        raise TypeError(f"{name} must be a foveate.Camera, such as Camera.from_fov(70)")
    return camera


def _ignore(name: str, mask: Any) -> np.ndarray | None:
    if mask is None:
        return None
    mask = np.asarray(mask)
    if mask.ndim not in (2, 3) or not mask.size or mask.dtype.kind not in "buif":
        raise ValueError(f"{name} must be a 2-D array that is nonzero where nothing may win")
    return mask


# Each takes an option's name and what was given for it, and returns the value to keep.
_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "model": _model,
    "min_size": _min_size,
    "seed": _seed,
    "memory": _memory,
    "channels": _channels,
    "camera": _camera,
    "ignore": _ignore,
    "foci": partial(number, least=1, most=100, kind=int),
    "weight": partial(number, most=1),
    "dwell": number,
    "inhibition": number,
    "explore": partial(number, most=1),
    "center_bias": partial(number, most=1),
    "lateral_inhibition": partial(number, most=100, kind=int),
}
