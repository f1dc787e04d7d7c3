"""Where a color is in a frame: a sparse grid of its own pixels, then a close look at each blob.

The grid is fine enough to land on the smallest thing, and no other pixel is read. So the cost
follows `min_size`, and not the size of the frame.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.peaks import extent
from foveate.kernels.peaks.blobs import (
    AREA,
    BOTTOM,
    EDGE,
    FLOOR,
    JOINED,
    LEFT,
    OUTER,
    RIGHT,
    TOP,
    X,
    Y,
    blobs,
    merit,
    ranked,
)
from foveate.kernels.peaks.extent import Paint
from foveate.kernels.peaks.stripes import join_in_place
from foveate.kernels.peaks.vivid import vivid_part
from foveate.kernels.pixels.colors import Light, answer, dark_noise, look_up
from foveate.kernels.pixels.sampling import Box
from foveate.models.frame import Frame
from foveate.models.geometry.region import Region
from foveate.models.settings import SMALLEST

_USUAL_SIZE = 0.01  # of the frame's long side, where `min_size` is not set
_SPACING = 0.55  # of the smallest thing: a sample then lies well inside any ball of that size
_FEWEST = 128  # samples along the long side
_HALF_CREDIT = 4  # a thing this many times the smallest gets half the credit for size
_PARTS = 16  # the most blobs that are tried as stripes of each other
CLOSE, BRIEF = 48, 22  # the most samples along each side of a close look, and of a brief one
_SMEARED = 28  # pixels of such a look, up to which a halo would shift the thing
_MARGIN = 0.12  # of a blob's size, on each side of that look
_BACKDROP = 4  # weak pixels that spread over this many times a core's box are a wall behind it
_SHORTEST, _THINNEST = 0.7, 0.25  # of the smallest thing. What is thinner is a fringe.
_SURER = 0.12  # how much truer in color a speck must be than a large thing
_MOSTLY = 115  # the least mean match of all its paint, so that a part does not speak for it
_DIM, _NOISE_CELLS = 72, 4  # noise is measured up to this level, between cells this far apart
_SIGNIFICANT = 8  # times the noise: a tint that no blotch reaches, though a codec keeps the worst
_BLOTCH = 0.035  # of the frame's long side. Over a larger thing, noise begins to average out,
_STEADIEST = 0.5  # down to this share.
_PLAIN_TINT, _LIT = 60, 110  # levels of tint and of brightness that need no such test


def usual_size(size_wh: tuple[int, int]) -> float:
    """The default of `min_size`."""
    return max(_USUAL_SIZE * max(size_wh), SMALLEST)


class Blob(NamedTuple):
    """A candidate, on the grid."""

    row: list[float]  # as `blobs` gives it
    cells: np.ndarray  # the map of cores
    parts: np.ndarray  # for each number in that map, whether it is part of this blob
    region: Region
    joined: int  # the weakest match that holds it together


class Shape(NamedTuple):
    """A candidate, seen closely."""

    region: Region
    box: Box  # of the close look, in the frame's pixels
    colors: np.ndarray  # samples of that box, relit
    mask: np.ndarray  # nonzero where they are on the thing
    paint: Paint  # its mean BGR, relit
    breadth: float  # the shorter side of its box, in pixels

    def outline(self) -> np.ndarray:
        """The corners of its convex hull, in the frame's pixels."""
        corners = cv2.convexHull(np.asarray(cv2.findNonZero(self.mask))).reshape(-1, 2) + 0.5
        return corners * np.divide(self.box[2:], self.mask.shape[::-1]) + self.box[:2]


