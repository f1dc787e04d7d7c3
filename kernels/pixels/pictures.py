"""Checking and resizing the pictures that callers hand in."""

from functools import lru_cache

import cv2
import numpy as np

from foveate.kernels.compiled import compiled


def as_bgr(image: np.ndarray) -> np.ndarray:
    """A gray, BGR or BGRA uint8 picture as contiguous BGR. It is copied only if it has to be."""
    if not isinstance(image, np.ndarray):
        raise TypeError(
            f"the image must be a NumPy array, not {type(image).__name__}: "
            "read files with foveate.open(), and check that the read succeeded"
        )
    if image.dtype != np.uint8:
        raise TypeError(
            f"the image must have dtype uint8, not {image.dtype}: "
            "scale it to 0..255, then use .astype('uint8')"
        )
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or channels not in (1, 3, 4) or not image.size:
        raise ValueError(
            f"the image has shape {image.shape}: pass (height, width) for gray, "
            "or (height, width, 3 or 4) for BGR or BGRA, with at least one pixel"
        )
    image = np.ascontiguousarray(image)
    if channels == 3:
        return image
    if channels == 4 and image[..., 3].any():  # a screen grab leaves its fourth byte at 0
        cover = cv2.cvtColor(image, cv2.COLOR_RGBA2mRGBA)
        return cover[..., :3] + (255 - cover[..., 3:])  # over white, as a picture file is shown
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def resize(image: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """A BGR picture at another size, averaged where it shrinks. Returns `image` if it fits.

    The average is `cv2.INTER_AREA`'s to within rounding. OpenCV is quick at it only for whole
    ratios, and this is the one step that touches every pixel of a frame.
    """
    height, width = image.shape[:2]
    if (width, height) == size_wh:
        return image
    if width < size_wh[0] or height < size_wh[1]:
        least = min(width, size_wh[0]), min(height, size_wh[1])
        return cv2.resize(resize(image, least), size_wh, interpolation=cv2.INTER_LINEAR)
    rows = np.ascontiguousarray(image).reshape(height, -1)
    rows.flags.writeable = False  # one compiled version then serves read-only pictures too
    line = np.zeros(3 * width + 1, np.uint16)
    # Each pixel's three 16-bit channels, read as one 64-bit number, are weighed by one multiply.
    pixels = np.ndarray(width, "<u8", line, strides=6)
    small = np.empty((size_wh[1], size_wh[0], 3), np.uint8)
    _shrink(rows, *_shares(height, size_wh[1]), *_shares(width, size_wh[0]), line, pixels, small)
    return small


@lru_cache(maxsize=64)
def _shares(source: int, result: int) -> tuple[np.ndarray, np.ndarray]:
    """For each result pixel, its first source pixel, and the 256ths that it takes from there on."""
    taps = source // result if source % result == 0 else min(source // result + 2, source)
    first, shares = np.empty(result, np.uint32), np.empty((result, taps), np.uint16)
    _fill_shares(source, first, shares)
    return first, shares


@compiled
def _fill_shares(source: int, first: np.ndarray, shares: np.ndarray) -> None:
    result, taps = shares.shape
    for i in range(result):
        first[i], given = min(i * source // result, source - taps), 0
        for tap in range(taps):
            covered = (first[i] + tap + 1) * result - i * source  # where `source` is all of it
            edge = min(max((256 * covered + source // 2) // source, 0), 256)
            shares[i, tap], given = edge - given, edge


@compiled
def _shrink(
    rows: np.ndarray,
    first_row: np.ndarray,
    row_shares: np.ndarray,
    first_column: np.ndarray,
    column_shares: np.ndarray,
    line: np.ndarray,
    pixels: np.ndarray,
    small: np.ndarray,
) -> None:
    length, totals = rows.shape[1], np.empty(len(first_column), np.uint64)
    for y in range(len(first_row)):
        for i in range(length):
            line[i] = 128  # rounds to nearest
        for tap in range(row_shares.shape[1]):
            row, share = rows[first_row[y] + tap], row_shares[y, tap]
            for i in range(length if share else 0):
                line[i] += share * row[i]
        for i in range(length):
            line[i] >>= 8
        for x in range(len(totals)):
            totals[x] = 0x80_0080_0080
        for tap in range(np.uint64(column_shares.shape[1])):
            for x in range(len(totals)):
                totals[x] += pixels[first_column[x] + tap] * column_shares[x, tap]
        for x in range(len(totals)):
            for channel in range(3):
                small[y, x, channel] = totals[x] >> np.uint64(16 * channel + 8)
