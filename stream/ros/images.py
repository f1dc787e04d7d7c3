"""The pixels of `Image` and `CompressedImage` messages, as BGR."""

from typing import Any, NamedTuple

import cv2
import numpy as np


class Layout(NamedTuple):
    channels: int
    sample_bytes: int
    to_bgr: int | None  # OpenCV's conversion


_ORDERS = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
}
_LAYOUTS = {
    f"{order}{8 * size}": Layout(channels, size, to_bgr)
    for order, (channels, to_bgr) in _ORDERS.items()
    for size in (1, 2)
}
_LAYOUTS |= dict.fromkeys(["yuv422", "uyvy"], Layout(2, 1, cv2.COLOR_YUV2BGR_UYVY))
_LAYOUTS |= dict.fromkeys(["yuv422_yuy2", "yuyv"], Layout(2, 1, cv2.COLOR_YUV2BGR_YUY2))
# What cv_bridge calls an OpenCV picture when it is given no encoding.
_PLAIN = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16"}
_LAYOUTS |= {name: _LAYOUTS[meant] for name, meant in _PLAIN.items()}
# Luma, and then pairs of chroma: at half size both ways, or for nv24, for every pixel.
_TWO_PLANES = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21, "nv24": None}
# BT.601 in its limited range, as OpenCV reads the others. Rows give B, G and R from Y, U, V and 1.
_BT601 = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_FROM_YUV = np.c_[_BT601, -_BT601 @ (16, 128, 128)]


class Decoder:
    """Decodes the messages of one topic. A bad one raises ValueError with the cause."""

    def __init__(self) -> None:
        self._bits = 8  # how many of 16 the camera has been seen to use

    def __call__(self, message: Any) -> np.ndarray:
        read = _unpack if hasattr(message, "encoding") else _decompress
        pixels, to_bgr = read(message)
        if pixels.itemsize == 2:
            # Cameras put 10, 12 or 14 bits at the low end, and no field says so.
            used = int(pixels.max()).bit_length()
            self._bits = max(self._bits, used + used % 2)
            pixels = (pixels >> (self._bits - 8)).astype(np.uint8)
        return pixels.copy() if to_bgr is None else cv2.cvtColor(pixels, to_bgr)


def _unpack(image: Any) -> tuple[np.ndarray, int | None]:
    if image.encoding in _TWO_PLANES:
        return _unpack_planes(image), None
    if image.encoding not in _LAYOUTS:
        raise ValueError(f"the encoding {image.encoding!r} is not RGB, BGR, mono, Bayer or YUV")
    channels, size, to_bgr = _LAYOUTS[image.encoding]
    width, height, data = image.width, image.height, image.data
    row = width * channels * size
    step = image.step or row  # scripts that fill a message themselves often leave it out
    if not 0 < row <= step or not 0 < step * height <= len(data) or (channels == 2 and width % 2):
        raise _misfit(image, step)
    rows = data[: step * height].reshape(height, step)[:, :row]
    samples = rows.view(f"{'>' if image.is_bigendian else '<'}u{size}")
    return samples.reshape(height, width, channels), to_bgr


def _unpack_planes(image: Any) -> np.ndarray:
    width, height, data, to_bgr = image.width, image.height, image.data, _TWO_PLANES[image.encoding]
    rows = 3 * height if to_bgr is None else 3 * height // 2
    # The step is the luma plane's, though some drivers give all the bytes over the height.
    step = image.step or width
    if step * height == len(data) and rows:
        step = len(data) // rows
    odd = to_bgr is not None and (width % 2 or height % 2)
    if odd or not 0 < width <= step or not 0 < step * rows <= len(data):
        raise _misfit(image, image.step or width)
    lines = data[: step * rows].reshape(rows, step)
    if to_bgr is not None:
        return cv2.cvtColor(lines[:, :width], to_bgr)
    chroma = lines[height:].reshape(height, step, 2)[:, :width]
    return cv2.transform(np.dstack([lines[:height, :width], chroma]), _FROM_YUV)


def _misfit(image: Any, step: int) -> ValueError:
    return ValueError(
        f"{len(image.data)} bytes with a step of {step} "
        f"are not a {image.width}×{image.height} {image.encoding} picture"
    )


def _decompress(image: Any) -> tuple[np.ndarray, int | None]:
    try:
        pixels = cv2.imdecode(image.data, cv2.IMREAD_UNCHANGED)
    except cv2.error:  # no bytes, or a size past OpenCV's limit
        pixels = None
    if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"the {image.format!r} data is not a readable JPEG or PNG picture")
    if pixels.ndim == 3:
        return pixels, cv2.COLOR_BGRA2BGR if pixels.shape[2] == 4 else None
    # image_transport writes "bayer_rggb8; png compressed", and leaves the mosaic as it is.
    encoding = image.format.partition(";")[0]
    mosaic = encoding.startswith("bayer") and encoding in _LAYOUTS
    return pixels, _LAYOUTS[encoding if mosaic else "mono8"].to_bgr
