"""What a model makes of one frame, before anything is selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from foveate.models.targets.target import Target


class Region(NamedTuple):
    """Something that can take the focus. Places are fractions of the frame, 0..1 edge to edge."""

    x: float  # a point on the thing itself
    y: float
    left: float
    top: float
    right: float
    bottom: float
    score: float
    target: str | None = None


@dataclass(slots=True)
class Percept:
    """A model's maps, and what else it knows that helps to select among them."""

    maps: dict[str, np.ndarray]  # `bottom_up`, its channels and, with a target, `top_down`
    matches: Sequence[Region] = ()  # the things that match a target, scored 0.5..1
    shift: tuple[float, float] = (0.0, 0.0)  # how far the camera's motion has moved the scene
    cut: bool = False  # whether this frame starts another scene
    onset: tuple[float, float] | None = None  # where something has suddenly appeared
    resting: np.ndarray | None = None  # the part of `bottom_up` that is idle gaze, and wins nothing


class Model(Protocol):
    """A bottom-up model with its top-down map. One instance serves one stream."""

    # True: a match outranks all else. False: the two maps are summed, and a match only labels.
    pursues_matches: bool

    def input_size(self, size_wh: tuple[int, int]) -> tuple[int, int]:
        """The working size for a frame of this size."""

    def perceive(self, image: np.ndarray, time: float | None, targets: Sequence[Target]) -> Percept:
        """Map a BGR frame of the working size. With no time it is a still, and leaves no trace."""

    def reset(self) -> None:
        """Forget the earlier frames."""
