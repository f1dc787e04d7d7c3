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

    The average is `cv2.INTER_AREA`'s to within rounding. OpenCV is quick at it only for a
    ratio of two, and this is the one step that touches every pixel of a frame.
    """
    height, width = image.shape[:2]
    if (width, height) == size_wh:
        return image
    if width < size_wh[0] or height < size_wh[1]:
        least = min(width, size_wh[0]), min(height, size_wh[1])
        return cv2.resize(resize(image, least), size_wh, interpolation=cv2.INTER_LINEAR)
    if (width, height) == (2 * size_wh[0], 2 * size_wh[1]):
        return cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA)
    return cv2.transpose(turned_small(np.ascontiguousarray(image), size_wh))


def turned_small(
    image: np.ndarray, size_wh: tuple[int, int], used: int | None = None
) -> np.ndarray:
    """The first `used` columns of a contiguous picture, averaged down to a size, and transposed.

    Rows add up many pixels at a time. So this shrinks the height, turns, and does so again.
    """
    (width, height), (rows, columns, *channels) = size_wh, image.shape
    length = image.size // rows
    # One block serves both. Two large ones would go back to the system on each frame.
    scratch, small = (
        np.empty((2, height, length), np.uint8),
        np.empty((width, height, *channels), np.uint8),
    )
    short, turned = scratch[0], scratch[1].reshape(columns, height, *channels)
    _fill_shorter(image.reshape(rows, length), short)
    cv2.transpose(short.reshape(height, columns, *channels), turned)
    _fill_shorter(turned.reshape(columns, -1)[:used], small.reshape(width, -1))
    return small


def _fill_shorter(rows: np.ndarray, short: np.ndarray) -> None:
    rows.setflags(write=False)  # one compiled version then serves read-only pictures too
    _fill_averages(rows, *_shares(len(rows), len(short)), short)


@lru_cache(maxsize=256)
def _shares(source: int, result: int) -> tuple[np.ndarray, np.ndarray]:
    """For each result row, its source rows, and the 256ths that it takes from each."""
    starts = np.arange(result)[:, None] * source
    rows = starts // result + np.arange(source // result + 2)
    covered = (rows + 1) * result - starts  # where `source` is all of the result row
    edges = np.minimum((256 * covered + source // 2) // source, 256)
    shares = np.diff(edges, prepend=0).astype(np.uint16)
    return np.minimum(rows, source - 1).astype(np.uint32), shares


@compiled
def _fill_averages(
    rows: np.ndarray, taken: np.ndarray, shares: np.ndarray, short: np.ndarray
) -> None:
    """It reads one row at a time, in order, which lets the processor fetch ahead."""
    sums = np.empty(rows.shape[1], np.uint16)
    for y in range(len(short)):
        row, share = taken[y, 0], shares[y, 0]
        for i in range(len(sums)):
            sums[i] = 128 + share * rows[row, i]  # rounds to nearest
        for tap in range(1, shares.shape[1]):
            row, share = taken[y, tap], shares[y, tap]
            for i in range(len(sums) if share else 0):
                sums[i] += share * rows[row, i]
        for i in range(len(sums)):
            short[y, i] = sums[i] >> 8
