"""A frame in video's own planes, so that a part of it can be encoded with its colors untouched."""

from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.yuv import Luma

# Frames and encoders have the same names for them.
TAGS: tuple[str, ...] = "colorspace", "color_primaries", "color_trc", "color_range"


class Colors(NamedTuple):
    """What the planes' numbers mean."""

    tags: dict[str, int]
    luma: Luma
    full_range: bool


class Planar(NamedTuple):
    """Upright, with square pixels, in 8 bits."""

    planes: list[np.ndarray]  # Y, then U and V at half its width and height
    colors: Colors
