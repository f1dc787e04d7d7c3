"""The thesis's top-down map: a small net's answer to the opponent maps."""

import cv2
import numpy as np

from foveate.kernels.peaks.blobs import BOTTOM, JOINED, blobs, merit
from foveate.kernels.pixels.normalization import SIDE
from foveate.models.catalog import TOP_DOWN
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.geometry.region import Region
from foveate.models.settings import Settings
from foveate.models.targets.search import MOST_MATCHES, best_first, color_targets, matches_best
from foveate.models.targets.target import Target
from foveate.models.thesis.bottom_up import CELLS, OPPONENCY, cells

_HALF_AREA = 0.002 * CELLS**2  # a thing of so many cells gets half the credit for size


class TopDown(Cue):
    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return (SIDE, SIDE) if color_targets(settings) else None

    def look(self, sight: Sight) -> Percept:
        targets, rows = color_targets(sight.settings), net_inputs(sight.earlier.features[OPPONENCY])
        # A net's biases answer a little even to no color at all.
        maps = [_top_down(target, rows) * rows.any() for target in targets]
        found = [
            region
            for target, match in zip(targets, maps, strict=True)
            for region in _things(match, target.name)
            if matches_best(match, maps, region)
        ]
        top_down = np.max(maps, axis=0) / np.float32(255)
        return Percept({TOP_DOWN: top_down}, matches=tuple(best_first(found)[:MOST_MATCHES]))


def net_inputs(opponents: np.ndarray) -> np.ndarray:
    """The color net's twelve inputs, a row for each cell."""
    rows = np.empty((CELLS, CELLS, 2, 3, 2), np.float32)  # axis of color, scale, sign
    for scale in range(3):
        rows[..., scale, 0] = cells(opponents[scale])
    np.negative(rows[..., 0], out=rows[..., 1])
    return rows.reshape(-1, 12)


def _things(match: np.ndarray, name: str) -> list[Region]:
    found, _ = blobs(match, JOINED)
    return [
        Region._make([*(row[: BOTTOM + 1] / CELLS).tolist(), merit(row, _HALF_AREA), name])
        for row in found
    ]


def _top_down(target: Target, rows: np.ndarray) -> np.ndarray:
    """The net's positive part as uint8, scaled down if it passes 1, and never up."""
    response = np.maximum(target.respond(rows), 0).reshape(CELLS, CELLS)
    return cv2.convertScaleAbs(response, alpha=255 / max(float(response.max()), 1))
