"""Picking single pixels out of a large picture, at a cost that follows how many are picked."""

import numpy as np

from foveate.kernels.compiled import compiled

type Box = tuple[int, int, int, int]  # x, y, width, height


@compiled
def _picks(start: int, length: int, count: int, limit: int) -> np.ndarray:
    """The pixel in the middle of each of `count` equal parts of a stretch, kept below `limit`."""
    places = np.empty(count, np.uint32)
    for i in range(count):
        places[i] = min(max(start + (2 * i + 1) * length // (2 * count), 0), limit - 1)
    return places


@compiled
def sampled(image: np.ndarray, box: Box, size_wh: tuple[int, int]) -> np.ndarray:
    """Evenly spaced pixels of a box in a contiguous BGR picture, whose edge goes on outside it."""
    columns = _picks(box[0], box[2], size_wh[0], image.shape[1])
    rows = _picks(box[1], box[3], size_wh[1], image.shape[0])
    result = np.empty((len(rows), len(columns), 3), np.uint8)
    for y in range(len(rows)):
        row = rows[y]
        for x in range(len(columns)):
            at = columns[x]
            b, g, r = image[row, at, 0], image[row, at, 1], image[row, at, 2]
            result[y, x, 0], result[y, x, 1], result[y, x, 2] = b, g, r
    return result


@compiled
def sampled_planes(
    planes: tuple[np.ndarray, ...],
    widths: tuple[int, ...],
    box: Box,
    size_wh: tuple[int, int],
) -> np.ndarray:
    """Likewise from Y, U and V planes, as three channels. Rows may be padded past `widths`."""
    luma, blue, red = planes
    columns = _picks(box[0], box[2], size_wh[0], widths[0])
    rows = _picks(box[1], box[3], size_wh[1], len(luma))
    across, down = np.uint32(widths[1] < widths[0]), np.uint32(len(blue) < len(luma))  # halved?
    result = np.empty((len(rows), len(columns), 3), np.uint8)
    for y in range(len(rows)):
        line, lumas = result[y], luma[rows[y]]
        blues, reds = blue[rows[y] >> down], red[rows[y] >> down]
        for x in range(len(columns)):
            at = columns[x]
            line[x, 0], line[x, 1], line[x, 2] = lumas[at], blues[at >> across], reds[at >> across]
    return result
