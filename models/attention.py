"""Frames in, foci out: the object that users hold."""

import math
import os
import threading
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from foveate.kernels.pixels.pictures import as_bgr, resize
from foveate.models import options
from foveate.models.default.readout import GazeModel
from foveate.models.percept import Model, Percept, Region
from foveate.models.result import Focus, Result, Visit
from foveate.models.selection.fusion import DEFAULT_WEIGHT, cause, fuse
from foveate.models.selection.ignore import IgnoreMask
from foveate.models.selection.selector import Selector

if TYPE_CHECKING:
    from foveate.models.geometry.camera import Camera
    from foveate.models.memory.memory import LiveMemory, Memory

_LONGEST_GAP = 1.5  # seconds between two frames, past which they are not one scene
_SPARE_REGIONS = 9  # beyond the foci asked for: those that inhibition may turn to


class Attention:
    """Visual attention over one stream of frames.

    Every option is also an attribute, which any thread may set between frames.

    Args:
        model: "default", fitted to human gaze, or "thesis", Vaingankar's (2004).
        target: What to look for: a color's name, "#rrggbb", a `Target` or its file, or several.
        memory: A `Memory`, its file, or a `LiveMemory`. The unfamiliar then draws attention.
        foci: How many foci to report at most.
        weight: From 0, bottom-up alone, to 1, the target alone.
        dwell: Seconds that the focus rests on one thing.
        inhibition: Seconds until it may fully return. With 0 it holds on the winner.
        center_bias: From 1, people's pull toward the middle, to 0, none. Default model only.
        lateral_inhibition: Rounds of the thesis's figure 3.7. Thesis model only.
        camera: Intrinsics, which give each focus a ray, a pan and a tilt.
        ignore: A mask of any size, nonzero where nothing may win.
    """

    def __init__(
        self,
        *,
        model: str = "default",
        target: Any = None,
        memory: Memory | LiveMemory | str | os.PathLike[str] | None = None,
        foci: int = 3,
        weight: float = DEFAULT_WEIGHT,
        dwell: float = 0.4,
        inhibition: float = 3.0,
        center_bias: float = 1.0,
        lateral_inhibition: int = 0,
        camera: Camera | None = None,
        ignore: np.ndarray | None = None,
    ) -> None:
        self._lock = threading.RLock()
        self._selector = Selector()
        self._stream: tuple[tuple, Model] | None = None  # what it was made for, and the model
        self._time = -math.inf
        self._mask: IgnoreMask | None = None
        self._memory: Memory | LiveMemory | None = None
        vars(self)["target"] = ()  # setting the model looks the targets up again
        self.model, self.target, self.memory, self.foci = model, target, memory, foci
        self.weight, self.dwell, self.inhibition = weight, dwell, inhibition
        self.center_bias, self.lateral_inhibition = center_bias, lateral_inhibition
        self.camera, self.ignore = camera, ignore

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
            return
        with self._lock:
            if name in options.CHECKS:
                value = options.CHECKS[name](name, value)
            elif name == "target":
                value = options.targets(value, self.model)
            elif name == "ignore":
                self._mask = None if value is None else IgnoreMask(value)
            else:
                raise AttributeError(f"Attention has no option {name!r}")
            if name == "model":
                vars(self)["target"] = options.targets(self.target, value)
            elif name == "memory":
                self._memory = value
            vars(self)[name] = value

    def input_size(self, size_wh: tuple[int, int]) -> tuple[int, int]:
        """The size to which a frame may be reduced with nothing lost to `update`."""
        width, height = _still_model(*self._recipe()).input_size(size_wh)
        if (memory := self._memory) is not None:
            return max((width, height), memory.input_size(size_wh), key=math.prod)
        return width, height

    def reset(self) -> None:
        """Forget the earlier frames, as a cut does."""
        with self._lock:
            self._time = -math.inf

    def update(
        self,
        image: np.ndarray,
        time: float | None = None,
        *,
        size_wh: tuple[int, int] | None = None,
        still: bool = False,
    ) -> Result:
        """Attend to the next frame.

        Args:
            image: BGR, BGRA or gray, as uint8.
            time: The frame's time in seconds. By default, now.
            size_wh: The frame's own size, if `image` is a reduced copy of it.
            still: Take it as a picture apart from the stream, and give its scanpath.
        """
        image = as_bgr(image)
        size_wh = size_wh or (image.shape[1], image.shape[0])
        time = monotonic() if time is None else options.number("time", time, -math.inf)
        with self._lock:
            if still:
                model = _still_model(*self._recipe())
                percept, saliency, regions = self._perceive(model, image, None, size_wh)
                foci = self._foci(list(enumerate(regions[: self.foci])), percept, size_wh)
                return Result(saliency, percept.maps, foci, self._found(percept), size_wh)
            return self._advance(image, time, size_wh)

    def _advance(self, image: np.ndarray, time: float, size_wh: tuple[int, int]) -> Result:
        recipe, elapsed = self._recipe(), time - self._time
        if self._stream is None or self._stream[0] != (recipe, size_wh):
            self._stream, elapsed = ((recipe, size_wh), _model(*recipe)), math.inf
        model, self._time = self._stream[1], time
        if broken := not 0 <= elapsed <= _LONGEST_GAP:
            model.reset()
        percept, saliency, regions = self._perceive(model, image, time, size_wh)
        if broken or percept.cut:
            self._selector.reset()
            elapsed = 0.0
        tracks = self._selector.select(
            regions,
            percept,
            time=time,
            elapsed=elapsed,
            count=self.foci,
            dwell=self.dwell,
            inhibition=self.inhibition,
            pursue=model.pursues_matches,
        )
        foci = self._foci([(track.id, track.region) for track in tracks], percept, size_wh)
        trail = tuple(
            Visit(
                number,
                track.region.x * size_wh[0] - 0.5,
                track.region.y * size_wh[1] - 0.5,
                0.0 if tracks and track is tracks[0] else time - track.released,
            )
            for number, track in self._selector.trail
        )
        return Result(saliency, percept.maps, foci, self._found(percept), size_wh, time, trail)

    def _perceive(
        self, model: Model, image: np.ndarray, time: float | None, size_wh: tuple[int, int]
    ) -> tuple[Percept, np.ndarray, list[Region]]:
        mask = self._mask

        def at(size: tuple[int, int]) -> np.ndarray:
            return mask.painted_over(resize(image, size)) if mask else resize(image, size)

        percept = model.perceive(at(model.input_size(size_wh)), time, self.target)
        if (memory := self._memory) is not None:
            percept.maps["novelty"] = memory.novelty(at(memory.input_size(size_wh)), time)
        if mask:
            percept.matches = [match for match in percept.matches if not mask.covers(*match[:2])]
        saliency, regions = fuse(
            percept,
            weight=self.weight,
            pursue=model.pursues_matches,
            keep=mask.keep(percept.maps["bottom_up"].shape) if mask else None,
            most=self.foci + _SPARE_REGIONS,
        )
        if mask:  # the middle of a curved region can lie outside it
            regions = [region for region in regions if not mask.covers(*region[:2])]
        return percept, saliency, regions

    def _foci(
        self, winners: list[tuple[int, Region]], percept: Percept, size_wh: tuple[int, int]
    ) -> list[Focus]:
        placed = [_in_pixels(region, *size_wh) for _, region in winners]
        aims: list = [()] * len(winners)
        if self.camera is not None and winners:
            aims = self.camera.aim([place[:2] for place in placed], size_wh)
        return [
            Focus(
                *place,
                region.score,
                cause(region, percept.maps, self.weight),
                id,
                region.target,
                *aim,
            )
            for (id, region), place, aim in zip(winners, placed, aims, strict=True)
        ]

    def _found(self, percept: Percept) -> bool | None:
        return bool(percept.matches) if self.target else None

    def _recipe(self) -> tuple[str, float, int]:
        return self.model, self.center_bias, self.lateral_inhibition


