"""Telling a lesson that would give a trustworthy target from one that would not."""

import cv2
import numpy as np

from foveate.kernels.pixels.colors import relight
from foveate.models.targets.marks import MOST_COVERED, Example
from foveate.models.targets.recognition import LEGIBLE

_SMALLEST_COLOR = 8  # pixels of the longer side. In less, every pixel is mixed with the scene.
_FAINTEST_OUTLINE = 22  # levels of difference across it
_LARGE = 100  # pixels of the longer side
_SWATCH = 6  # the most that the levels of a plain sample of color vary
_MOST_OF_SCENE = 0.2

APART = "check the mark, or use a picture of it against another background"


def check_mark(example: Example, *, color_only: bool) -> None:
    """Refuse a mark that is too small, that leaves no scene, or that has no thing under it."""
    image, mask = example
    _, _, width, height = cv2.boundingRect(mask)
    least = _SMALLEST_COLOR if color_only else LEGIBLE
    if max(width, height) < least:
        other_way = ", or teach only its color" * (max(width, height) >= _SMALLEST_COLOR)
        raise ValueError(
            f"the marked thing is too small to learn, at {width}×{height} pixels where {least} "
            f"are needed: use a closer picture of it{other_way}"
        )
    if color_only and mask.all() and image.std(axis=(0, 1)).max() < _SWATCH / 2:
        return
    edges = sum(edge.any() for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    if edges > 2 or mask.mean() > MOST_COVERED:
        raise ValueError(
            "the mark takes in the whole picture or its background, and not one thing: "
            "mark a thing that has some of its scene around it"
        )
    # A large thing's edge is softer, and marked less well.
    reach = 3 if max(width, height) > _LARGE else 2
    around = np.ones((2 * reach + 1,) * 2)
    across = cv2.morphologyEx(cv2.blur(relight(image), (3, 3)), cv2.MORPH_GRADIENT, around)
    outline = mask > cv2.erode(mask, np.ones((3, 3)))
    if np.median(across[outline].max(axis=1)) < _FAINTEST_OUTLINE:
        raise ValueError(f"nothing at the mark stands out from what is around it: {APART}")


def check_colors(thing: np.ndarray, scene: np.ndarray) -> None:
    """Refuse a net by its answers to the thing's pixels, and to those of the rest of the scene."""
    if np.mean(thing >= 0.5) < 0.5:
        raise ValueError(f"the marked thing's colors do not set it apart from its scene: {APART}")
    if len(scene) and (share := np.mean(scene >= 0.5)) > _MOST_OF_SCENE:
        raise ValueError(
            f"{share:.0%} of the rest of the scene has the marked thing's colors too: {APART}"
        )
