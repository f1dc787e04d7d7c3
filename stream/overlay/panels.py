"""Each channel's map beside the picture."""

import numpy as np

from foveate.models.catalog import BOTTOM_UP, CHANNELS, OPPONENTS
from foveate.models.result import Result
from foveate.overlay.heat import fill_colored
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


def with_panels(image: np.ndarray, result: Result) -> np.ndarray:
    """A wider copy of a picture. Each of its pixels is written once, or nearly."""
    height, width = image.shape[:2]
    size = unit(image)
    cell_width, cell_height, gap = max(width // _ROWS, 1), height // _ROWS, round(2 * size)
    whole = np.empty((height, width + _COLUMNS * cell_width, 3), np.uint8)
    whole[:, :width] = image
    whole[:, width:] = np.full((_COLUMNS * cell_width, 3), INK, np.uint8)
    maps = channel_maps(result, parts=True) if cell_height else {}
    for index, (title, values) in enumerate(list(maps.items())[: _COLUMNS * _ROWS]):
        row, column = divmod(index, _COLUMNS)
        left, top = width + column * cell_width + gap, row * cell_height + gap
        tile = whole[top : top + cell_height - 2 * gap, left : left + cell_width - 2 * gap]
        fill_colored(values, tile)
        draw_label(tile, title, (5 * size, 16 * size), 22 * size)
    return whole
