"""Where a crop can be: as large as fits inside the black bars, and so free along one axis only."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from foveate.kernels.pixels.bars import Bars, black_bars
from foveate.models.frame import Frame, Size
from foveate.models.geometry.sizes import working_size
from foveate.models.result import Box

ACROSS, DOWN = 0, 1
CELLS = 160  # along the free axis of a frame: a crop's places are about one cell apart
_LIT = 8  # gray levels above its bar at which a line belongs to the picture


class Window(NamedTuple):
    first: Box  # the crop at its leftmost or topmost
    axis: int
    travel: int  # pixels that it can move from there
    side: int  # the frame's length along the axis

    @classmethod
    def inside(cls, picture: Box, size_wh: Size, ratio: float, *, even: bool) -> Self:
        """Video is stored in pairs of pixels, so `even` sides spare it padding."""
        x, y, *room = picture
        unit = 2 if even and min(room) > 1 else 1
        most = [side // unit for side in room]
        width = min(max(round(most[DOWN] * ratio), 1), most[ACROSS])
        height = most[DOWN] if width < most[ACROSS] else round(width / ratio)
        size = unit * width, unit * min(max(height, 1), most[DOWN])
        spare = room[ACROSS] - size[ACROSS], room[DOWN] - size[DOWN]
        axis = ACROSS if spare[ACROSS] >= spare[DOWN] else DOWN
        return cls((x, y, *size), axis, spare[axis], size_wh[axis])

    @property
    def length(self) -> float:
        """The crop's length along the axis, as a fraction of the frame."""
        return self.first[2 + self.axis] / self.side

    @property
    def places(self) -> int:
        """How many it has. The number is odd, so that one of them is the middle."""
        return 2 * math.ceil(CELLS * self.travel / self.side / 2) + 1

    def middles(self) -> np.ndarray:
        """The crop's middle at each place, as a fraction of the frame."""
        edges = self.first[self.axis] + np.linspace(0, self.travel, self.places)
        return edges / self.side + self.length / 2

    def boxes(self, places: np.ndarray) -> np.ndarray:
        """A row of x, y, width and height for each place, whole or not."""
        boxes = np.tile(self.first, (len(places), 1))
        shares = np.clip(places / max(self.places - 1, 1), 0, 1)
        boxes[:, self.axis] += np.rint(shares * self.travel + 1e-6).astype(int)  # ties go one way
        return boxes


class Picture:
    """Finds what lies inside a shot's black bars. A bar is black in every frame of the shot."""

    def __init__(self) -> None:
        self._bars = Bars()
        self._brightest: np.ndarray | None = None
        self._witness: Frame
        self._light = 0.0
        self._found: tuple[tuple[Bars, Size], Box] | None = None

    def cut(self) -> None:
        self._brightest = None

    def see(self, frame: Frame) -> None:
        small = frame.resized(working_size(frame.size_wh))
        light = sum(cv2.mean(small))
        if self._brightest is None or light > self._light:
            self._witness, self._light = frame, light
        self._brightest = small if self._brightest is None else cv2.max(self._brightest, small)

    def box(self) -> Box:
        assert self._brightest is not None
        self._bars = bars = black_bars(self._brightest, self._bars)
        size_wh = self._witness.size_wh
        if not any(bars):
            return 0, 0, *size_wh
        if not self._found or self._found[0] != (bars, size_wh):
            self._found = (bars, size_wh), self._exactly(bars, *self._brightest.shape[:2])
        return self._found[1]

    def _exactly(self, bars: Bars, rows: int, columns: int) -> Box:
        """Bars were found in a small picture, whose pixels are many of the frame's."""
        width, height = self._witness.size_wh
        gray = cv2.cvtColor(self._witness.resized((width, height)), cv2.COLOR_BGR2GRAY)
        down, across = gray.mean(axis=1), gray.mean(axis=0)
        top, bottom = _depth(down, bars.top, rows), _depth(down[::-1], bars.bottom, rows)
        left, right = _depth(across, bars.left, columns), _depth(across[::-1], bars.right, columns)
        return left, top, max(width - left - right, 1), max(height - top - bottom, 1)


def _depth(levels: np.ndarray, coarse: int, lines: int) -> int:
    """The depth of the bar that begins `levels`, and that covers `coarse` lines in `lines`."""
    if not coarse:
        return 0
    scale = len(levels) / lines
    surely_in, surely_out = int((coarse - 1) * scale), math.ceil((coarse + 1) * scale)
    rise = levels[surely_in : surely_out + 1] - levels[: surely_in + 1].min()
    if rise.max() < _LIT:
        return surely_out
    return surely_in + int(np.argmax(rise > rise.max() / 2))
