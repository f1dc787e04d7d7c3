"""The thesis's top-down map: a small net's answer to the opponent maps."""

import cv2
import numpy as np

from foveate.kernels.pixels.normalization import SIDE
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.settings import Settings
from foveate.models.targets.search import color_targets, matches
from foveate.models.targets.target import Target
from foveate.models.thesis.bottom_up import CELLS, OPPONENCY, cells


class TopDown(Cue):
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return (SIDE, SIDE) if color_targets(settings) else None

    def look(self, sight: Sight) -> Percept:
        targets, rows = color_targets(sight.settings), net_inputs(sight.earlier.features[OPPONENCY])
        # A net's biases answer a little even to no color at all.
        return matches([_top_down(target, rows) * rows.any() for target in targets], targets)


def net_inputs(opponents: np.ndarray) -> np.ndarray:
    """The color net's twelve inputs, a row for each cell."""
    rows = np.empty((CELLS, CELLS, 2, 3, 2), np.float32)  # axis of color, scale, sign
    for scale in range(3):
        rows[..., scale, 0] = cells(opponents[scale])
    np.negative(rows[..., 0], out=rows[..., 1])
    return rows.reshape(-1, 12)


def _top_down(target: Target, rows: np.ndarray) -> np.ndarray:
    """The net's positive part as uint8, scaled down if it passes 1, and never up."""
    response = np.maximum(target.respond(rows), 0).reshape(CELLS, CELLS)
    return cv2.convertScaleAbs(response, alpha=255 / max(float(response.max()), 1))
