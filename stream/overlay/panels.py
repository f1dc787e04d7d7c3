"""Each channel's map beside the picture."""

import cv2
import numpy as np

from foveate.models.result import Result
from foveate.overlay.heat import colored
from foveate.overlay.marks import unit
from foveate.overlay.text import INK, draw_label

_CHANNELS = ("intensity", "color", "orientation", "motion", "flicker", "top_down", "novelty")
_OPPONENTS = ("R+G-", "R-G+", "B+Y-", "B-Y+")
_COLUMNS, _ROWS = 2, 4  # fixed, so that a video keeps its size when a map comes or goes


def panel_maps(result: Result) -> dict[str, np.ndarray]:
    """The maps to show, by title: attention, every channel, and then others while there is room."""
    mixed = "top_down" in result.maps or "novelty" in result.maps  # or bottom-up is attention again
    names = [*_CHANNELS, *(["bottom_up"] if mixed else []), *_OPPONENTS]
    shown = [name for name in names if name in result.maps][: _COLUMNS * _ROWS - 1]
    return {"attention": result.saliency} | {n.replace("_", "-"): result.maps[n] for n in shown}


def with_panels(picture: np.ndarray, result: Result) -> np.ndarray:
    height, width = picture.shape[:2]
    size = unit(picture)
    cell_width, cell_height, gap = max(width // _ROWS, 1), height // _ROWS, round(2 * size)
    whole = cv2.copyMakeBorder(
        picture, 0, 0, 0, _COLUMNS * cell_width, cv2.BORDER_CONSTANT, value=INK
    )
    if not cell_height:
        return whole
    for index, (title, values) in enumerate(panel_maps(result).items()):
        row, column = divmod(index, _COLUMNS)
        tile = colored(values, (cell_width - 2 * gap, cell_height - 2 * gap))
        draw_label(tile, title, (5 * size, 16 * size), 22 * size)
        left, top = width + column * cell_width + gap, row * cell_height + gap
        whole[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return whole
