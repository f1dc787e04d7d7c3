"""Running a model's cues over a stream, each at its own size and rate."""

import pkgutil
from dataclasses import dataclass

import numpy as np

from foveate.models.catalog import MODELS
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Frame, Size
from foveate.models.geometry.scene_motion import STILL, SceneMotion
from foveate.models.selection.ignore import IgnoreMask, Surround
from foveate.models.selection.weighting import weighted
from foveate.models.settings import Settings

_EARLY = 1e-3  # seconds by which a frame's time may have been rounded down
_LATEST = 1.4  # periods that a cue may wait for a frame of its own, so that no one frame is slow


@dataclass(slots=True)
class _Look:
    """A slow cue's last evidence."""

    percept: Percept
    time: float
    travel: float = 0.0  # of the camera since then
    calm: bool = True  # whether nothing has changed since then


class Senses:
    def __init__(self, model: str) -> None:
        self._cues: list[Cue] = [pkgutil.resolve_name(name)() for name in MODELS[model].cues]
        self._looks: dict[Cue, _Look] = {}
        self._surround = Surround()
        self._plan: tuple[Size, Settings, dict[Cue, Size]] | None = None

    def sizes(self, size_wh: Size, settings: Settings, *, still: bool = False) -> dict[Cue, Size]:
        """The cues that have work to do, with their working sizes."""
        return {
            cue: size
            for cue in self._cues
            if (size := (cue.still_size if still else cue.size)(size_wh, settings))
        }

    def reset(self, settings: Settings) -> None:
        for cue in self._cues:
            cue.reset(settings)

    def perceive(
        self,
        frame: Frame,
        time: float | None,
        settings: Settings,
        ignored: IgnoreMask | None,
        *,
        anew: bool,
        turn: SceneMotion = STILL,
    ) -> tuple[Percept, IgnoreMask | None]:
        """All the cues' evidence, and what lay outside the picture or was ignored.

        `turn` is what the camera's pose says of the step from the frame before.
        """
        if not self._plan or self._plan[0] != frame.size_wh or self._plan[1] is not settings:
            sizes = self.sizes(frame.size_wh, settings, still=time is None)
            self._plan, self._looks = (frame.size_wh, settings, sizes), {}
        *_, sizes = self._plan
        mask = self._surround.around(frame.resized(next(iter(sizes.values()))), ignored, anew=anew)
        whole, busy, keep = Percept(), False, mask.keep if mask else None
        images: dict[Size, np.ndarray] = {}
        for cue, size in sizes.items():
            last = None if anew or whole.cut else self._looks.get(cue)
            if last and time is not None:
                last.travel += whole.motion.travel
                last.calm = last.calm and bool(whole.drift and whole.drift.calm)
                period = (1 + whole.relit) / cue.rate  # a look at a flash would outlast it
                period *= max(cue.patience * last.calm, _LATEST * busy, 1)
                reach = cue.reach * max(_LATEST * busy, 1)
                recent = time - last.time < period - _EARLY and last.travel < reach
                if recent and (followed := cue.follow(last.percept, frame, whole)):
                    last.percept = followed
                    whole.absorb(followed)
                    continue
            if size not in images:
                image = frame.resized(size)
                images[size] = mask.painted_over(image) if mask else image
            sight = Sight(images[size], frame, time, anew, settings, whole, turn, keep)
            percept = cue.look(sight)
            if time is not None and 1 / cue.rate:
                self._looks[cue], busy = _Look(percept, time), True
            whole.absorb(percept)
        if mask:
            whole.matches, whole.faces = mask.outside(whole.matches), mask.outside(whole.faces)
        return weighted(whole, settings.channels), mask
