"""Translucent painting on BGR uint8 pictures, in place."""

import cv2
import numpy as np

from foveate.kernels.compiled import compiled

Color = tuple[int, int, int]
Point = tuple[float, float]

_GRID_WH = 256, 72  # the map is resampled smoothly onto this grid, and linearly from there


def tint(image: np.ndarray, levels: np.ndarray, palette: np.ndarray, width: int) -> None:
    """Lay a small uint8 map over a contiguous picture, up to `width`, through a palette.

    That is (256, 4), in BGRA. Level 0 must be transparent: what has that level is not touched.
    """
    height = len(image)
    grid_wh = min(width, _GRID_WH[0]), min(height, _GRID_WH[1])
    grid = cv2.resize(levels, grid_wh, interpolation=cv2.INTER_CUBIC)
    grid = cv2.copyMakeBorder(grid, 1, 1, 0, 0, cv2.BORDER_REPLICATE)
    rows = cv2.resize(grid, (width, len(grid)))
    table = palette.astype(np.uint16)
    table[:, :3] = table[:, :3] * table[:, 3:] // 256  # premultiplied
    table[:, 3] = 256 - table[:, 3]  # the share of the picture that remains
    warm = np.logical_or(rows[:-1], rows[1:])  # in each band, between one row and the next
    starts = np.where(warm.any(axis=1), warm.argmax(axis=1), width)
    stops = np.where(starts < width, width - warm[:, ::-1].argmax(axis=1), 0)
    scratch = np.empty((2, 2, 3 * width), np.uint16)
    _tint(image.reshape(height, -1), rows, starts, stops, table, scratch)


@compiled
def _tint(
    image: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    table: np.ndarray,
    scratch: np.ndarray,
) -> None:
    ready = 0  # how many rows have been looked up; the last two are in `scratch`
    for y in range(len(image)):
        place = (y + 0.5) * (len(rows) - 2) / len(image) + 0.5
        band = int(place)
        while ready < band + 2:
            first, second = max(ready - 1, 0), min(ready, len(starts) - 1)  # the bands it serves
            start, stop = min(starts[first], starts[second]), max(stops[first], stops[second])
            keep, add = scratch[ready % 2, 0, 3 * start :], scratch[ready % 2, 1, 3 * start :]
            _look_up(rows[ready, start:stop], table, keep, add)
            ready += 1
        above, below = scratch[band % 2], scratch[1 - band % 2]
        start, stop = 3 * starts[band], 3 * stops[band]
        _blend(
            image[y, start:stop],
            (above[0, start:], above[1, start:], below[0, start:], below[1, start:]),
            np.uint16((place - band) * 128),
        )


@compiled
def _look_up(levels: np.ndarray, table: np.ndarray, keep: np.ndarray, add: np.ndarray) -> None:
    for x in range(len(levels)):
        level = levels[x]
        blue, green, red, rest = table[level, 0], table[level, 1], table[level, 2], table[level, 3]
        keep[3 * x], keep[3 * x + 1], keep[3 * x + 2] = rest, rest, rest
        add[3 * x], add[3 * x + 1], add[3 * x + 2] = blue, green, red


@compiled
def _blend(line: np.ndarray, edges: tuple[np.ndarray, ...], below: np.uint16) -> None:
    """`below` is in 128ths, so that every sum fits 16 bits. The casts tell the compiler so."""
    keep_above, add_above, keep_below, add_below = edges
    above = np.uint16(128 - below)
    for i in range(len(line)):
        keep = np.uint16(np.uint16(keep_above[i] * above + keep_below[i] * below) >> 7)
        add = np.uint16(add_above[i] * above + add_below[i] * below)
        line[i] = np.uint16(np.uint16(line[i] * keep) + np.uint16(2 * add)) >> 8


def stroke(
    image: np.ndarray, start: Point, end: Point, radius: float, color: Color, opacity: float = 1.0
) -> None:
    """Paint all that lies within `radius` of a segment: a smooth line, a pill or a disc."""
    x0, y0, x1, y1 = map(float, (*start, *end))  # one signature, so one compilation
    _stroke(image, x0, y0, x1, y1, float(radius), float(opacity), color)


@compiled
def _stroke(
    image: np.ndarray,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    radius: float,
    opacity: float,
    color: Color,
) -> None:
    dx, dy, reach = x1 - x0, y1 - y0, radius + 0.5
    solid = max(reach - 1, 0) ** 2  # only the rim needs a root
    inverse = 1 / max(dx * dx + dy * dy, 1e-9)
    top, bottom = int(min(y0, y1) - reach), int(max(y0, y1) + reach) + 1
    for y in range(max(top, 0), min(bottom, image.shape[0])):
        # Only the part of the segment that is within reach of this row can color it.
        xa, xb = x0, x1
        if abs(dy) > 1e-6:
            xa = x0 + dx * min(max((y - reach - y0) / dy, 0.0), 1.0)
            xb = x0 + dx * min(max((y + reach - y0) / dy, 0.0), 1.0)
        left, right = int(min(xa, xb) - reach), int(max(xa, xb) + reach) + 1
        for x in range(max(left, 0), min(right, image.shape[1])):
            along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
            across_x, across_y = x - x0 - along * dx, y - y0 - along * dy
            squared = across_x * across_x + across_y * across_y
            if squared < solid:
                _mix(image, x, y, color, int(256 * opacity))
            elif squared < reach * reach:
                _mix(image, x, y, color, int(256 * opacity * (reach - np.sqrt(squared))))


def stamp(
    image: np.ndarray, mask: np.ndarray, center: Point, color: Color, opacity: float = 1.0
) -> None:
    """Paint through a uint8 mask, such as a word. What falls outside the picture is left out."""
    left, top = round(center[0] - (mask.shape[1] - 1) / 2), round(center[1] - (len(mask) - 1) / 2)
    _stamp(image, mask, left, top, color, float(opacity))


@compiled
def _stamp(
    image: np.ndarray, mask: np.ndarray, left: int, top: int, color: Color, opacity: float
) -> None:
    for y in range(max(top, 0), min(top + mask.shape[0], image.shape[0])):
        for x in range(max(left, 0), min(left + mask.shape[1], image.shape[1])):
            if mask[y - top, x - left]:
                _mix(image, x, y, color, int(opacity * (mask[y - top, x - left] + 1)))


@compiled
def _mix(image: np.ndarray, x: int, y: int, color: Color, share: int) -> None:
    """Move one pixel towards a color, by `share` 256ths."""
    for channel in range(3):
        image[y, x, channel] = (image[y, x, channel] * (256 - share) + color[channel] * share) >> 8
