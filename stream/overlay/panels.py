"""Each channel's map beside the picture."""

import cv2
import numpy as np

from foveate.models.catalog import BOTTOM_UP, CHANNELS, OPPONENTS
from foveate.models.result import Result
from foveate.overlay.heat import colored
from foveate.overlay.marks import unit
from foveate.overlay.text import INK, draw_label

_COLUMNS, _ROWS = 2, 4  # fixed, so that a video keeps its size when a map comes or goes


def channel_maps(result: Result, *, parts: bool = False) -> dict[str, np.ndarray]:
    """The attention map and each cue's, by title. With `parts`, the lesser ones follow."""
    lesser = (BOTTOM_UP, *OPPONENTS)
    others = [name for name in result.maps if name not in (*CHANNELS, *lesser)]
    names = [*CHANNELS, *others]
    if parts:  # with no other cue, bottom-up is attention again
        names += lesser if others else OPPONENTS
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
    maps = channel_maps(result, parts=True)
    for index, (title, values) in enumerate(list(maps.items())[: _COLUMNS * _ROWS]):
        row, column = divmod(index, _COLUMNS)
        tile = colored(values, (cell_width - 2 * gap, cell_height - 2 * gap))
        draw_label(tile, title, (5 * size, 16 * size), 22 * size)
        left, top = width + column * cell_width + gap, row * cell_height + gap
        whole[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return whole
