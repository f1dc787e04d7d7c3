"""Maps in color: translucent over the picture, or opaque on their own."""

import cv2
import numpy as np

from foveate.kernels.paint import tint

_COLD = 0.2  # attention below this leaves the picture as it is
_OPACITY = 0.55  # at the peak, where the thing itself must still show through


def _inferno(levels: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)


def _palette() -> np.ndarray:
    """Inferno from violet to yellow, fading in. Its black end would only soil the picture."""
    colors = _inferno(np.linspace(70, 235, 256).astype(np.uint8)).reshape(256, 3)
    alpha = 255 * _OPACITY * np.sin(np.linspace(0, np.pi / 2, 256)) ** 0.9
    return np.column_stack([colors, alpha.astype(np.uint8)])


_PALETTE = _palette()


def draw_heat(picture: np.ndarray, saliency: np.ndarray) -> None:
    warmth = np.maximum(saliency - _COLD, 0)
    tint(picture, cv2.convertScaleAbs(warmth, alpha=255 / (1 - _COLD)), _PALETTE)


def colored(values: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """A map in 0..1 as a BGR picture."""
    return cv2.resize(_inferno(cv2.convertScaleAbs(values, alpha=255)), size_wh)
