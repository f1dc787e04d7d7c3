"""Frames in, foci out: the object that users hold."""

import dataclasses
import math
import os
import threading
from collections.abc import Iterable
from time import monotonic
from typing import Any

import numpy as np

from foveate.models import options
from foveate.models.cue import Percept
from foveate.models.frame import Frame, Size
from foveate.models.geometry.camera import Camera
from foveate.models.geometry.region import Region
from foveate.models.result import Focus, Result, Visit
from foveate.models.selection.fusion import cause, fuse
from foveate.models.selection.ignore import IgnoreMask
from foveate.models.selection.selector import Selector
from foveate.models.selection.strength import strength
from foveate.models.senses import Senses
from foveate.models.settings import DEFAULT_WEIGHT, Familiar, Settings

OPTIONS = tuple(option.name for option in dataclasses.fields(Settings))
_LONGEST_GAP = 1.5  # seconds between two frames, past which they are not one scene


class Attention:
    """Visual attention over one stream of frames.

    Every option is also an attribute, which any thread may set between frames.

    Args:
        model: "default", fitted to human gaze; "classic", the same without its network; or
            "thesis", Vaingankar's (2004).
        target: What to look for: a color's name, "#rrggbb", "face", a `Target` or its file,
            or several.
        memory: A `Memory`, its file, or a `LiveMemory`. The unfamiliar then draws attention.
        foci: How many foci to report at most.
        weight: From 0, bottom-up alone, to 1, the target alone.
        dwell: Seconds that the focus rests on one thing, at least.
        inhibition: Seconds until it may fully return. With 0 it holds on the winner.
        explore: From 0, the strongest thing alone, to 1, everything that stands out.
        center_bias: From 1, people's pull toward the middle, to 0, none. Not in the thesis model.
        lateral_inhibition: Rounds of the thesis's figure 3.7. Thesis model only.
        camera: Intrinsics, which give each focus a ray, a pan and a tilt. By default, the frame's.
        ignore: A mask of any size, nonzero where nothing may win.
    """

    _settings: Settings
    _senses: Senses
    _ignored: IgnoreMask | None

    def __init__(
        self,
        *,
        model: str = "default",
        target: Any = None,
        memory: Familiar | str | os.PathLike[str] | None = None,
        foci: int = 3,
        weight: float = DEFAULT_WEIGHT,
        dwell: float = 0.4,
        inhibition: float = 3.0,
        explore: float = 1.0,
        center_bias: float = 1.0,
        lateral_inhibition: int = 0,
        camera: Camera | None = None,
        ignore: np.ndarray | None = None,
    ) -> None:
        given = locals()
        self._lock = threading.RLock()
        self._selector = Selector()
        self._last: tuple[float, Size] | None = None  # the stream's last frame
        self._configure({name: given[name] for name in OPTIONS}, changed=OPTIONS)

    def __getattr__(self, name: str) -> Any:
        if name not in OPTIONS:
            raise AttributeError(f"Attention has no option {name!r}")
        return getattr(self._settings, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
            return
        with self._lock:
            before = getattr(self, name)
            if name != "model" or value != before:
                self._configure(self.settings | {name: value}, changed=(name,))

    @property
    def settings(self) -> dict[str, Any]:
        """Each option's value, as `Attention` takes them."""
        return {name: getattr(self._settings, name) for name in OPTIONS}

    def input_size(self, size_wh: Size) -> Size:
        """The size to which a frame may be reduced with nothing lost to `update`."""
        with self._lock:
            widths, heights = zip(
                *self._senses.sizes(size_wh, self._settings).values(), strict=True
            )
        return min(max(widths), size_wh[0]), min(max(heights), size_wh[1])

    def reset(self) -> None:
        """Forget the earlier frames, and all that a live memory has learned from them."""
        with self._lock:
            self._last = None
            self._senses.reset(self._settings)

    def update(
        self,
        image: Frame | np.ndarray,
        time: float | None = None,
        *,
        size_wh: Size | None = None,
        still: bool = False,
    ) -> Result:
        """Attend to the next frame.

        Args:
            image: A `Frame`, or a picture: BGR, BGRA or gray, as uint8.
            time: In seconds. By default the frame's own, and for a picture, now.
            size_wh: A picture's own size, if `image` is a reduced copy of it.
            still: Take it as a picture apart from the stream, and give its scanpath.
        """
        frame = image if isinstance(image, Frame) else Frame(image, monotonic(), size_wh=size_wh)
        time = options.number("time", frame.time if time is None else time, -math.inf)
        with self._lock:
            return self._scan(frame) if still else self._advance(frame, time)

    def _configure(self, values: dict[str, Any], changed: Iterable[str]) -> None:
        self._settings = settings = options.checked(values)
        if "model" in changed:
            self._senses, self._last = Senses(settings.model), None
        if "ignore" in changed:
            self._ignored = None if settings.ignore is None else IgnoreMask(settings.ignore)

    def _scan(self, frame: Frame) -> Result:
        settings = self._settings
        senses = Senses(settings.model)  # apart from the stream's
        percept, mask = senses.perceive(frame, None, settings, self._ignored, anew=True)
        saliency, regions = fuse(percept, settings, mask)
        return self._result(frame, percept, saliency, list(enumerate(regions[: settings.foci])))

    def _advance(self, frame: Frame, time: float) -> Result:
        settings, last = self._settings, self._last
        anew = not (last and last[1] == frame.size_wh and 0 <= time - last[0] <= _LONGEST_GAP)
        self._last = time, frame.size_wh
        percept, mask = self._senses.perceive(frame, time, settings, self._ignored, anew=anew)
        saliency, regions = fuse(percept, settings, mask)
        if anew or percept.cut:
            self._selector.reset()
        foci = self._selector.select(regions, percept, time, settings)
        width, height = frame.size_wh
        trail = tuple(
            Visit(number, region.x * width - 0.5, region.y * height - 0.5, age)
            for number, region, age in self._selector.trail(time)
        )
        cut = percept.cut or (anew and last is not None)
        return self._result(frame, percept, saliency, foci, time=time, trail=trail, cut=cut)

    def _result(
        self,
        frame: Frame,
        percept: Percept,
        saliency: np.ndarray,
        winners: list[tuple[int, Region]],
        **on_video: Any,
    ) -> Result:
        settings = self._settings
        placed = [region.in_pixels(frame.size_wh) for _, region in winners]
        aims: list = [()] * len(winners)
        if (camera := settings.camera or frame.camera) and winners:
            aims = camera.aim([(x, y) for x, y, _ in placed], frame.size_wh)
        foci = [
            Focus(*place, region.score, cause(region, percept, settings), id, region.target, *aim)
            for (id, region), place, aim in zip(winners, placed, aims, strict=True)
        ]
        found = bool(percept.matches) if settings.target else None
        faces = tuple(box for _, _, box in (f.in_pixels(frame.size_wh) for f in percept.faces))
        more = {"faces": faces, "strength": strength(percept, saliency), **on_video}
        return Result(saliency, percept.maps, foci, found, frame.size_wh, **more)


def analyze(image: Frame | np.ndarray, **settings: Any) -> Result:
    """Attend to one still picture. It takes `Attention`'s options, and the foci are a scanpath."""
    return Attention(**settings).update(image, still=True)
