"""A memory as a cue."""

from foveate.models.catalog import NOVELTY
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.settings import Settings

_PULL = 2.0  # a memory was asked for, so what is wholly new outranks what is merely striking


class Novelty(Cue):
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return settings.memory.input_size(size_wh) if settings.memory else None

    def look(self, sight: Sight) -> Percept:
        assert sight.settings.memory
        novelty = sight.settings.memory.novelty(sight.image, sight.time)
        return Percept({NOVELTY: novelty}, pulls={NOVELTY: _PULL * novelty**2})

    def reset(self, settings: Settings) -> None:
        if settings.memory:
            settings.memory.reset()
