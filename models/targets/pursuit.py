"""Following the matches between two surveys, by the centroid of their color near each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foveate.kernels.peaks.centroid import centroid
from foveate.kernels.pixels.colors import Light, look_up
from foveate.kernels.pixels.sampling import Box
from foveate.models.frame import Frame, Size
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion

_SAMPLES, _GLIMPSE = 28, (64, 48)  # along each side of a match's window, and over the whole frame
_MARGIN, _LEAST_MARGIN = 0.35, 0.005  # around a match: of its size, and of the frame's long side
_SAME = 1.25  # the most that a thing's color grows or shrinks while it is only moving
_NEW = 2  # samples of a color, beyond that growth, which show that something has come into view


@dataclass(slots=True)
class _Quarry:
    region: Region
    window_wh: Size
    count: int = 0  # of its color in that window at the survey,
    offset: complex = 0j  # and the way from their centroid to its point
    step: complex = 0j  # its own, in the last frame


class Pursuit:
    def __init__(
        self, frame: Frame, light: Light, tables: Mapping[str, np.ndarray], found: Sequence[Region]
    ) -> None:
        self._light, self._tables = light, tables
        self._amounts = self._glimpse(frame)
        self._quarries = [_Quarry(region, _window(region, frame.pixels_wh)) for region in found]
        for quarry in self._quarries:
            quarry.count, middle = self._spot(frame, quarry, quarry.region.place)
            quarry.offset = quarry.region.place - middle

    def step(self, frame: Frame, motion: SceneMotion) -> tuple[Region, ...] | None:
        """The matches in the next frame. None if one has come or gone, or has got away."""
        amounts = zip(self._glimpse(frame), self._amounts, strict=True)
        if any(now > _SAME * then + _NEW for now, then in amounts):
            return None
        for quarry in self._quarries:
            carried = motion.region(quarry.region)
            count, middle = self._spot(frame, quarry, carried.place + quarry.step)
            place = middle + quarry.offset
            inside = 0 < place.real < 1 and 0 < place.imag < 1
            if not (inside and quarry.count / _SAME < count < _SAME * quarry.count):
                return None
            quarry.region, quarry.step = carried.at(place), place - carried.place
        return tuple(quarry.region for quarry in self._quarries)

    def _glimpse(self, frame: Frame) -> list[int]:
        colors = self._colors(frame, (0, 0, *frame.pixels_wh), _GLIMPSE)
        return [centroid(look_up(colors, table))[0] for table in self._tables.values()]

    def _spot(self, frame: Frame, quarry: _Quarry, expected: complex) -> tuple[int, complex]:
        """The count and centroid of its color, in its window about where it is expected."""
        (width, height), (across, down), region = frame.pixels_wh, quarry.window_wh, quarry.region
        shift = expected - region.place
        left = round(((region.left + region.right) / 2 + shift.real) * width - across / 2)
        top = round(((region.top + region.bottom) / 2 + shift.imag) * height - down / 2)
        size_wh = min(across, _SAMPLES), min(down, _SAMPLES)
        colors = self._colors(frame, (left, top, across, down), size_wh)
        count, at = centroid(look_up(colors, self._tables[region.target or ""]))
        return count, complex((left + at.real * across) / width, (top + at.imag * down) / height)

    def _colors(self, frame: Frame, box: Box, size_wh: Size) -> np.ndarray:
        return self._light.undone(frame.sampled(box, size_wh))


def _window(region: Region, size_wh: Size) -> Size:
    sides = (region.right - region.left) * size_wh[0], (region.bottom - region.top) * size_wh[1]
    margin = max(_MARGIN * min(sides), _LEAST_MARGIN * max(size_wh))
    return math.ceil(sides[0] + 2 * margin), math.ceil(sides[1] + 2 * margin)
