"""A memory as a cue."""

from foveate.models.catalog import NOVELTY
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Frame, Size
from foveate.models.settings import Settings

_PULL = 2.0  # a memory was asked for, so what is wholly new outranks what is merely striking


class Novelty(Cue):
    rate = 7.5
    reach = 0.06

    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return settings.memory.input_size(size_wh) if settings.memory else None

    def look(self, sight: Sight) -> Percept:
        assert sight.settings.memory
        novelty = sight.settings.memory.novelty(sight.image, sight.time)
        return Percept({NOVELTY: novelty}, pulls={NOVELTY: _PULL * novelty**2})

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        return None if earlier.onset else super().follow(last, frame, earlier)

    def reset(self, settings: Settings) -> None:
        if settings.memory:
            settings.memory.reset()
