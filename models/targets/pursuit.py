"""Following the matches between two surveys, by the centroid of their color near each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foveate.kernels.pixels.colors import Light, centroid
from foveate.models.frame import Frame, Size
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion
from foveate.models.geometry.sizes import working_size

_SAMPLES = 24  # along each side of a match's window
_GLIMPSE = 3  # working pixels between the samples that are taken of the whole frame
_MARGIN, _LEAST_MARGIN = 0.35, 0.005  # around a match: of its size, and of the frame's long side
_SWERVE = 0.008  # of the frame
_SAME = 1.5  # the most that a thing's color grows or shrinks while it is only moving
_NEW = 2  # samples of a color, beyond that growth, which show that something has come into view


@dataclass(slots=True)
class _Quarry:
    surveyed: Region
    region: Region
    window_wh: Size
    count: int = 0  # of its color in that window at the survey,
    offset: complex = 0j  # and the way from their centroid to its point
    step: complex = 0j  # its own, in the last frame


class Pursuit:
    """`found` has the best match first."""

    def __init__(
        self, frame: Frame, light: Light, tables: Mapping[str, np.ndarray], found: Sequence[Region]
    ) -> None:
        self._gains, self._tables = tuple(light), tables
        self._amounts = self._glimpse(frame)
        self._quarries = [_Quarry(r, r, _window(r, frame.pixels_wh)) for r in found]
        for quarry in self._quarries:
            quarry.count, middle = self._spot(frame, quarry, quarry.region.place)
            quarry.offset = quarry.region.place - middle

    def step(self, frame: Frame, motion: SceneMotion) -> list[tuple[Region, Region]] | None:
        """Each match as it was surveyed, and as it is in the next frame.

        None if more of a color has come into view, or the best match has changed or got away.
        """
        for now, then in zip(self._glimpse(frame), self._amounts, strict=True):
            if now > _SAME * then + min(then, _NEW):
                return None
        kept = []
        for quarry in self._quarries:
            carried = motion.region(quarry.region)
            expected = carried.place + quarry.step
            count, middle = self._spot(frame, quarry, expected)
            place = middle + quarry.offset
            if count and abs(place - expected) > _SWERVE:  # its window may have cut it off
                count, middle = self._spot(frame, quarry, place)
                place = middle + quarry.offset
            seen = count and 0 < place.real < 1 and 0 < place.imag < 1
            few, many = sorted((count, quarry.count))
            if quarry is self._quarries[0] and not (seen and many < _SAME * few + _NEW):
                return None
            if seen:
                quarry.region, quarry.step = carried.at(place), place - carried.place
                kept.append(quarry)
        self._quarries = kept
        return [(quarry.surveyed, quarry.region) for quarry in kept]

    def _glimpse(self, frame: Frame) -> list[int]:
        small = frame.resized(working_size(frame.size_wh))
        return [centroid(small, _GLIMPSE, table, self._gains)[0] for table in self._tables.values()]

    def _spot(self, frame: Frame, quarry: _Quarry, expected: complex) -> tuple[int, complex]:
        """The count and centroid of its color, in its window about where it is expected."""
        (width, height), (across, down), region = frame.pixels_wh, quarry.window_wh, quarry.region
        shift = expected - region.place
        left = round(((region.left + region.right) / 2 + shift.real) * width - across / 2)
        top = round(((region.top + region.bottom) / 2 + shift.imag) * height - down / 2)
        size_wh = min(across, _SAMPLES), min(down, _SAMPLES)
        pixels = frame.sampled((left, top, across, down), size_wh)
        count, at = centroid(pixels, 1, self._tables[region.target or ""], self._gains)
        return count, complex((left + at.real * across) / width, (top + at.imag * down) / height)


def _window(region: Region, size_wh: Size) -> Size:
    sides = (region.right - region.left) * size_wh[0], (region.bottom - region.top) * size_wh[1]
    margin = max(_MARGIN * min(sides), _LEAST_MARGIN * max(size_wh))
    return math.ceil(sides[0] + 2 * margin), math.ceil(sides[1] + 2 * margin)
