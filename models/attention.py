"""Frames in, foci out: the object that users hold."""

import dataclasses
import logging
import math
import os
import threading
from collections.abc import Iterable, Mapping
from time import monotonic
from typing import Any

import numpy as np

from foveate.models import options
from foveate.models.catalog import MOTION
from foveate.models.cue import Percept
from foveate.models.frame import Frame, Size
from foveate.models.geometry.bearing import Bearing
from foveate.models.geometry.camera import Camera
from foveate.models.geometry.pose import Pose, View, rotation_of
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import MIDDLE, STILL
from foveate.models.result import Focus, Result, Visit
from foveate.models.selection.fusion import cause, fuse
from foveate.models.selection.ignore import IgnoreMask
from foveate.models.selection.scanpath import scanpath
from foveate.models.selection.selector import Selector
from foveate.models.selection.strength import strength
from foveate.models.senses import Senses
from foveate.models.settings import DEFAULT_WEIGHT, Familiar, Settings

log = logging.getLogger("foveate")

OPTIONS = tuple(option.name for option in dataclasses.fields(Settings))
_LONGEST_GAP = 1.5  # seconds between two frames, past which they are not one scene
_TOO_MANY_GAPS = 3  # in a row, which says that the times are wrong


class Attention:
    """Visual attention over one stream of frames.

    Every option is also an attribute, which any thread may set between frames.

    Args:
        model: "default", fitted to human gaze; "classic", the same without its network; or
            "thesis", Vaingankar's (2004).
        target: What to look for: a color's name, "#rrggbb", "face", a `Target` or its file,
            or several.
        min_size: The smallest target to find, in pixels, from 4. By default 1% of the long side.
        memory: A `Memory`, its file, or a `LiveMemory`. The unfamiliar then draws attention.
        foci: How many foci to report at most.
        weight: From 0, bottom-up alone, to 1, the target alone.
        dwell: Seconds that the focus rests on one thing, at least.
        inhibition: Seconds until it may fully return. With 0 it holds on the winner.
        explore: From 0, the strongest thing alone, to 1, everything that stands out.
        center_bias: From 1, people's pull toward the middle, to 0, none. Not in the thesis model.
        lateral_inhibition: Rounds of the thesis's figure 3.7. Thesis model only.
        seed: Makes a picture's foci those of one simulated viewer, in place of the typical path.
        channels: Weights by name, such as {"motion": 3, "color": 0}. Each is 1 by default.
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
        min_size: float | None = None,
        memory: Familiar | str | os.PathLike[str] | None = None,
        foci: int = 3,
        weight: float = DEFAULT_WEIGHT,
        dwell: float = 0.4,
        inhibition: float = 3.0,
        explore: float = 0.7,
        center_bias: float = 1.0,
        lateral_inhibition: int = 0,
        seed: int | None = None,
        channels: Mapping[str, float] | None = None,
        camera: Camera | None = None,
        ignore: np.ndarray | None = None,
    ) -> None:
        given = locals()
        self._lock = threading.RLock()
        self._selector = Selector()
        self._last: tuple[float, Size] | None = None  # the stream's last frame
        self._bearing = Bearing()
        self._causes: dict[int, str] = {}  # of the last foci, by id
        self._gaps = 0  # in a row, or negative once that has been reported
        self._configure({name: given[name] for name in OPTIONS}, changed=OPTIONS)

    def __getattr__(self, name: str) -> Any:
        if name not in OPTIONS:
            raise AttributeError(f"Attention has no option {name!r}")
        return getattr(self._settings, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            vars(self)[name] = value
            return
        self.configure(**{name: value})

    def __getstate__(self) -> dict[str, Any]:
        """A pickle or a copy has the options, and starts a stream of its own."""
        return self.settings

    def __setstate__(self, settings: dict[str, Any]) -> None:
        Attention.__init__(self, **settings)

    @property
    def settings(self) -> dict[str, Any]:
        """Each option's value, as `Attention` takes them."""
        return {name: getattr(self._settings, name) for name in OPTIONS}

    def configure(self, **values: Any) -> None:
        """Set several options at once. If one is refused, none changes."""
        with self._lock:
            before = {name: getattr(self, name) for name in values}
            changed = [name for name in values if name != "model" or values[name] != before[name]]
            self._configure(self.settings | values, changed)

    def input_size(self, size_wh: Size) -> Size:
        """The size to which a frame may be reduced with nothing lost to `update`."""
        with self._lock:
            sizes = self._senses.sizes(size_wh, self._settings)
        needed = (size_wh if cue.reads_pixels else size for cue, size in sizes.items())
        widths, heights = zip(*needed, strict=True)
        return min(max(widths), size_wh[0]), min(max(heights), size_wh[1])

    def reset(self) -> None:
        """Forget the earlier frames, and all that a live memory has learned from them."""
        with self._lock:
            self._last = None
            self._selector.reset()
            self._senses.reset(self._settings)

    def hold(self, id: int | None) -> bool:
        """Keep the focus on a thing whenever it is in view, or with None, let go.

        Returns False, and changes nothing, if no thing has this id any more.
        """
        with self._lock:
            return self._selector.hold(None if id is None else options.identifier(id))

    def dismiss(self, id: int) -> bool:
        """Keep a thing out of the foci for as long as it is tracked. Returns whether it is."""
        with self._lock:
            return self._selector.dismiss(options.identifier(id))

    def update(
        self,
        image: Frame | np.ndarray,
        time: float | None = None,
        *,
        pose: Pose | None = None,
        size_wh: Size | None = None,
        still: bool = False,
    ) -> Result:
        """Attend to the next frame.

        Args:
            image: A `Frame`, or a picture: BGR, BGRA or gray, as uint8.
            time: In seconds. By default the frame's own, and for a picture, now.
            pose: Where the camera points: (pan, tilt) in radians, or a 3×3 rotation from its
                optical frame to a fixed one. It needs a `camera`. By default the frame's own.
            size_wh: A picture's own size, if `image` is a reduced copy of it.
            still: Take it as a picture apart from the stream, and give its scanpath.
        """
        frame = image if isinstance(image, Frame) else Frame(image, monotonic(), size_wh=size_wh)
        time = options.number("time", frame.time if time is None else time, -math.inf)
        with self._lock:
            camera = self._settings.camera or frame.camera
            if pose is not None and camera is None:
                raise ValueError("a pose needs a camera, such as camera=Camera.from_fov(70)")
            pose = frame.pose if pose is None else pose
            view = None
            if camera and pose is not None:
                view = View(camera, frame.size_wh, rotation_of(pose))
            return self._scan(frame, view) if still else self._advance(frame, time, view)

    def _configure(self, values: dict[str, Any], changed: Iterable[str]) -> None:
        self._settings = settings = options.checked(values)
        if "model" in changed:
            self._senses, self._last = Senses(settings.model), None
        if "ignore" in changed:
            self._ignored = None if settings.ignore is None else IgnoreMask(settings.ignore)

    def _scan(self, frame: Frame, view: View | None) -> Result:
        settings = self._settings
        senses = Senses(settings.model)  # apart from the stream's
        percept, mask = senses.perceive(frame, None, settings, self._ignored, anew=True)
        saliency, regions = fuse(percept, settings, mask, still=True)
        winners = list(enumerate(scanpath(regions, saliency, frame.size_wh, settings)))
        return self._result(frame, percept, saliency, winners, view, bool(percept.matches))

    def _advance(self, frame: Frame, time: float, given: View | None) -> Result:
        settings, first = self._settings, self._last is None
        camera, pose = settings.camera or frame.camera, given.rotation if given else None
        lens = camera.pinhole(frame.size_wh) if camera else None
        anew = self._breaks(time, frame.size_wh)
        if anew or lens is None:
            self._bearing = Bearing()
        bearing = self._bearing
        turn = STILL if lens is None else bearing.expect(pose, lens)
        percept, mask = self._senses.perceive(
            frame, time, settings, self._ignored, anew=anew, turn=turn
        )
        roving = pose is not None or bearing.rotation is not None
        saliency, regions = fuse(percept, settings, mask, roving=roving)

        cut, view = percept.cut, None
        if camera and lens is not None:
            seen = percept.motion if MOTION in percept.maps else None
            cut = bearing.settle(pose, lens, seen, cut=cut)
            percept.motion = turn if seen is None else seen
            if bearing.rotation is not None:
                view = View(camera, frame.size_wh, bearing.rotation)
        if anew or cut:
            self._selector.reset()
        # Nothing can be placed in the world until the pose has caught up.
        foci = [] if bearing.lost else self._selector.select(regions, percept, time, settings, view)

        width, height = frame.size_wh
        trail = tuple(
            Visit(number, region.x * width - 0.5, region.y * height - 0.5, age)
            for number, region, age in self._selector.trail(time)
        )
        found = any(region.target for _, region in foci) or not all(
            map(self._selector.is_dismissed, percept.matches)
        )
        on_video = {"time": time, "trail": trail, "cut": cut or (anew and not first)}
        if percept.motion and not on_video["cut"]:
            step = percept.motion.point(MIDDLE) - MIDDLE
            on_video["shift"] = step.real * frame.size_wh[0], step.imag * frame.size_wh[1]
        return self._result(frame, percept, saliency, foci, given and view, found, **on_video)

    def _breaks(self, time: float, size_wh: Size) -> bool:
        """Whether no earlier frame leads up to this one. It says so, once, if none ever does."""
        last, self._last = self._last, (time, size_wh)
        if last is None:
            return True
        last_time, last_size = last
        gap = time - last_time
        apart = not 0 <= gap <= _LONGEST_GAP
        if self._gaps >= 0:
            self._gaps = self._gaps + 1 if apart else 0
        if self._gaps == _TOO_MANY_GAPS:
            log.warning(
                "frames are %g seconds apart, so each starts afresh, with no motion and new ids: "
                "times must be in seconds, and rise by at most %g",
                *(gap, _LONGEST_GAP),
            )
            self._gaps = -1
        return apart or size_wh != last_size

    def _result(
        self,
        frame: Frame,
        percept: Percept,
        saliency: np.ndarray,
        winners: list[tuple[int, Region]],
        view: View | None,
        matched: bool,
        **on_video: Any,
    ) -> Result:
        settings = self._settings
        placed = [region.in_pixels(frame.size_wh) for _, region in winners]
        aims: list = [()] * len(winners)
        if (camera := settings.camera or frame.camera) and winners:
            aims = camera.aim([(x, y) for x, y, _ in placed], frame.size_wh)
        if view:
            aims = [(*aim, *view.aim(aim.ray)) for aim in aims]
        former = self._causes if on_video else {}
        causes = {id: cause(region, percept, settings, former.get(id)) for id, region in winners}
        if on_video:
            self._causes = causes
        foci = [
            Focus(*place, region.score, causes[id], id, region.target, *aim)
            for (id, region), place, aim in zip(winners, placed, aims, strict=True)
        ]
        found = matched if settings.target else None
        faces = tuple(box for _, _, box in (f.in_pixels(frame.size_wh) for f in percept.faces))
        more = {"faces": faces, "strength": strength(percept, saliency), **on_video}
        return Result(saliency, percept.maps, foci, found, frame.size_wh, **more)


def analyze(image: Frame | np.ndarray, **settings: Any) -> Result:
    """Attend to one still picture. It takes `Attention`'s options, and the foci are a scanpath."""
    return Attention(**settings).update(image, still=True)
