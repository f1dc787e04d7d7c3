"""Maps in color: translucent over the picture, or opaque on their own."""

import cv2
import numpy as np

from foveate.kernels.pixels.paint import tint

_GAMMA = 0.75  # attention is peaked, and the lesser peaks should show too
_OPACITY = 0.6  # at the peak, where the thing itself must still show through
_INFERNO = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(256, 3)


def _palette() -> np.ndarray:
    """Inferno from violet to yellow, fading in. Its black end would only soil the picture."""
    colors = _INFERNO[np.linspace(90, 235, 256).astype(np.uint8)]
    alpha = 255 * _OPACITY * np.sin(np.linspace(0, np.pi / 2, 256)) ** 0.9
    return np.column_stack([colors, alpha.astype(np.uint8)])


_PALETTE = _palette()


def draw_heat(picture: np.ndarray, saliency: np.ndarray, width: int) -> None:
    """Only what rises above the map's average is tinted, or a broad map would hide everything."""
    cold = min(0.04 + 1.2 * float(saliency.mean()), 0.7)
    warmth = (np.maximum(saliency - cold, 0) / (1 - cold)) ** _GAMMA
    tint(picture, cv2.convertScaleAbs(warmth, alpha=255), _PALETTE, width)


def fill_colored(values: np.ndarray, picture: np.ndarray) -> None:
    """Show a map in 0..1 over the whole of a BGR picture."""
    colors = _INFERNO.take(np.asarray(cv2.convertScaleAbs(values, alpha=255), np.uint8), axis=0)
    cv2.resize(colors, picture.shape[1::-1], picture)
