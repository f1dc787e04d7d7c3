"""Checking and resizing the pictures that callers hand in."""

import cv2
import numpy as np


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
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def resize(image: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """A BGR picture at another size, averaged where it shrinks. Returns `image` if it fits."""
    if image.shape[1::-1] == size_wh:
        return image
    return cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA)
