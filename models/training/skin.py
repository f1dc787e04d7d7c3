"""The colors of skin, from photos of crowds whose heads are marked."""

import csv
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from sklearn.neighbors import KDTree

from foveate.kernels.pixels.colors import features, relight

_NARROWEST, _HEADS, _PIXELS = 14, 8, 24  # pixels across a head; heads a photo; pixels a head
_CHEEKS = (0.25, 0.4, 0.75, 0.85)  # left, top, right and bottom, in a head's box
_CAST, _EXPOSURE = 0.035, 0.12  # standard deviations of the changes of light
_NEIGHBORS = 40
_AXES = np.array([0.3, 1, 1], np.float32)  # lightness says least
# The share of skin's pixels that are at least as usual as a color, and the answer for that color.
_SHARES, _ANSWERS = (0.75, 0.93, 0.98, 0.992), (1, 0.5, 0.2, 0)


def skin_pixels(crowds: Path) -> np.ndarray:
    """BGR rows from a folder of `images` and a `faces.csv`, each in a slightly different light."""
    rng, heads = np.random.default_rng(0), defaultdict(list)
    with (crowds / "faces.csv").open(newline="", encoding="utf-8") as file:
        for head in csv.DictReader(file):
            x, y, width, height = (float(head[key]) for key in ("x", "y", "width", "height"))
            if width >= _NARROWEST and head["view"] != "back" and head["occluded"] == "0":
                corners = np.tile([x, y], 2) + np.tile([width, height], 2) * _CHEEKS
                heads[head["image"]].append(corners.clip(0).astype(int))
    drawn = []
    for name, boxes in heads.items():
        photo = relight(np.asarray(cv2.imread(crowds / "images" / name)))
        for left, top, right, bottom in boxes[:_HEADS]:
            if len(cheeks := photo[top:bottom, left:right].reshape(-1, 3)):
                drawn.append(rng.choice(cheeks, _PIXELS))
    pixels = np.vstack(drawn)
    light = rng.lognormal(0, _CAST, pixels.shape) * rng.lognormal(0, _EXPOSURE, (len(pixels), 1))
    return (pixels * light).clip(0, 255)


def skin_likeness(pixels: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """For each BGR color: from 0.5 up it is usual for skin, and above 0 it is possible."""
    skin = features(pixels)
    # Hats, paint and glasses lie over some cheeks. They are as often blue or green as not.
    skin = skin[(skin[:, 0] > -0.3) & (skin[:, 1] > 0.04)] * _AXES
    tree = KDTree(skin)

    def rarity(rows: np.ndarray) -> np.ndarray:
        return tree.query(rows, _NEIGHBORS)[0][:, -1]

    knots = np.quantile(rarity(skin[::4]), _SHARES)
    return np.interp(rarity(features(colors) * _AXES), knots, _ANSWERS)
