"""A thing's portrait: all things at one size, brightness and hue, with their scenes left out."""

import math

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features, hue_turn

SIDE = 64
_FILL = 54 / SIDE  # the share of that side which the thing's longer one takes
_RIM = 5  # pixels of the pen that goes over the outline, so that the thing's own edge shows
_BLANK, _BRIGHTNESS = 112, 160


def square_around(outline: np.ndarray) -> tuple[np.ndarray, float]:
    """The corner and side of the square that is portrayed, for an outline of (x, y) rows."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    side = float((high - low).max()) / _FILL
    return (low + high - side) / 2, side


def portrait(square: np.ndarray, outline: np.ndarray, hue: float) -> np.ndarray:
    """The thing in a BGR picture of SIDE pixels, turned so that `hue` becomes red.

    `outline` is a convex polygon, in fractions of the square.
    """
    corners = [np.rint(SIDE * outline - 0.5).astype(np.int32)]
    inside = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), corners, (1,))
    gain = _BRIGHTNESS / max(*cv2.mean(square, inside), _BRIGHTNESS / 8)
    cv2.polylines(inside, corners, True, (1,), _RIM)
    blank = np.full_like(square, _BLANK)
    return cv2.copyTo(cv2.transform(square, gain * hue_turn(hue)), inside, blank)


def relief(portrait: np.ndarray) -> float:
    """How much a portrait varies well inside its outline, apart from fine noise."""
    blank = cv2.inRange(portrait, (_BLANK,) * 3, (_BLANK,) * 3)
    inner = cv2.erode(cv2.bitwise_not(blank), np.ones((3 * _RIM,) * 2, np.uint8), borderValue=(0,))
    _, spreads = cv2.meanStdDev(cv2.blur(portrait, (3, 3)), mask=inner)
    return float(spreads.max()) if inner.any() else math.inf  # one channel may be burnt out


def hue_of(colors: np.ndarray) -> float:
    """The mean hue of BGR rows, in radians from red toward yellow."""
    _, across, along = features(colors).mean(axis=0)
    return math.atan2(along, across)
