"""Parting a thing from a duller surface of the same hue."""

import cv2
import numpy as np

_DULLER = 0.7  # the most color that the rest may have, over the part's, to be another surface
_LEAST, _MOST = 0.15, 0.9  # the part's share of the mask
_PIECE = 0.25  # of the largest piece of it: any smaller one is left out


def vivid_part(colors: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    """The more colorful part of a mask over a BGR picture, or None if it is all much alike."""
    blue, green, red = cv2.split(colors)
    chroma = np.maximum(np.maximum(blue, green), red) - np.minimum(np.minimum(blue, green), red)
    values = chroma[mask > 0]
    split, _ = cv2.threshold(values[None], 0, 1, cv2.THRESH_OTSU)
    above = values > split
    if not _LEAST < above.mean() < _MOST or values[~above].mean() > _DULLER * values[above].mean():
        return None
    part = ((chroma > split) & (mask > 0)).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(part, connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return np.take(areas >= _PIECE * areas.max(), labels.astype(int)).astype(np.uint8)
