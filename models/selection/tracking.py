"""Following things from frame to frame, so that each keeps its id."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion

# Distances are fractions of the frame's sides.
_GATE = 0.05  # how far from where it was expected a thing may be found again
_SPRINT = 0.8  # and how much further for each second between two frames
_GRACE = 0.5  # seconds that a thing keeps its id while unseen
_JITTER = 0.005  # a reported place trails the measured one by this much at most
_SETTLING = 0.15  # seconds in which that gap shrinks by a factor of e
_MOMENTUM = 0.2  # seconds over which a velocity is averaged


@dataclass(eq=False, slots=True)
class Track:
    """A thing that has been among the foci."""

    id: int
    region: Region  # steadied; while the thing is unseen, where it should be
    seen: float
    place: complex  # x + iy, as measured
    velocity: complex = 0j  # its own, apart from the camera's
    released: float = -math.inf  # when the focus last left it

    def follow(self, region: Region, time: float, elapsed: float) -> None:
        self.velocity += (region.place - self.place) / (elapsed + _MOMENTUM)
        self.place, self.seen = region.place, time
        kept = math.exp(-elapsed / _SETTLING)
        *measured, score, target = region
        *reported, _, _ = self.region
        steadied = [
            new + (_JITTER if (gap := kept * (was - new)) > _JITTER else max(gap, -_JITTER))
            for was, new in zip(reported, measured, strict=True)
        ]
        self.region = Region._make([*steadied, score, target])


class Tracker:
    def __init__(self) -> None:
        self._ids = itertools.count()
        self.tracks: list[Track] = []

    def reset(self) -> None:
        """Forget the scene. Ids are never used twice."""
        self.tracks = []

    def begin(self, region: Region, time: float) -> Track:
        self.tracks.append(Track(next(self._ids), region, time, region.place))
        return self.tracks[-1]

    def predict(self, motion: SceneMotion, time: float, elapsed: float, patience: float) -> None:
        """Move the tracks on to a frame. One that had the focus is kept for `patience` seconds."""
        lately = time - elapsed - _GRACE
        self.tracks = [t for t in self.tracks if t.seen >= lately or time - t.released < patience]
        for track in self.tracks:
            if motion:
                moved = motion.region(track.region)
                track.place += moved.place - track.region.place
                track.region = moved
            if track.seen >= lately:
                track.place += track.velocity * elapsed

    def associate(self, regions: Sequence[Region], time: float, elapsed: float) -> dict[int, Track]:
        """Pair tracks with regions, the nearest pairs first. The keys index `regions`."""
        places = [region.place for region in regions]
        pairs = []
        for number, track in enumerate(self.tracks):
            expected, old = track.place, track.region
            gate = _GATE + _SPRINT * elapsed + min(old.right - old.left, old.bottom - old.top) / 4
            for i, place in enumerate(places):
                if (distance := abs(place - expected)) < gate:
                    doubts = (regions[i].target != old.target) + (track.seen < time - _GRACE)
                    pairs.append((distance + gate * doubts, number, i))
        found: dict[int, Track] = {}
        paired = set()
        for _, number, i in sorted(pairs):
            if i not in found and number not in paired:
                paired.add(number)
                found[i] = self.tracks[number]
                found[i].follow(regions[i], time, elapsed)
        return found