class Survey:
    """One frame's colors. `small` is that frame at any small size, to judge its light by."""

    def __init__(
        self,
        frame: Frame,
        small: np.ndarray,
        min_size: float | None = None,
        keep: Callable[[tuple[int, ...]], np.ndarray] | None = None,
    ) -> None:
        self.frame, self.light, self._small = frame, Light.of(small), small
        self.size_wh = width, height = frame.pixels_wh
        usual = usual_size(frame.size_wh)
        asked = min_size or usual
        self.smallest = asked * max(width, height) / max(frame.size_wh)
        step = max(min(round(_SPACING * self.smallest), max(width, height) // _FEWEST), 1)
        self._grid_wh = columns, rows = math.ceil(width / step), math.ceil(height / step)
        self._cell = width / columns, height / rows
        self._raw = frame.sampled((0, 0, width, height), self._grid_wh)
        self.colors = self.light.undone(self._raw)
        self._keep = keep((rows, columns)).astype(np.uint8) if keep else None
        # To someone who asks for smaller things than usual, size counts for less still.
        self._half_area = (_HALF_CREDIT * self.smallest * min(asked / usual, 1) ** 1.5) ** 2

    @cached_property
    def smooth(self) -> np.ndarray:
        """The whole frame, relit, small and with its noise averaged out."""
        return self.light.undone(self._small)

    @cached_property
    def _noise(self) -> float:
        """How much color varies by chance in the dark parts of the frame, before it is relit."""
        apart = _NOISE_CELLS * max(max(self._grid_wh) // _FEWEST, 1)
        return dark_noise(self._raw, _DIM, apart)

    def match(self, table: np.ndarray) -> np.ndarray:
        """The table's entry for each cell of the grid."""
        match = look_up(self.colors, table)
        return match if self._keep is None else match * self._keep

    def pixels(self, box: Box, size_wh: tuple[int, int]) -> np.ndarray:
        return self.light.undone(self.frame.sampled(box, size_wh))

    def blobs(self, match: np.ndarray, most: int, joined: int = JOINED) -> Iterator[Blob]:
        """The likeliest things in a map, best first."""
        found, cores = blobs(match, joined)
        if not len(found):
            return
        half_area = self._half_area / (self._cell[0] * self._cell[1])
        owners = join_in_place(found, cores, self.colors, ranked(found, half_area, _PARTS))
        order = ranked(found, half_area, most)
        parts = np.concatenate(([-1], owners)) == order[:, None]
        for row, own in zip(found[order], parts, strict=True):
            region = self._region(row, (0, 0, *self.size_wh), self._grid_wh, half_area)
            yield Blob(row.tolist(), cores, own, region, joined)

    def shape(
        self, blob: Blob, table: np.ndarray, samples: int = CLOSE, *, grow: bool = True
    ) -> Shape | None:
        """The thing that a blob lies on, or None if it is too small, too thin or too faint."""
        box = _, _, width, height = self._view(blob.row)
        size_wh = columns, rows = min(width, samples), min(height, samples)
        colors = self.pixels(box, size_wh)
        match = look_up(colors, table)
        mask = extent.core(match, int(blob.row[FLOOR]), blob.cells, blob.parts, box, self.size_wh)
        paint = extent.mean_color(colors, mask)
        if grow:
            extent.grow_in_place(mask, colors, match >= blob.joined, paint)
        if max(width, height) <= _SMEARED and max(paint) > _DIM:
            extent.trim_in_place(mask, colors)
        steps = width / columns, height / rows
        row, thickness = extent.measure(mask, match, steps, int(np.count_nonzero(blob.parts)) > 1)
        _, _, left, top, right, bottom, _, mean, *_ = row.tolist()
        breadth, length = sorted(((right - left) * steps[0], (bottom - top) * steps[1]))
        if (
            length < _SHORTEST * self.smallest
            or mean < 0.5 + _SURER * min(2 * self.smallest / length, 1) ** 2
            or cv2.mean(match, mask)[0] < _MOSTLY
            or thickness < _THINNEST * self.smallest
            or self._is_noise(paint, breadth, table)
        ):
            return None
        row[EDGE] = blob.row[EDGE] * (row[AREA] / blob.row[AREA]) ** 0.5
        half_area = self._half_area / (steps[0] * steps[1])
        return Shape(self._region(row, box, size_wh, half_area), box, colors, mask, paint, breadth)

    def vivid_part(self, shape: Shape) -> Shape | None:
        """A thing without the duller surface that has run into it, such as its reflection."""
        if (mask := vivid_part(shape.colors, shape.mask)) is None:
            return None
        row, _ = extent.measure(mask, mask, (1.0, 1.0), False)
        region = self._region(row, shape.box, mask.shape[::-1], 0.0)
        return shape._replace(region=region.scored(shape.region.score), mask=mask)

    def _is_noise(self, paint: Paint, breadth: float, table: np.ndarray) -> bool:
        """Whether a thing matches only by a tint that the sensor's noise could have given gray."""
        tint = (max(paint) - min(paint)) / self.light.gain
        lit = max(paint) / self.light.gain > _LIT
        if lit or tint > _PLAIN_TINT or answer(table, (sum(paint) / 3,) * 3) >= JOINED:
            return False
        steadied = min(max(_BLOTCH * max(self.size_wh) / breadth, _STEADIEST), 1)
        return tint < _SIGNIFICANT * steadied * self._noise

    def _view(self, row: list[float]) -> Box:
        """What a close look at a blob must take in."""
        inner, outer = row[LEFT : BOTTOM + 1], row[OUTER:]
        left, top, right, bottom = outer if _area(*outer) <= _BACKDROP * _area(*inner) else inner
        (across, down), (width, height) = self._cell, self.size_wh
        dx, dy = 1.25 + _MARGIN * (right - left), 1.25 + _MARGIN * (bottom - top)
        x, y = max(int((left - dx) * across), 0), max(int((top - dy) * down), 0)
        return (
            x,
            y,
            min(math.ceil((right + dx) * across), width) - x,
            min(math.ceil((bottom + dy) * down), height) - y,
        )

    def _region(
        self, row: np.ndarray, box: Box, size_wh: tuple[int, int], half_area: float
    ) -> Region:
        """A row that was measured on so many samples of a box."""
        (width, height), values = self.size_wh, row.tolist()
        x, across = box[0] / width, box[2] / size_wh[0] / width
        y, down = box[1] / height, box[3] / size_wh[1] / height
        return Region(
            x + across * values[X],
            y + down * values[Y],
            x + across * values[LEFT],
            y + down * values[TOP],
            min(x + across * values[RIGHT], 1.0),
            min(y + down * values[BOTTOM], 1.0),
            merit(row, half_area),
        )


def _area(left: float, top: float, right: float, bottom: float) -> float:
    return (right - left) * (bottom - top)
