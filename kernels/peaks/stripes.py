"""Joining the parts of a thing that a stripe divides, or a rail in front of it."""

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.peaks.blobs import (
    AREA,
    BOTTOM,
    EDGE,
    FLOOR,
    LEFT,
    MEAN,
    OUTER,
    RIGHT,
    TOP,
    widen_in_place,
)

_TALLEST = 2.2  # a stripe's height over its length, as near the tip of a traffic cone
_FACING = 0.6  # the share of the narrower part's width along which the two must face each other
_NARROWEST = 0.25  # the narrower part's width over the wider one's
_PARALLEL = 0.06  # how much the gap may vary, over its length. Between two balls it varies more.
_TAPERS, _CENTERED = 0.85, 0.12  # a narrower part on the same axis, as shares of the wider one
_WHITE = 150  # in each of B, G and R
_ALIKE = 60  # the summed difference in B, G and R below which two colors are the same
_BACKDROP = 0.25  # if this much around the parts has the gap's color, it is only their backdrop


@compiled
def join_in_place(
    found: np.ndarray, cores: np.ndarray, colors: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Merge those of the blobs in `order` that are one thing, given their BGR picture.

    The later row of such a pair loses its area. Returns the row that each blob now belongs to.
    """
    owners = np.arange(len(found))
    for later in range(1, len(order)):
        for earlier in range(later):
            one, other = order[earlier], order[later]
            kept, lost = min(owners[one], owners[other]), max(owners[one], owners[other])
            if kept != lost and _are_one(found, cores, colors, one, other):
                for index in order:
                    owners[index] = kept if owners[index] == lost else owners[index]
    for index in order:
        if owners[index] != index:
            _absorb_in_place(found[owners[index]], found[index])
    return owners


@compiled
def _absorb_in_place(whole: np.ndarray, part: np.ndarray) -> None:
    for box in (LEFT, OUTER):
        widen_in_place(whole[box:], (part[box], part[box + 1], part[box + 2], part[box + 3]))
    area = whole[AREA] + part[AREA]
    whole[MEAN] = (whole[MEAN] * whole[AREA] + part[MEAN] * part[AREA]) / area
    whole[AREA], whole[EDGE], part[AREA] = area, whole[EDGE] + part[EDGE], 0
    whole[FLOOR] = min(whole[FLOOR], part[FLOOR])


@compiled
def _are_one(
    found: np.ndarray, cores: np.ndarray, colors: np.ndarray, one: int, other: int
) -> bool:
    for upright in (True, False):
        first, second = _box(found[one], upright), _box(found[other], upright)
        labels = one + 1, other + 1
        if first[1] + first[3] > second[1] + second[3]:
            first, second, labels = second, first, labels[::-1]
        widths = first[2] - first[0], second[2] - second[0]
        facing = min(first[2], second[2]) - max(first[0], second[0])
        if (
            facing >= _FACING * min(widths)
            and min(widths) >= _NARROWEST * max(widths)
            and second[1] - first[3] <= _TALLEST * facing
            and _has_stripe(cores, colors, first, second, labels, upright)
        ):
            return True
    return False


@compiled
def _box(blob: np.ndarray, upright: bool) -> tuple[int, int, int, int]:
    """A blob's box, with x and y exchanged for a thing that lies on its side."""
    left, top, right, bottom = int(blob[LEFT]), int(blob[TOP]), int(blob[RIGHT]), int(blob[BOTTOM])
    return (left, top, right, bottom) if upright else (top, left, bottom, right)


@compiled
def _has_stripe(
    cores: np.ndarray,
    colors: np.ndarray,
    upper: tuple[int, int, int, int],
    lower: tuple[int, int, int, int],
    labels: tuple[int, int],
    upright: bool,
) -> bool:
    """Whether the gap between two parts has parallel edges, and a color that their scene lacks."""
    height, width = cores.shape if upright else cores.shape[::-1]
    across, down = (1, width) if upright else (height, 1)
    labeled, pixels = cores.reshape(-1), colors.reshape(-1, 3)
    start, stop = max(upper[0], lower[0]), min(upper[2], lower[2])
    gaps, stripe, count = np.zeros(stop - start), np.zeros(3), 0
    narrowest = height
    for x in range(start, stop):
        above, below = upper[3] - 1, lower[1]
        while above > upper[1] and labeled[x * across + above * down] != labels[0]:
            above -= 1
        while below < lower[3] - 1 and labeled[x * across + below * down] != labels[1]:
            below += 1
        if below > above + 1:
            gaps[count], count = below - above - 1, count + 1
            narrowest = min(narrowest, below - above - 1)
            for channel in range(3):
                stripe[channel] += pixels[x * across + (above + below) // 2 * down, channel]
    if not count:
        return False
    even = 0
    for i in range(count):
        even += gaps[i] <= narrowest + 1 + _PARALLEL * count
    if even < _FACING * min(upper[2] - upper[0], lower[2] - lower[0]):
        return False
    if narrowest > min(_TALLEST * count, 1.5 * max(upper[3] - upper[1], lower[3] - lower[1])):
        return False
    narrow, wide = upper[2] - upper[0], lower[2] - lower[0]
    narrow, wide = min(narrow, wide), max(narrow, wide)
    off_axis = abs(upper[0] + upper[2] - lower[0] - lower[2]) / 2
    tapers = 1 < narrow <= _TAPERS * wide and off_axis <= _CENTERED * wide + 0.5
    if tapers and min(stripe[0], stripe[1], stripe[2]) >= _WHITE * count:
        return True  # a cone's band, which may be as white as the road behind it
    alike = seen = 0
    for x in (min(upper[0], lower[0]) - 2, max(upper[2], lower[2]) + 1):
        for y in range(upper[1], lower[3] if 0 <= x < width else 0):
            difference = 0.0
            for channel in range(3):
                difference += abs(pixels[x * across + y * down, channel] - stripe[channel] / count)
            alike, seen = alike + (difference < _ALIKE), seen + 1
    return alike < _BACKDROP * seen
