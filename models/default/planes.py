"""The plain planes of brightness and color, which every frame gets."""

import numpy as np

from foveate.kernels.pixels.contrast import opponent_planes
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.geometry.sizes import working_size
from foveate.models.settings import Settings

SHARP_LUMA = "sharp luma"  # by working pixel
LUMA = "luma"  # smooth, at two samples a cell
COLORS = "colors"  # each cell's mean luma, red − green and blue − yellow
CHROMA = "chroma"  # the last two, smooth


class OnCells(Cue):
    """A cue that works on the default model's grid."""

    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return working_size(size_wh)


class Planes(OnCells):
    def look(self, sight: Sight) -> Percept:
        return planes(sight.image)


def planes(image: np.ndarray) -> Percept:
    """Of a BGR picture of a working size."""
    sharp, luma, colors, chroma = opponent_planes(image)
    return Percept(features={SHARP_LUMA: sharp, LUMA: luma, COLORS: colors, CHROMA: chroma})
