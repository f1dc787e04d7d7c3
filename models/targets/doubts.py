"""What has a name's color, and is still not what people mean by it: skin, shade and rims."""

from functools import cache

import cv2
import numpy as np

from foveate.kernels.peaks.extent import surround
from foveate.kernels.pixels.colors import answer, is_shade, look_up
from foveate.models.targets.survey import Blob, Shape, Survey
from foveate.models.targets.target import Target, shipped

SKIN = "skin"  # the net that says how usual a color is for skin
NOT_SKIN = ("red", "orange", "pink")  # their nets leave out its usual colors
_SHADES = ("brown", "gray", "purple")  # what orange, white and pink look like on their dark side
# What a narrow patch may be only the glare or the blurred rim of.
_RIMS = {"pink": ("red",), "brown": ("orange", "red")}
_BESIDE = 0.1  # the share of its surround that then has the other color
_RIM = 0.06  # its breadth at most, as a share of the frame's long side

# Answers of that net, out of 255.
_POSSIBLE = 30  # lips, a flush, or the shadow under a chin
_LIKELY = 55  # a face in bluish light
_USUAL = 150
_AMONG = 0.25  # the share of a thing's surround that is skin, if the thing is a part of that skin
_BLENDS, _DEEP_BLENDS = 0.3, 0.5  # how near in hue and saturation it then is
_FACE = 0.05  # of the frame's long side: a dull pink thing must be broader, to be no distant face
# The shadow in a crease of skin is redder than any skin: under this level of red and this breadth.
_DEEP, _CREASE = 110, 0.025
_FLUSH = 0.35  # how near to the skin beside it a narrow pink is, where light shows through fingers
_BLUISH = 0.25  # blue less green, over red: a pink that is bluer is no flush
_FAINT = 60  # levels of color, below which such a speck is no match wherever it lies


def is_doubtful(blob: Blob, shape: Shape, target: Target, survey: Survey) -> bool:
    name, breadth = target.name, shape.breadth / max(survey.size_wh)
    if name in NOT_SKIN and _is_skin(shape, name, breadth):
        return True
    if breadth < _RIM and any(
        _is_part_of(shape, kin, among=_BESIDE) for kin in _RIMS.get(name, ())
    ):
        return True
    if name not in _SHADES:
        return False
    match = cv2.blur(look_up(survey.smooth, target.table), (3, 3))
    x, y, left, top, right, bottom, *_ = blob.region
    return any(  # the point of a crescent lies too near its rim
        is_shade(survey.smooth, match, int(u * match.shape[1]), int(v * match.shape[0]))
        for u, v in ((x, y), ((left + right) / 2, (top + bottom) / 2))
    )


def _is_skin(shape: Shape, name: str, breadth: float) -> bool:
    """Whether a color that skin only sometimes has is skin here."""
    blue, green, red = shape.paint
    if name == "red" and red < _DEEP and breadth < _CREASE:
        if red - min(blue, green) < _FAINT:
            return True
        if green >= blue - 1:  # unlike a dark crimson
            return _is_part_of(shape, SKIN, _DEEP_BLENDS)
    flushed = name == "pink" and breadth < _RIM and blue - green < _BLUISH * red
    if flushed and _is_part_of(shape, SKIN, _FLUSH, _BESIDE / 2):
        return True
    likeness = answer(_table(SKIN), shape.paint)
    if name == "pink" and likeness >= _LIKELY and breadth < _FACE:
        return True
    return likeness >= _POSSIBLE and _is_part_of(shape, SKIN)


def _is_part_of(shape: Shape, name: str, blends: float = _BLENDS, among: float = _AMONG) -> bool:
    """Whether it lies in a surface of another color, and differs little from it."""
    other = look_up(shape.colors, _table(name)) >= _USUAL
    share, difference = surround(shape.colors, shape.mask, other, shape.paint)
    return share >= among and difference < blends


@cache
def _table(name: str) -> np.ndarray:
    return Target.load(shipped(name, "default")).table
