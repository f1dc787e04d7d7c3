"""Winner-take-all over time: which thing has the focus, and when it moves on."""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence

from foveate.kernels.pixels.grids import value_at
from foveate.models.catalog import MODELS, NOVELTY
from foveate.models.cue import Percept
from foveate.models.geometry.pose import View
from foveate.models.geometry.region import Region
from foveate.models.selection.claims import claims
from foveate.models.selection.inhibition import Inhibition
from foveate.models.selection.tracking import Track, Tracker
from foveate.models.settings import Settings

_WORTH_A_LOOK = 0.06  # share of the best score that a thing needs to take the focus
_CHALLENGE = 1.3  # how much better a rival must be, so that a near tie does not flutter
_WARM = 0.1  # on the map: a focus whose peak has gone keeps its dwell on a place this strong
_TRAIL = 6  # visits that are remembered
_DAZZLE = 0.15  # seconds for which the foci stay as they were, while the light changes
_BLINK = 0.5  # seconds for which a held thing keeps the focus while unseen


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
        self._foci: list[Track] = []
        self._chosen = -math.inf  # when they were
        self._turned = -math.inf  # when the camera last turned swiftly
        self._held: Track | None = None
        self._dismissed: set[Track] = set()

    def hold(self, id: int | None) -> bool:
        """Give a thing the focus whenever it is in view. Returns whether the id is known."""
        track = self._tracker.named(id)
        if track is None and id is not None:
            return False
        if self._held:
            self._held.steered = False
        self._held = track
        if track:
            track.steered = True
            self._dismissed.discard(track)
        return True

    def dismiss(self, id: int) -> bool:
        """Keep a thing out of the foci. Returns whether the id is known."""
        if track := self._tracker.named(id):
            self._held = None if track is self._held else self._held
            known = {*self._tracker.tracks, *self._tracker.away}
            self._dismissed, track.steered = self._dismissed & known | {track}, True
        return track is not None

    def is_dismissed(self, region: Region) -> bool:
        """Whether a region's point lies on a dismissed thing."""
        in_view = self._dismissed.intersection(self._tracker.tracks)
        return any(track.region.holds(region.x, region.y) for track in in_view)

    def trail(self, time: float) -> Iterator[tuple[int, Region, float]]:
        """The last visits, oldest first: their numbers, where they are now, and their ages."""
        for number, track in self._trail:
            if not track.away:
                yield number, track.region, 0.0 if track is self._current else time - track.released

    def select(
        self,
        regions: Sequence[Region],
        percept: Percept,
        time: float,
        settings: Settings,
        view: View | None = None,
    ) -> list[tuple[int, Region]]:
        """Advance to a frame's regions, given best first, and return its foci with their ids."""
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        self._tracker.predict(percept.motion, time, elapsed, settings.inhibition, view)
        if percept.relit and time - self._chosen < _DAZZLE and (kept := self._standing()):
            return [(track.id, track.region) for track in kept[: settings.foci]]
        found = self._tracker.associate(regions, time, elapsed, self._current)
        regions, found = self._steered(regions, found, time)
        if self._tracker.swift:
            self._turned = time
        # What is most novel changes from frame to frame, and outshines or shifts the other peaks.
        outshone = NOVELTY in percept.pulls and time - self._since < settings.dwell
        unsteady, goal = outshone or self._since < self._turned, self._current
        if (
            goal
            and self._is_missed(time, settings.dwell)
            and (unsteady or value_at(percept.gaze, goal.region.x, goal.region.y) > _WARM)
        ):
            regions, found = [*regions, goal.region], found | {len(regions): goal}
        self._foci, self._chosen = [], time
        if not regions:
            self._shift_to(None, time)
            return []

        # While a match leads, only matches may have the focus, and each of them gets its turn.
        pursuing = MODELS[settings.model].pursues_matches and regions[0].target is not None
        depth = float(settings.explore > 0) if pursuing else settings.explore
        inhibition = Inhibition(self._tracker.tracks, time, settings.inhibition, depth)
        due = [region.score for region in regions]
        if not pursuing:
            due = claims(regions, percept, settings.center_bias)
        priority = [due[i] * inhibition.gain(r, found.get(i)) for i, r in enumerate(regions)]
        ranked = sorted(range(len(regions)), key=priority.__getitem__, reverse=True)

        # A head centers its focus, which then outshines all else, and only a look at something
        # lesser brings more of the world into view.
        best = 0.0 if view else regions[0].score

        def is_worthy(i: int, least: float = _WORTH_A_LOOK) -> bool:
            region = regions[i]
            return bool(region.target) if pursuing else region.score >= least * best

        worthy = list(filter(is_worthy, ranked))
        winner = next((i for i, track in found.items() if track is self._current), None)
        if self._held in found.values():
            winner = next(i for i, track in found.items() if track is self._held)
        elif percept.onset is not None and not pursuing:
            onset = percept.onset
            winner = min(ranked, key=lambda i: abs(regions[i].place - onset))
        elif winner is None or not is_worthy(winner, 0 if outshone else _WORTH_A_LOOK / 3):
            winner = worthy[0]
        elif time - self._since >= settings.dwell - elapsed / 2:  # the frame nearest to its end
            rival = next((i for i in worthy if i != winner), winner)
            if priority[rival] > _CHALLENGE * inhibition.floor * due[winner]:
                winner = rival

        order = list(dict.fromkeys([winner, *worthy, *ranked]))[: settings.foci]
        foci = [found.get(i) or self._tracker.begin(regions[i], time) for i in order]
        self._foci = foci
        self._shift_to(foci[0], time)
        return [(track.id, track.region) for track in foci]

    def _is_missed(self, time: float, dwell: float) -> bool:
        """Whether the focus has gone unseen within its dwell.

        A turn changes every thing's surround, so a peak may vanish. A head that then made for
        another would dither between two. A match that vanishes, though, is gone.
        """
        goal = self._current
        if not goal or goal.seen == time or goal.steered or goal.region.target:
            return False
        return time - self._since < dwell and goal in self._tracker.tracks

    def _standing(self) -> list[Track]:
        """The last foci that may still be reported."""
        return [t for t in self._foci if t in self._tracker.tracks and t not in self._dismissed]

    def _steered(
        self, regions: Sequence[Region], found: dict[int, Track], time: float
    ) -> tuple[Sequence[Region], dict[int, Track]]:
        """Without what was dismissed, and with the held thing where it has just been missed."""
        if not (self._held or self._dismissed):
            return regions, found
        pairs = [
            (region, track)
            for i, region in enumerate(regions)
            if (track := found.get(i)) not in self._dismissed
            and (track or not self.is_dismissed(region))
        ]
        held = self._held
        if held in self._tracker.tracks and held and 0 < time - held.seen < _BLINK:
            held.region = held.region._replace(score=0.0, target=None)
            pairs.append((held.region, held))
        tracks = {i: track for i, (_, track) in enumerate(pairs) if track}
        return [region for region, _ in pairs], tracks

    def _shift_to(self, track: Track | None, time: float) -> None:
        if track is self._current:
            return
        if self._current:
            self._current.released = time
        self._current, self._since = track, time
        if track:
            earlier = [(number, other) for number, other in self._trail if other is not track]
            self._trail = deque([*earlier, (next(self._visits), track)], maxlen=_TRAIL)
