"""Each channel's map beside the picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from foveate.models.result import Result
from foveate.overlay.heat import colored
from foveate.overlay.marks import unit
from foveate.overlay.text import INK, draw_label

_CHANNELS = ("intensity", "color", "orientation", "motion", "flicker", "top_down", "novelty")
_OPPONENTS = ("R+G-", "R-G+", "B+Y-", "B-Y+")
_COLUMNS, _ROWS = 2, 4  # fixed, so that a video keeps its size when a map comes or goes


def channel_maps(result: Result, names: Sequence[str] = _CHANNELS) -> dict[str, np.ndarray]:
    """The attention map, and those of the named ones that this result has, by title."""
    maps = {name.replace("_", "-"): result.maps[name] for name in names if name in result.maps}
    return {"attention": result.saliency} | maps


def with_panels(picture: np.ndarray, result: Result) -> np.ndarray:
    height, width = picture.shape[:2]
    size = unit(picture)
    cell_width, cell_height, gap = max(width // _ROWS, 1), height // _ROWS, round(2 * size)
    whole = cv2.copyMakeBorder(
        picture, 0, 0, 0, _COLUMNS * cell_width, cv2.BORDER_CONSTANT, value=INK
    )
    if not cell_height:
        return whole
    mixed = "top_down" in result.maps or "novelty" in result.maps  # or bottom-up is attention again
    maps = channel_maps(result, [*_CHANNELS, *(["bottom_up"] if mixed else []), *_OPPONENTS])
    for index, (title, values) in enumerate(list(maps.items())[: _COLUMNS * _ROWS]):
        row, column = divmod(index, _COLUMNS)
        tile = colored(values, (cell_width - 2 * gap, cell_height - 2 * gap))
        draw_label(tile, title, (5 * size, 16 * size), 22 * size)
        left, top = width + column * cell_width + gap, row * cell_height + gap
        whole[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return whole
