"""Following things from frame to frame, so that each keeps its id."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foveate.models.geometry.pose import View, angle_between
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion

# Distances are fractions of the frame's sides.
_GATE = 0.05  # how far from where it was expected a thing may be found again
_SPRINT = 0.8  # and how much further for each second between two frames
_FADED = 0.7  # of that: a peak that splits is followed into its strong part, though that is further
_GRACE = 0.5  # seconds that a thing keeps its id while unseen
_JITTER = 0.005  # a reported place trails the measured one by this much at most
_RIM = 0.2  # the edge of the frame changes what is seen of a thing this near to it
_SETTLING = 0.15  # seconds in which that gap shrinks by a factor of e
_MOMENTUM = 0.2  # seconds over which a velocity is averaged
_AWAY = 30.0  # seconds that a thing is remembered out of view, at least
_STEERED = 3.0  # seconds that a held or dismissed thing keeps its id while unseen, at least
_TURN = 0.05  # radians past which the lens itself carries a track, since a homography would err


@dataclass(eq=False, slots=True)
class Track:
    """A thing that has been among the foci."""

    id: int
    region: Region  # steadied; while the thing is unseen, where it should be
    seen: float
    place: complex  # x + iy, as measured
    began: float
    velocity: complex = 0j  # its own, apart from the camera's
    released: float = -math.inf  # when the focus last left it
    returned: float = -math.inf  # when its place last came back into view
    away: bool = False  # whether the camera has turned from it, so that `region` is out of date
    steered: bool = False  # whether it is held or dismissed

    def is_back(self, time: float) -> bool:
        """Whether its place has just come back into view, and it has not been seen since."""
        return self.returned > max(self.seen, time - _GRACE)

    def move(self, region: Region) -> None:
        self.place += region.place - self.region.place
        self.region = region

    def follow(self, region: Region, time: float, elapsed: float, *, swift: bool) -> None:
        """In a `swift` turn, the frame's edge drags peaks along, so those teach nothing."""
        if not swift or _in_frame(self.place, _RIM):
            self.velocity += (region.place - self.place) / (elapsed + _MOMENTUM)
            self.place = region.place
        self.seen = time
        kept = math.exp(-elapsed / _SETTLING)
        *measured, score, target = region
        *reported, _, _ = self.region
        for k, was in enumerate(reported):
            gap = kept * (was - measured[k])
            measured[k] += _JITTER if gap > _JITTER else -_JITTER if gap < -_JITTER else gap
        self.region = Region._make([*measured, score, target])


class Tracker:
    """With a view, a thing that leaves the frame keeps its direction until it is back."""

    def __init__(self) -> None:
        self._ids = itertools.count()
        self.reset()

    def reset(self) -> None:
        """Forget the scene. Ids are never used twice."""
        self.tracks: list[Track] = []
        self.away: list[Track] = []
        self._directions = np.empty((0, 3))  # of those that are away
        self._view: View | None = None
        self.swift = False  # whether the view has just turned far

    def begin(self, region: Region, time: float) -> Track:
        self.tracks.append(Track(next(self._ids), region, time, region.place, time))
        return self.tracks[-1]

    def named(self, id: int | None) -> Track | None:
        return next((track for track in (*self.tracks, *self.away) if track.id == id), None)

    def predict(
        self,
        motion: SceneMotion,
        time: float,
        elapsed: float,
        patience: float,
        view: View | None = None,
    ) -> None:
        """Move the tracks on to a frame. One that had the focus is kept for `patience` seconds."""
        lately = time - elapsed - _GRACE
        self.tracks = [
            track
            for track in self.tracks
            if max(track.seen, track.returned) >= lately - track.steered * max(patience, _STEERED)
            or time - track.released < patience
        ]
        last, self._view, self.swift = self._view, view, False
        if last and view:
            self._turn(last, view, motion, time, max(patience, _AWAY))
        else:
            self.away, self._directions = [], np.empty((0, 3))
            self._carry(motion)
        for track in self.tracks:
            if track.seen >= lately:
                track.place += track.velocity * elapsed

    def _carry(self, motion: SceneMotion) -> None:
        if motion:
            for track in self.tracks:
                track.move(motion.region(track.region))

    def _turn(
        self, last: View, view: View, motion: SceneMotion, time: float, memory: float
    ) -> None:
        """Put away what has left the view, and bring back what has come into it."""
        self.swift = angle_between(last.rotation, view.rotation) > _TURN
        if self.swift:
            leaving, self.tracks = self.tracks, []
            places = [track.place for track in leaving]
        elif motion:
            before = [track.place for track in self.tracks]
            self._carry(motion)
            places = [p for p, t in zip(before, self.tracks, strict=True) if not _in_frame(t.place)]
            leaving = [track for track in self.tracks if not _in_frame(track.place)]
            self.tracks = [track for track in self.tracks if track not in leaving]
        else:
            return
        known = len(self.away)
        if leaving:
            self.away += leaving
            for track in leaving:
                track.away = True
            self._directions = np.concatenate([self._directions, last.directions(places)])
        found = view.places(self._directions) if self.away else {}
        for i, place in found.items():
            track = self.away[i]
            if i < known:
                track.returned, track.velocity = time, 0j
            track.place, track.region = place, track.region.at(place)
            if time - track.seen < memory:
                track.away = False
                self.tracks.append(track)
        if leaving or found:
            kept = [i not in found and time - t.seen < memory for i, t in enumerate(self.away)]
            self.away = list(itertools.compress(self.away, kept))
            self._directions = self._directions[kept]

    def associate(
        self, regions: Sequence[Region], time: float, elapsed: float, goal: Track | None = None
    ) -> dict[int, Track]:
        """Pair tracks with regions, the nearest pairs first. The keys index `regions`.

        The `goal` is never dropped, or a head on its way there would turn straight back.
        """
        places = [region.place for region in regions]
        pairs = []
        for number, track in enumerate(self.tracks):
            expected, old = track.place, track.region
            gate = _GATE + _SPRINT * elapsed + min(old.right - old.left, old.bottom - old.top) / 4
            for i, place in enumerate(places):
                if (distance := abs(place - expected)) < gate:
                    stale = track.seen < time - _GRACE
                    awaited = distance < gate / 2 and track.is_back(time)
                    doubts = (regions[i].target != old.target) + (-1 if awaited else stale)
                    faded = max(old.score - regions[i].score, 0) / (old.score or 1)
                    pairs.append((distance + gate * (doubts + _FADED * faded), number, i))
        found: dict[int, Track] = {}
        paired, left = set(), {}  # `left` has when each thing that is back was last seen
        for _, number, i in sorted(pairs):
            if i not in found and number not in paired:
                paired.add(number)
                found[i] = track = self.tracks[number]
                if track.is_back(time):
                    left[i] = track.seen
                track.follow(regions[i], time, elapsed, swift=self.swift)
        # Part of a thing comes back into view before its middle, and may have begun another track.
        doubles = {
            number
            for _, number, i in pairs
            if i in left and number not in paired and self.tracks[number].began > left[i]
        }
        if doubles:
            self.tracks = [
                t for n, t in enumerate(self.tracks) if n not in doubles or t.steered or t is goal
            ]
        return found


def _in_frame(place: complex, margin: float = 0.0) -> bool:
    return margin <= place.real <= 1 - margin and margin <= place.imag <= 1 - margin
