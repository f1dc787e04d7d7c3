"""Between BGR and the 8-bit planes of video, in the two ways that every frame of a run takes."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.pixels.pictures import turned_small

Luma = tuple[float, float]  # the shares of blue and of red in luma, which fix a color matrix
BT601, BT709, BT2020 = (0.114, 0.299), (0.0722, 0.2126), (0.0593, 0.2627)


def small_bgr(
    planes: Sequence[np.ndarray],
    widths: Sequence[int],
    size_wh: tuple[int, int],
    *,
    luma: Luma,
    full_range: bool,
) -> np.ndarray:
    """Y, U and V planes, averaged down to a BGR picture. Rows may be padded past `widths`."""
    turned = [turned_small(p, size_wh, used) for p, used in zip(planes, widths, strict=True)]
    return cv2.transpose(cv2.transform(cv2.merge(turned), _to_bgr(luma, full_range)))


def to_bgr(pixels: np.ndarray, *, luma: Luma, full_range: bool) -> np.ndarray:
    """A picture whose three channels are Y, U and V, as BGR."""
    return cv2.transform(pixels, _to_bgr(luma, full_range))


def to_i420(bgr: np.ndarray, luma: Luma = BT709, full_range: bool = False) -> np.ndarray:
    """A picture of even size as the Y, U and V planes, one under another."""
    height, width = bgr.shape[:2]
    half = cv2.resize(bgr, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    out = np.empty(height * width * 3 // 2, np.uint8)
    planes = np.split(out, [height * width, height * width * 5 // 4])
    weights = np.rint(_to_yuv(luma, full_range) * 2**15).astype(np.int32)
    for picture, row, plane in zip((bgr, half, half), weights, planes, strict=True):
        _mix(picture.reshape(-1), row, plane)
    return out.reshape(-1, width)


def cropped_i420(
    planes: Sequence[np.ndarray], box: tuple[int, int, int, int], size_wh: tuple[int, int]
) -> np.ndarray:
    """A box of 4:2:0 planes, at an even size, in the layout of `to_i420`."""
    x, y, width, height = box
    parts = [cv2.resize(planes[0][y : y + height, x : x + width], size_wh)]
    half = (width + 1) // 2, (height + 1) // 2
    # From an odd place, each color sample falls between two of the old ones.
    middle = (x + half[0] - 1) / 2, (y + half[1] - 1) / 2
    for plane in planes[1:]:
        colors = cv2.getRectSubPix(plane, half, middle)
        parts.append(cv2.resize(colors, (size_wh[0] // 2, size_wh[1] // 2)))
    return np.concatenate([part.ravel() for part in parts]).reshape(-1, size_wh[0])


def _to_yuv(luma: Luma, full_range: bool) -> np.ndarray:
    """The 3×4 affine matrix from BGR."""
    blue, red = luma
    y = np.array([blue, 1 - blue - red, red])
    u, v = (np.eye(3)[0] - y) / (2 - 2 * blue), (np.eye(3)[2] - y) / (2 - 2 * red)
    black, y_span, uv_span = (0, 1, 1) if full_range else (16, 219 / 255, 224 / 255)
    return np.array([[*y * y_span, black], [*u * uv_span, 128], [*v * uv_span, 128]])


@cache
def _to_bgr(luma: Luma, full_range: bool) -> np.ndarray:
    return np.linalg.inv(np.vstack([_to_yuv(luma, full_range), [0, 0, 0, 1]]))[:3]


@compiled
def _mix(bgr: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    blue, green, red, offset = weights[0], weights[1], weights[2], weights[3] + 2**14
    for i in range(len(out)):
        # Unsigned indices spare the test for negative ones, which would keep this loop scalar.
        b, g, r = bgr[np.uint64(3 * i)], bgr[np.uint64(3 * i + 1)], bgr[np.uint64(3 * i + 2)]
        out[i] = min(np.int32(blue * b + green * g + red * r + offset) >> 15, np.int32(255))
