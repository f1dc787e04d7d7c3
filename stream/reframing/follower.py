"""Reframing with no look ahead, for a live source."""

import contextlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from foveate.loop import Sink
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.outputs.records import Crop
from foveate.reframing.aspect import DEFAULT_ASPECT, Aspect, ratio
from foveate.reframing.evidence import Evidence
from foveate.reframing.lead import Lead
from foveate.reframing.path import FASTEST, LEAST_CUT
from foveate.reframing.speech import Speech
from foveate.reframing.window import CELLS, Box, Picture, Window

_MEMORY = 0.2  # seconds over which the frames' evidence is averaged
_PEAK_MEMORY = 60.0  # seconds over which the strongest frame is forgotten
_TOLERATED = 0.04  # of worth that a crop may miss for ever, rather than move
_PATIENCE = 0.025  # seconds of all attention, missed beyond that, before it pans
_PATIENCE_TO_CUT = 0.4  # likewise, before it leaves for a subject that is out of the crop
_LEAST_TAKE = 2.0  # seconds between cuts
_SEARCH = 3.0  # seconds for which it waits for a target that it has lost
_STIFFNESS = 4.5  # a second: the natural frequency of the spring that pulls it
_HARDEST = 0.6  # frames a second, in a second: more than a planned pan, as it starts late
_KEEPING_UP = 0.8  # of the subject's own speed, which is added to the spring's
_OVERSHOOT = 0.04  # of the frame
_SETTLED = 0.5  # seconds near its goal, after which it holds still again
_TICK = 0.02  # seconds: the spring's longest step


class Reframer:
    """Follows the subject of a stream as its frames arrive, and gives each frame's crop.

    It holds still until enough is being missed, then pans, or cuts to a face that is far off.

    Args:
        aspect: The crop's width and height, as "9:16", (9, 16) or one number.
    """

    def __init__(self, aspect: Aspect = DEFAULT_ASPECT) -> None:
        self._ratio = ratio(aspect)
        self._picture, self._speech, self._lead = Picture(), Speech(), Lead()
        self._window: Window | None = None
        self._time = self._matched = -math.inf
        self._peak = 0.0  # of strength

    def update(self, image: Frame | np.ndarray, result: Result) -> Box:
        """The crop, as x, y, width and height, for a frame and what `Attention` made of it."""
        frame = image if isinstance(image, Frame) else Frame(image, 0, size_wh=result.size_wh)
        time = result.time or 0.0
        anew = result.cut or result.time is None
        if anew:
            self._picture.cut()
            self._matched, self._peak = -math.inf, 0.0
        self._picture.see(frame)
        self._lead.see(result)
        inside, even = self._picture.box(), result.time is not None
        window = Window.inside(inside, frame.size_wh, self._ratio, even=even)
        evidence = Evidence.of(result, self._speech.shares(frame, result), self._lead.room(result))
        elapsed = max(time - self._time, 0)
        self._peak = max(self._peak * math.exp(-elapsed / _PEAK_MEMORY), evidence.strength)
        self._matched = time if len(evidence.matches) else self._matched
        worth = evidence.worth(window, self._peak, searching=time - self._matched < _SEARCH)
        if anew or window != self._window:
            self._window, self._worth = window, worth
            self._cut_to(int(worth.argmax()), -math.inf)  # a first guess may be mended at once
        else:
            self._worth += (1 - math.exp(-elapsed / _MEMORY)) * (worth - self._worth)
            self._decide(window, evidence, time, elapsed)
            self._move(window, elapsed)
        self._time = time
        x, y, width, height = window.boxes(np.array([self._place]))[0].tolist()
        return x, y, width, height

    def _cut_to(self, place: int, time: float) -> None:
        self._place, self._goal, self._speed, self._heading = float(place), place, 0.0, 0.0
        self._missed, self._near, self._cut_at = 0.0, _SETTLED, time
        self._best, self._drift = place, 0.0  # where the subject is, and how fast it goes

    def _decide(self, window: Window, evidence: Evidence, time: float, elapsed: float) -> None:
        best = int(self._worth.argmax())
        least_cut = LEAST_CUT * window.length * CELLS
        far = abs(best - self._goal) >= least_cut
        step = best - self._best if abs(best - self._best) < least_cut / 2 else 0
        speed, self._best = step / max(elapsed, _TICK / 20), best
        self._drift += (1 - math.exp(-elapsed / _MEMORY)) * (speed - self._drift)
        if self._near < _SETTLED and not far:  # on the move, it stays with its subject
            self._goal, self._missed = best, 0.0
            return
        loss = self._worth[best] - self._worth[self._goal]
        self._missed = max(self._missed + (loss - _TOLERATED) * elapsed, 0)
        if self._missed < (_PATIENCE_TO_CUT if far else _PATIENCE):
            return
        if not (far and evidence.frames_a_face(window)[best]):
            self._goal, self._missed, self._near, self._heading = best, 0.0, 0.0, 0.0
        elif time - self._cut_at >= _LEAST_TAKE:
            self._cut_to(best, time)

    def _way(self) -> float:
        """To the goal. Having gone a little past it, an operator stays there."""
        way = self._goal - self._place
        if abs(way) > _OVERSHOOT * CELLS or not self._heading:
            self._heading = way
        return way if way * self._heading > 0 else 0.0

    def _move(self, window: Window, elapsed: float) -> None:
        """A critically damped spring, with a limit to its speed and acceleration."""
        hardest, fastest, ticks = _HARDEST * CELLS, FASTEST * CELLS, math.ceil(elapsed / _TICK)
        for _ in range(ticks):
            way = self._way()
            # No faster than it can still stop from, so that it never overshoots.
            speed = min(_STIFFNESS / 2 * abs(way), math.sqrt(hardest * abs(way)))
            if self._near < _SETTLED and self._drift * way > 0:
                speed += _KEEPING_UP * abs(self._drift)
            pull = 2 * _STIFFNESS * (math.copysign(min(speed, fastest), way) - self._speed)
            self._speed += min(max(pull, -hardest), hardest) * elapsed / ticks
            self._place += self._speed * elapsed / ticks
        self._place = min(max(self._place, 0), window.places - 1)
        if self._near < _SETTLED:
            self._near = self._near + elapsed if abs(self._way()) < 2 else 0.0


class Following:
    """A sink of results that hands each frame's crop to other sinks, and closes them."""

    def __init__(
        self, aspect: Aspect, sinks: Sequence[Sink[Crop]], take: Callable[[Crop], None] | None
    ) -> None:
        self._reframer, self._sinks, self._take = Reframer(aspect), sinks, take

    def write(self, frame: Frame, result: Result) -> None:
        crop = Crop(frame.index, frame.time, self._reframer.update(frame, result))
        for sink in self._sinks:
            sink.write(frame, crop)
        if self._take:
            self._take(crop)

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for sink in self._sinks:
                stack.callback(sink.close)
