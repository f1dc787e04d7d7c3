"""Winner-take-all over time: foci that stay on their objects, with inhibition of return."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from foveate.models.percept import Percept, Region

# Distances are fractions of the frame's sides.
_GATE = 0.05  # how far from where it was expected a thing may be found again
_SPRINT = 0.8  # and how much further for each second between two frames
_SLACK = 0.005  # a reported place moves only when the measured one strays this far: no jitter
_GRACE = 0.5  # seconds that a thing keeps its id while unseen
_WORTH_A_LOOK = 0.06  # share of the best score that a thing needs to take the focus
_CHALLENGE = 1.3  # with inhibition off, how much better a rival must be to take the focus
_TRAIL = 6  # visits that are remembered


@dataclass(eq=False, slots=True)
class Track:
    """A thing that has been among the foci."""

    id: int
    region: Region  # steadied; while the thing is unseen, where it should be
    seen: float
    place: complex  # x + iy, as measured
    velocity: complex = 0j  # its own, apart from the camera's
    released: float = -math.inf  # when the focus last left it

    def coast(self, step: complex) -> None:
        x, y, left, top, right, bottom, score, target = self.region
        dx, dy = step.real, step.imag
        self.place += step
        self.region = Region(
            x + dx, y + dy, left + dx, top + dy, right + dx, bottom + dy, score, target
        )

    def follow(self, region: Region, time: float, elapsed: float) -> None:
        place = complex(region.x, region.y)
        self.velocity += (place - self.place) / (elapsed + 0.2)  # averages over about 0.2 s
        self.place, self.seen = place, time
        old = self.region
        steadied = [
            new + _SLACK if was > new + _SLACK else new - _SLACK if was < new - _SLACK else was
            for was, new in zip(old[:6], region[:6], strict=True)
        ]
        self.region = Region._make([*steadied, *region[6:]])


class Selector:
    """Decides, frame by frame, which region has the focus and which are next in line."""

    def __init__(self) -> None:
        self._ids = itertools.count()
        self._visits = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget the scene. Ids are never used twice."""
        self._tracks: list[Track] = []
        self._current: Track | None = None
        self._since = 0.0
        self.trail: deque[tuple[int, Track]] = deque(maxlen=_TRAIL)

    def select(
        self,
        regions: Sequence[Region],
        percept: Percept,
        *,
        time: float,
        elapsed: float,
        count: int,
        dwell: float,
        inhibition: float,
        pursue: bool,
    ) -> list[Track]:
        """Advance to a frame's regions, given best first, and return its foci.

        With `pursue`, only a match may have the focus while a match leads.
        """
        found = self._associate(regions, complex(*percept.shift), time, elapsed, inhibition)
        if not regions:
            self._shift_to(None, time)
            return []
        pursuing = pursue and regions[0].target is not None
        least = _WORTH_A_LOOK * regions[0].score
        inhibited = [track for track in self._tracks if time - track.released < inhibition]
        priority = [
            region.score * _recovery(region, found.get(i), inhibited, time, inhibition)
            for i, region in enumerate(regions)
        ]
        ranked = sorted(range(len(regions)), key=priority.__getitem__, reverse=True)
        worthy = [
            i for i in ranked if (regions[i].target if pursuing else regions[i].score >= least)
        ]

        held = next((i for i, track in found.items() if track is self._current), None)
        if held is not None and not (
            regions[held].target if pursuing else regions[held].score >= least / 3
        ):
            held = None
        rival = next((i for i in worthy if i != held), None)
        winner = worthy[0] if held is None else held
        if held is not None and rival is not None:
            rested = time - self._since >= dwell - elapsed / 2  # the frame nearest to its end
            if rested and (inhibition or priority[rival] > _CHALLENGE * regions[held].score):
                winner = rival
        if (onset := percept.onset) and not pursuing:
            winner = min(ranked, key=lambda i: math.dist(regions[i][:2], onset))

        order = list(dict.fromkeys([winner, *worthy, *ranked]))[:count]
        foci = [found.get(i) or self._new_track(regions[i], time) for i in order]
        self._shift_to(foci[0], time)
        return foci

    def _shift_to(self, track: Track | None, time: float) -> None:
        if track is self._current:
            return
        if self._current:
            self._current.released = time
        self._current, self._since = track, time
        if track:
            earlier = [visit for visit in self.trail if visit[1] is not track]
            self.trail = deque([*earlier, (next(self._visits), track)], maxlen=_TRAIL)

    def _new_track(self, region: Region, time: float) -> Track:
        self._tracks.append(Track(next(self._ids), region, time, complex(region.x, region.y)))
        return self._tracks[-1]

    def _associate(
        self,
        regions: Sequence[Region],
        shift: complex,
        time: float,
        elapsed: float,
        inhibition: float,
    ) -> dict[int, Track]:
        """Move the tracks on, and pair them with regions, the nearest pairs first."""
        self._tracks = [
            track
            for track in self._tracks
            if time - elapsed - track.seen <= _GRACE or time - track.released < inhibition
        ]
        places = [complex(region.x, region.y) for region in regions]
        pairs = []
        for number, track in enumerate(self._tracks):
            if shift:
                track.coast(shift)
            if time - elapsed - track.seen <= _GRACE:
                track.place += track.velocity * elapsed
            expected, old = track.place, track.region
            gate = _GATE + _SPRINT * elapsed + min(old.right - old.left, old.bottom - old.top) / 4
            for i, place in enumerate(places):
                if (distance := abs(place - expected)) < gate:
                    unlike = regions[i].target != old.target
                    pairs.append(
                        (distance + gate * (unlike + (track.seen < time - _GRACE)), number, i)
                    )
        found: dict[int, Track] = {}
        paired = set()
        for _, number, i in sorted(pairs):
            if i not in found and number not in paired:
                paired.add(number)
                found[i] = self._tracks[number]
                found[i].follow(regions[i], time, elapsed)
        return found


def _recovery(
    region: Region, track: Track | None, inhibited: Sequence[Track], time: float, inhibition: float
) -> float:
    """0 for a region that the focus has just left, rising to 1 as its inhibition fades.

    The inhibition covers the region of the thing that was left, so its other peaks share it. It
    fades late, so that a weak thing gets its turn before a strong one gets a second.
    """
    released = track.released if track else -math.inf
    x, y = region[:2]
    for other in inhibited:
        shape = other.region
        if (
            other.released > released
            and shape.left < x < shape.right
            and shape.top < y < shape.bottom
        ):
            released = other.released
    return ((time - released) / inhibition) ** 6 if time - released < inhibition else 1.0
