"""Named parts of the frame, and how much of the attention each one gets."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from foveate.summarizing.report import Box

if TYPE_CHECKING:
    from foveate.models.frame import Size


def checked(regions: Mapping[str, Sequence[float]]) -> dict[str, Box]:
    if not isinstance(regions, Mapping):
        raise TypeError('give the regions by name, as in {"logo": (x, y, width, height)}')
    boxes = {}
    for name, box in regions.items():
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} can't name a region: use printable text")
        try:
            x, y, width, height = (round(float(part)) for part in box)
        except TypeError, ValueError, OverflowError:
            width = height = 0
        if min(width, height) < 1 or isinstance(box, str):
            raise ValueError(
                f"the region {name!r} is not a box: give x, y, width and height, in pixels"
            )
        boxes[name] = x, y, width, height
    return boxes


def within(regions: dict[str, Box], size_wh: Size) -> dict[str, Box]:
    """Each one cut down to the frame."""
    boxes = {}
    for name, (x, y, width, height) in regions.items():
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + width, size_wh[0]), min(y + height, size_wh[1])
        if right <= left or bottom <= top:
            raise ValueError(
                f"the region {name!r} lies outside the {size_wh[0]}×{size_wh[1]} frame: "
                "give x, y, width and height, in pixels"
            )
        boxes[name] = left, top, right - left, bottom - top
    return boxes


def area(box: Box, size_wh: Size) -> float:
    return math.prod(box[2:]) / math.prod(size_wh)
