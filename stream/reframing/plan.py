"""Planning a recording's crops, shot by shot."""

import itertools
from array import array
from collections.abc import Iterator

import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.outputs.records import Crop
from foveate.reframing.evidence import Evidence
from foveate.reframing.lead import Lead
from foveate.reframing.path import STEP, Path
from foveate.reframing.speech import Speech
from foveate.reframing.window import Picture, Window

_LOOKS = 3  # frames that are weighed in each step
# A longer shot is planned in stretches that overlap, so that memory does not grow with it.
_STRETCH, _AHEAD = round(120 / STEP), round(20 / STEP)


class Plan:
    """A sink that takes a recording's results. Once closed, it has a crop for each frame."""

    _looked: int

    def __init__(self, ratio: float, *, still: bool = False) -> None:
        self._ratio, self._still = ratio, still
        self._numbers, self._times, self._boxes = array("I"), array("d"), array("I")
        self._picture, self._speech, self._lead = Picture(), Speech(), Lead()
        self._begin_shot()

    def write(self, frame: Frame, result: Result) -> None:
        if result.cut:
            self.close()
        self._lead.see(result)
        self._numbers.append(frame.index)
        self._times.append(frame.time)
        elapsed = (frame.time - self._times[self._first]) / STEP
        if int(elapsed * _LOOKS) == self._looked:
            return
        self._looked, self._size_wh = int(elapsed * _LOOKS), frame.size_wh
        self._picture.see(frame)
        step = int(elapsed + 0.5) - (len(self._path) - 1 if self._path else 0)
        # At a low frame rate, a frame stands for several steps.
        self._steps += [self._steps[-1][-1:] for _ in range(step - len(self._steps))]
        if step == len(self._steps):
            self._steps.append([])
        self._steps[-1].append(
            Evidence.of(result, self._speech.shares(frame, result), self._lead.room(result))
        )
        if len(self._steps) > _STRETCH + _AHEAD:
            self._settle(_STRETCH)

    def close(self) -> None:
        """End the shot."""
        if self._steps:
            path, times = self._settle(len(self._steps)), np.array(self._times[self._first :])
            self._boxes.frombytes(path.boxes(times - times[0]).astype(np.uintc).tobytes())
        self._begin_shot()

    def __len__(self) -> int:
        return len(self._times)

    def __iter__(self) -> Iterator[Crop]:
        boxes = itertools.batched(self._boxes, 4, strict=True)
        return map(Crop, self._numbers, self._times, boxes, strict=True)

    def largest(self) -> tuple[int, int]:
        """The size of the largest crop, to which the others are scaled."""
        sizes = np.frombuffer(self._boxes, np.uintc).reshape(-1, 4)[:, 2:]
        width, height = sizes[sizes.sum(axis=1).argmax()].tolist()
        return width, height

    def _begin_shot(self) -> None:
        self._first, self._looked = len(self._times), -1
        self._steps: list[list[Evidence]] = []
        self._path: Path | None = None
        self._picture.cut()

    def _settle(self, count: int) -> Path:
        if self._path is None:
            inside = self._picture.box()
            self._path = Path(
                Window.inside(inside, self._size_wh, self._ratio, even=not self._still)
            )
        self._path.extend(self._steps, count)
        del self._steps[: count - 1]
        return self._path


class Replay:
    """Stands in for attention on the second pass. A file that has grown keeps its last crop."""

    def __init__(self, plan: Plan) -> None:
        self._crops = iter(plan)
        self._crop = next(self._crops)

    def update(self, frame: Frame, *, still: bool = False) -> Crop:
        while self._crop.frame < frame.index and (later := next(self._crops, None)):
            self._crop = later
        return self._crop
