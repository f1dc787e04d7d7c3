"""Winner-take-all over time: which thing has the focus, and when it moves on."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence

from foveate.models.catalog import MODELS
from foveate.models.cue import Percept
from foveate.models.geometry.region import Region
from foveate.models.selection.inhibition import Inhibition
from foveate.models.selection.tracking import Track, Tracker
from foveate.models.settings import Settings

_WORTH_A_LOOK = 0.06  # share of the best score that a thing needs to take the focus
_CHALLENGE = 1.3  # how much better a rival must be, so that a near tie does not flutter
_TRAIL = 6  # visits that are remembered


class Selector:
    """Decides, frame by frame, which region has the focus and which are next in line."""

    def __init__(self) -> None:
        self._tracker = Tracker()
        self._visits = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget the scene."""
        self._tracker.reset()
        self._current: Track | None = None
        self._time: float | None = None
        self._since = 0.0
        self._trail: deque[tuple[int, Track]] = deque(maxlen=_TRAIL)

    def trail(self, time: float) -> Iterator[tuple[int, Region, float]]:
        """The last visits, oldest first: their numbers, where they are now, and their ages."""
        for number, track in self._trail:
            yield number, track.region, 0.0 if track is self._current else time - track.released

    def select(
        self, regions: Sequence[Region], percept: Percept, time: float, settings: Settings
    ) -> list[tuple[int, Region]]:
        """Advance to a frame's regions, given best first, and return its foci with their ids."""
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        self._tracker.predict(percept.motion, time, elapsed, settings.inhibition)
        found = self._tracker.associate(regions, time, elapsed)
        if not regions:
            self._shift_to(None, time)
            return []

        # While a match leads, only matches may have the focus, and each of them gets its turn.
        pursuing = MODELS[settings.model].pursues_matches and regions[0].target is not None
        depth = float(settings.explore > 0) if pursuing else settings.explore
        inhibition = Inhibition(self._tracker.tracks, time, settings.inhibition, depth)
        priority = [r.score * inhibition.gain(r, found.get(i)) for i, r in enumerate(regions)]
        ranked = sorted(range(len(regions)), key=priority.__getitem__, reverse=True)

        def is_worthy(i: int, least: float = _WORTH_A_LOOK) -> bool:
            region = regions[i]
            return bool(region.target) if pursuing else region.score >= least * regions[0].score

        worthy = list(filter(is_worthy, ranked))
        winner = next((i for i, track in found.items() if track is self._current), None)
        if percept.onset is not None and not pursuing:
            onset = percept.onset
            winner = min(ranked, key=lambda i: abs(regions[i].place - onset))
        elif winner is None or not is_worthy(winner, _WORTH_A_LOOK / 3):
            winner = worthy[0]
        elif time - self._since >= settings.dwell - elapsed / 2:  # the frame nearest to its end
            rival = next((i for i in worthy if i != winner), winner)
            if priority[rival] > _CHALLENGE * inhibition.floor * regions[winner].score:
                winner = rival

        order = list(dict.fromkeys([winner, *worthy, *ranked]))[: settings.foci]
        foci = [found.get(i) or self._tracker.begin(regions[i], time) for i in order]
        self._shift_to(foci[0], time)
        return [(track.id, track.region) for track in foci]

    def _shift_to(self, track: Track | None, time: float) -> None:
        if track is self._current:
            return
        if self._current:
            self._current.released = time
        self._current, self._since = track, time
        if track:
            earlier = [(number, other) for number, other in self._trail if other is not track]
            self._trail = deque([*earlier, (next(self._visits), track)], maxlen=_TRAIL)
