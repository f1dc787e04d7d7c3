"""A cue is a source of evidence about where to look. A model is a list of cues."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.models.catalog import BOTTOM_UP
from foveate.models.frame import Frame, Size
from foveate.models.geometry.drift import Drift
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import STILL, SceneMotion
from foveate.models.settings import Settings

type Maps = dict[str, np.ndarray]  # float32, each covering exactly the frame
CONTRAST = "contrast"  # a feature: the plain difference from the surround, with white on black at 1


@dataclass(slots=True)
class Percept:
    """What one cue makes of a frame, or all of them together, before anything is selected."""

    maps: Maps = field(default_factory=dict)  # in 0..1; these become `Result.maps`
    features: Maps = field(default_factory=dict)  # for later cues only
    # Added to `gaze`, whose peak is 1. Each has the name of the map that is its cause.
    pulls: Maps = field(default_factory=dict)
    matches: tuple[Region, ...] = ()  # the things that match a target, scored 0.5..1
    faces: tuple[Region, ...] = ()
    motion: SceneMotion = STILL  # since the frame before
    drift: Drift | None = None  # the same with each thing's own, if a cue measures that
    cut: bool = False  # whether this frame starts another scene
    relit: bool = False  # whether the light has just changed a lot, as in a flash
    news: bool = False  # whether evidence that later cues build on has just been renewed
    onset: complex | None = None  # where something has suddenly appeared
    biased: np.ndarray | None = None  # `bottom_up` under the center bias, if the model has one
    resting: np.ndarray | None = None  # the part of `biased` that is idle gaze, and wins nothing

    @property
    def gaze(self) -> np.ndarray:
        """Where people would look, with no task."""
        return self.maps[BOTTOM_UP] if self.biased is None else self.biased

    def absorb(self, other: Percept) -> None:
        """Take in another cue's evidence. Where both give a map, the higher value counts."""
        for name, values in other.maps.items():
            if name in self.maps:
                values = np.maximum(self.maps[name], resampled(values, self.maps[name].shape))
            self.maps[name] = values
        self.features |= other.features
        self.pulls |= other.pulls
        self.matches += other.matches
        self.faces += other.faces
        self.motion, self.cut = self.motion or other.motion, self.cut or other.cut
        self.drift = self.drift or other.drift
        self.relit, self.news = self.relit or other.relit, self.news or other.news
        self.onset = self.onset if other.onset is None else other.onset
        self.biased = self.biased if other.biased is None else other.biased
        self.resting = self.resting if other.resting is None else other.resting

    def carried(self, drift: Drift) -> Percept:
        """The same evidence, where things have moved in one frame."""
        maps, features, pulls = (
            {name: drift.map(values) for name, values in group.items()}
            for group in (self.maps, self.features, self.pulls)
        )
        matches, faces = (
            tuple(moved for moved in map(drift.region, group) if _FRAME.holds(moved.x, moved.y))
            for group in (self.matches, self.faces)
        )
        return Percept(maps, features, pulls, matches, faces)


_FRAME = Region(0.5, 0.5, 0, 0, 1, 1, 1)


class Sight(NamedTuple):
    """All that a cue is given. It changes none of it."""

    image: np.ndarray  # BGR at the cue's working size, with what is ignored painted over
    frame: Frame  # for crops at full resolution
    time: float | None  # None for a still picture, which must leave no trace
    anew: bool  # whether no earlier frame leads up to this one
    settings: Settings
    earlier: Percept  # from the cues before it
    turn: SceneMotion = STILL  # since the frame before, if the camera's pose says that it turned
    # For a grid's shape, 0 where the frame is ignored and 1 elsewhere. None if nothing is.
    keep: Callable[[tuple[int, ...]], np.ndarray] | None = None


class Cue(ABC):
    """One instance serves one stream."""

    # Looks a second, by the frames' own times. In between, it follows what it last saw. It always
    # looks after a cut, and when a setting has changed.
    rate = math.inf
    reach = 0.25  # of the frame: once the camera has turned this far, too much is new to it
    patience = 1.0  # times its period that it may wait, while nothing in the scene changes
    reads_pixels = False  # whether it also reads the frame at full resolution

    @abstractmethod
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        """Its working size for a frame of this size, or None if it has nothing to do."""

    def still_size(self, size_wh: Size, settings: Settings) -> Size | None:
        """The same for a still picture."""
        return self.size(size_wh, settings)

    @abstractmethod
    def look(self, sight: Sight) -> Percept: ...

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        """Its evidence for a frame between two looks, or None if it must look after all."""
        return last.carried(earlier.drift) if earlier.drift else None

    def reset(self, settings: Settings) -> None:  # noqa: B027 (most cues keep nothing)
        """Forget all that outlasts a frame that comes `anew`."""
