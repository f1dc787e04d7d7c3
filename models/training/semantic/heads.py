"""Model-labelled head boxes, for the photos where nobody has marked any.

The marked heads are small and in crowds. These add large, sharp ones, and scenes with none.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.models.training.gaze import Photo
from foveate.models.training.semantic.backbone import LAST_LAYER, features_file
from foveate.models.training.semantic.teacher import Labels

_MAYBE, _HEAD, _SURELY = 0.15, 0.4, 0.7  # levels of the teacher's map
# The teacher marks animals' heads too. Likeness to the marked heads tells them apart.
_ANIMAL, _HUMAN = 0.36, 0.48
_FEWEST_PATCHES = 4  # a smaller head's box is too coarse


class Heads(NamedTuple):
    boxes: np.ndarray  # rows of x, y, width and height, in pixels
    unsure: np.ndarray  # uint8 at the photo's size: 255 where there may be another head


def heads(photos: list[Photo], labels: list[Labels], work: Path) -> list[Heads]:
    known = [
        _likeness(photo, label.heads > _HEAD, work)
        for photo, label in zip(photos, labels, strict=True)
        if photo.heads is not None and label.heads.max() > _HEAD
    ]
    return [
        _heads(p, label, np.array(known), work) for p, label in zip(photos, labels, strict=True)
    ]


def _likeness(photo: Photo, patches: np.ndarray, work: Path) -> np.ndarray:
    """The unit mean of some patches' most abstract features."""
    features = np.load(features_file(photo.path, work), mmap_mode="r")
    mean = features[patches][:, LAST_LAYER].astype(np.float32).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _heads(photo: Photo, label: Labels, known: np.ndarray, work: Path) -> Heads:
    shape = photo.read().shape[:2]
    if photo.heads is not None:  # the smallest heads, and those seen from behind, are not marked
        return Heads(photo.heads, np.uint8(255) * (resampled(label.heads, shape) > _HEAD))
    boxes, doubt = [], label.heads.copy()
    count, blobs = cv2.connectedComponents((label.heads > _MAYBE).astype(np.uint8), connectivity=4)
    for blob in (blobs == number for number in range(1, count)):
        chance = label.heads * blob
        core = chance > chance.max() / 2
        human = (known @ _likeness(photo, core, work)).max()
        if human < _ANIMAL:
            doubt[blob] = 0
        elif human > _HUMAN and chance.max() > _SURELY and core.sum() >= _FEWEST_PATCHES:
            outline = (resampled(chance, shape) > _HEAD).astype(np.uint8)
            x, y, width, height = cv2.boundingRect(outline)
            if 0.55 < width / height < 1.2 and outline.sum() > 0.64 * width * height:  # one head
                boxes.append((x, y, width, height))
    unsure = np.uint8(255) * (resampled(doubt, shape) > _MAYBE / 2)
    return Heads(np.array(boxes, float).reshape(-1, 4), unsure)
