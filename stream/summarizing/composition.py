"""How well a frame shows its subject."""

import cv2
import numpy as np

from foveate.models.frame import Size
from foveate.summarizing.report import Box

_TOUCHING, _CLEAR = 0.02, 0.07  # of the frame: how far from an edge, since boxes are coarse
_CUT_OFF = 0.3  # what is left of its merit, for each edge that a thing touches


def wholeness(box: Box, size_wh: Size) -> float:
    """1 for a thing that is clear of the frame's edges, and less for each that may cut it."""
    (x, y, width, height), (across, down) = box, size_wh
    gaps = x / across, y / down, 1 - (x + width) / across, 1 - (y + height) / down
    return float(np.prod(np.interp(gaps, (_TOUCHING, _CLEAR), (_CUT_OFF, 1))))


def sharpness(picture: np.ndarray) -> float:
    """The finest detail against the detail one octave down, so that contrast does not count."""
    gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    fine, coarse = (
        cv2.norm(cv2.Laplacian(plane, cv2.CV_16S)) / plane.size**0.5
        for plane in (gray, cv2.pyrDown(gray))
    )
    return fine / (coarse + 1)
