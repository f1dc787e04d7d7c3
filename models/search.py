"""Color search: the top-down map, and the things in it that match a target."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from foveate.kernels.blobs import MATCH, blobs
from foveate.kernels.colors import light_gains, look_up
from foveate.models.percept import Region
from foveate.models.target import Target

MOST_MATCHES = 8
_HALF_SIZE = 0.002  # a thing that covers this much of the frame gets half the credit for size


def search(image: np.ndarray, targets: Sequence[Target]) -> tuple[np.ndarray, list[Region]]:
    """The default model's top-down map and matches, for a BGR picture of its working size."""
    gains = light_gains(image)
    # The blur removes specks, and the fringes where two other colors mix: red and yellow to orange.
    maps = [cv2.blur(look_up(image, gains, target.table), (3, 3)) for target in targets]
    return matches(maps, targets)


def matches(maps: list[np.ndarray], targets: Sequence[Target]) -> tuple[np.ndarray, list[Region]]:
    """Join one uint8 map for each target into the top-down map, and list its things, best first."""
    height, width = maps[0].shape
    regions = []
    for target, match in zip(targets, maps, strict=True):
        for x, y, left, top, right, bottom, area, mean, edge in blobs(match).tolist():
            if len(maps) > 1 and max(maps, key=lambda rival: rival[int(y), int(x)]) is not match:
                continue  # a thing belongs to the target that it matches best
            purity = max(2 * mean - 255 / 2 / MATCH, 0.0)
            size = area / (area + _HALF_SIZE * height * width)
            solidity = area / ((right - left) * (bottom - top))
            backdrop = edge * edge / area  # 1 for a square at the frame's edge, 10 for the sky
            quality = (0.2 + 0.8 * purity) * size * solidity**0.3 / (1 + 0.2 * backdrop)
            place = (
                x / width,
                y / height,
                left / width,
                top / height,
                right / width,
                bottom / height,
            )
            regions.append(Region(*place, 0.5 + 0.5 * quality, target.name))
    regions.sort(key=lambda region: -region.score)
    top_down = reduce(np.maximum, maps).astype(np.float32)
    top_down /= 255
    return top_down, regions[:MOST_MATCHES]
