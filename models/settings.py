"""`Attention`'s options at one moment, once they have been checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from foveate.models.frame import Size
from foveate.models.geometry.camera import Camera

DEFAULT_WEIGHT = 0.8  # from 2/3 up, the weakest match outranks the strongest distractor
SMALLEST = 4  # pixels of a target. Video keeps color at half resolution, so less has none.


class Sought(Protocol):
    """Any kind of target. Each cue picks out the kind that it can find."""

    @property
    def name(self) -> str: ...


@runtime_checkable
class Familiar(Protocol):
    """Either kind of memory."""

    def input_size(self, size_wh: Size) -> Size: ...

    def novelty(self, image: np.ndarray, time: float | None = None) -> np.ndarray: ...

    def reset(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Settings:
    """`Attention` says what each one means."""

    model: str
    target: tuple[Sought, ...]
    min_size: float | None
    memory: Familiar | None
    foci: int
    weight: float
    dwell: float
    inhibition: float
    explore: float
    center_bias: float
    lateral_inhibition: int
    seed: int | None
    channels: Mapping[str, float]
    camera: Camera | None
    ignore: np.ndarray | None
