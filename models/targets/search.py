"""Color search: the top-down map, and the things in it that match a target."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from foveate.kernels.peaks.blobs import blobs
from foveate.kernels.pixels.colors import is_shade, look_up, relight
from foveate.models.catalog import TOP_DOWN
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.geometry.region import Region
from foveate.models.geometry.sizes import working_size
from foveate.models.settings import Settings
from foveate.models.targets.target import Target

MOST_MATCHES = 8
_SHADES = ("brown", "gray", "purple")  # what orange, white and pink look like on their dark side
_HALF_SIZE = 0.002  # a thing that covers this much of the frame gets half the credit for size


class ColorSearch(Cue):
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return working_size(size_wh) if color_targets(settings) else None

    def look(self, sight: Sight) -> Percept:
        return search(sight.image, color_targets(sight.settings))


def color_targets(settings: Settings) -> list[Target]:
    return [target for target in settings.target if isinstance(target, Target)]


def search(image: np.ndarray, targets: Sequence[Target]) -> Percept:
    """The default model's top-down map and matches, for a BGR picture of its working size."""
    image = relight(image)
    # The blur removes specks, and the fringes where two other colors mix: red and yellow to orange.
    maps = [cv2.blur(look_up(image, target.table), (3, 3)) for target in targets]
    return matches(maps, targets, image)


def matches(
    maps: list[np.ndarray], targets: Sequence[Target], image: np.ndarray | None = None
) -> Percept:
    """Join one uint8 map for each target into the top-down map, and list its things, best first.

    With the picture, at the maps' size, the shaded sides of brighter things are left out.
    """
    height, width = maps[0].shape
    candidates = [
        (_score(height * width, *blob[2:]), blob[:6], index)
        for index, match in enumerate(maps)
        for blob in blobs(match).tolist()
    ]
    regions: list[Region] = []
    for score, (x, y, left, top, right, bottom), index in sorted(candidates, reverse=True):
        here = [match.item(int(y), int(x)) for match in maps]
        if here.index(max(here)) != index:  # a thing belongs to the target that it matches best
            continue
        name = targets[index].name
        if name in _SHADES and image is not None and is_shade(image, maps[index], int(x), int(y)):
            continue
        place = x / width, y / height, left / width, top / height, right / width, bottom / height
        regions.append(Region(*place, score, name))
        if len(regions) == MOST_MATCHES:
            break
    top_down = reduce(np.maximum, maps).astype(np.float32)
    top_down /= 255
    return Percept({TOP_DOWN: top_down}, matches=tuple(regions))


def _score(
    frame: int,
    left: float,
    top: float,
    right: float,
    bottom: float,
    area: float,
    mean: float,
    edge: float,
) -> float:
    """From 0.5 to 1: highest for a thing that is true in color, large, solid and whole."""
    purity = max(2 * mean - 1, 0.0)
    size = area / (area + _HALF_SIZE * frame)
    solidity = area / ((right - left) * (bottom - top))
    backdrop = edge * edge / area  # 1 for a square at the frame's edge, about 10 for the sky
    return 0.5 + 0.5 * (0.2 + 0.8 * purity) * size * solidity**0.3 / (1 + 0.2 * backdrop)