def analyze(image: np.ndarray, **settings: Any) -> Result:
    """Attend to one still picture. It takes `Attention`'s options, and the foci are a scanpath."""
    return Attention(**settings).update(image, still=True)


def _in_pixels(
    region: Region, width: int, height: int
) -> tuple[float, float, tuple[int, int, int, int]]:
    """A region's point, and a box that holds that point and lies inside the frame."""
    x = min(max(region.x * width - 0.5, 0.0), width - 1.0)
    y = min(max(region.y * height - 0.5, 0.0), height - 1.0)
    left = max(min(round(region.left * width), int(x)), 0)
    top = max(min(round(region.top * height), int(y)), 0)
    right = min(max(round(region.right * width), math.ceil(x) + 1), width)
    bottom = min(max(round(region.bottom * height), math.ceil(y) + 1), height)
    return x, y, (left, top, right - left, bottom - top)


def _model(name: str, center_bias: float, lateral_inhibition: int) -> Model:
    if name == "thesis":
        from foveate.models.thesis.maps import ThesisModel

        return ThesisModel(lateral_inhibition)
    return GazeModel(center_bias)


class _StillModels(threading.local):
    """A still leaves no trace in its model, so each thread can keep the last few."""

    def __init__(self) -> None:
        self.get = lru_cache(maxsize=4)(_model)

    def __call__(self, *recipe: Any) -> Model:
        return self.get(*recipe)


_still_model = _StillModels()
