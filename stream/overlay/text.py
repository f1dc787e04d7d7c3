"""Words on pictures."""

from functools import lru_cache

import cv2
import numpy as np

from foveate.kernels.pixels.paint import Color, Point, stamp, stroke

INK: Color = (24, 18, 16)
WHITE: Color = (255, 255, 255)

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_DRAWN_AT = 2.0  # words are drawn large and then reduced, which is smoother than drawing small
_PEN = 6  # pixels at that scale
_LONGEST = 32  # characters; a target's name may be of any length
_SMALLEST = 6  # pixels; a lower label would be a blot


@lru_cache(maxsize=128)
def _lettering(text: str, height: int) -> np.ndarray:
    """A mask of `text`, `height` pixels high, with its capitals in the middle half."""
    probe = np.zeros((128, 128), np.uint8)  # the height that OpenCV reports is not the capitals'
    cv2.putText(probe, "H", (8, 100), _FONT, _DRAWN_AT, 255, _PEN)
    capital = cv2.boundingRect(probe)[3]
    (width, _), _ = cv2.getTextSize(text, _FONT, _DRAWN_AT, _PEN)
    mask = np.zeros((2 * capital, width + _PEN), np.uint8)
    cv2.putText(mask, text, (_PEN // 2, capital * 3 // 2), _FONT, _DRAWN_AT, 255, _PEN)
    size_wh = max(round(mask.shape[1] * height / len(mask)), 1), height
    return cv2.resize(mask, size_wh, interpolation=cv2.INTER_AREA)


def draw_label(
    picture: np.ndarray,
    text: str,
    at: Point,
    height: float,
    *,
    fill: Color = INK,
    color: Color = WHITE,
    opacity: float = 1.0,
    centered: bool = False,
    edge: float = 0.0,
) -> None:
    """Write on a pill whose left end, or center, is `at`. It shifts to stay in the picture.

    `edge` is the width of an outline in the color of the words.
    """
    if height < _SMALLEST:
        return
    mask = _lettering(text[:_LONGEST], round(0.9 * height))
    radius = height / 2
    straight = max(mask.shape[1] / 2 - 0.45 * radius, 0)  # half the length between the round ends
    half = straight + radius
    x = max(min(at[0] + (0 if centered else half), picture.shape[1] - half), half)
    y = max(min(at[1], picture.shape[0] - radius), radius)
    ends = (x - straight, y), (x + straight, y)
    if edge:
        stroke(picture, *ends, radius, color, 0.85 * opacity)
    stroke(picture, *ends, radius - edge, fill, (1.0 if edge else 0.9) * opacity)
    stamp(picture, mask, (x, y), color, opacity)
