"""Turning what a user marks, a mask, a box or a point, into the pixels of the thing."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features
from foveate.kernels.pixels.pictures import as_bgr, resize

_LONG_SIDE = 384  # finer than either model looks
_BINS = 12  # along each axis of color


class Example(NamedTuple):
    image: np.ndarray  # BGR
    mask: np.ndarray  # uint8, 1 on the thing


def examples(images: Any, masks: Any, boxes: Any, points: Any) -> list[Example]:
    """Each picture, reduced, with its mask. The arguments are those of `Target.learn`."""
    ways = [(masks, _from_mask), (boxes, _from_box), (points, _from_point)]
    given = [way for way in ways if way[0] is not None]
    if len(given) != 1:
        raise ValueError("mark the thing to learn in one way: with masks, boxes or points")
    ((marks, to_mask),) = given
    marks = _several(marks) if marks is masks else [marks] if np.ndim(marks) < 2 else marks
    found = []  # a picture at a time, so that a folder of large ones need not fit in memory
    for picture, mark in zip_longest(_several(images), marks, fillvalue=...):
        if picture is ... or mark is ...:
            lacking = "marks" if mark is ... else "pictures"
            raise ValueError(f"there are too few {lacking}: give one mark for each picture")
        image = as_bgr(picture)
        size = np.array(image.shape[1::-1])
        width, height = np.ceil(size * min(_LONG_SIDE / size.max(), 1)).astype(int).tolist()
        small = resize(image, (width, height))
        found.append(Example(small, to_mask(small, mark, size).astype(np.uint8)))
    if not any(example.mask.any() for example in found):
        raise ValueError("nothing is marked, or too little to see: use a closer picture of it")
    return found


def color_bins(bgr: np.ndarray) -> np.ndarray:
    """The histogram bin of each color."""
    levels = ((features(bgr) + 1) * _BINS / 2).astype(int).clip(0, _BINS - 1)
    return levels @ [_BINS**2, _BINS, 1]


def _several(pictures: Any) -> Iterable:
    """One picture or any number, as any number. Nobody stacks pictures 4 pixels wide."""
    if isinstance(pictures, np.ndarray):
        stacked = pictures.ndim > 3 or (pictures.ndim == 3 and pictures.shape[2] > 4)
        return pictures if stacked else [pictures]
    return pictures if np.iterable(pictures) and not isinstance(pictures, str) else [pictures]


def _from_mask(small: np.ndarray, mask: Any, size: np.ndarray) -> np.ndarray:
    mask = np.asarray(mask)
    if mask.shape[1::-1] != tuple(size) or mask.ndim > 3 or mask.dtype.kind not in "buif":
        raise ValueError(
            f"a mask of shape {mask.shape} does not fit its picture: "
            f"it must be an array of {size[1]} rows and {size[0]} columns"
        )
    levels = mask if mask.ndim == 2 else mask[..., :3].max(axis=2)
    marked = (levels > levels.max() / 8).astype(np.uint8)  # above the ripples of a JPEG
    return cv2.resize(marked * 255, small.shape[1::-1], interpolation=cv2.INTER_AREA) > 127


def _from_box(small: np.ndarray, box: Any, size: np.ndarray) -> np.ndarray:
    """The pixels of the box whose color belongs to it, more than to a band around it."""
    corner, extent = _numbers(box, "box", ("x", "y", "width", "height")).reshape(2, 2)
    start, stop = np.maximum(corner, 0), np.minimum(corner + extent, size)
    if (start >= stop).any():
        raise ValueError(
            f"the box {box} covers none of the {size[0]}×{size[1]} picture: "
            "give x, y, width and height, in pixels"
        )
    scale = small.shape[1::-1] / size

    def rectangle(growth: float) -> np.ndarray:
        margin = growth * (stop - start)
        left, top = np.floor((start - margin) * scale).clip(0).astype(int)
        right, bottom = np.ceil((stop + margin) * scale).astype(int)
        covered = np.zeros(small.shape[:2], bool)
        covered[top:bottom, left:right] = True
        return covered

    inside = rectangle(0)
    bins = color_bins(small)
    within, around = (
        np.bincount(bins[part], minlength=_BINS**3) / max(part.sum(), 1)
        for part in (inside, rectangle(0.3) & ~inside)
    )
    belongs = within[bins] / (within[bins] + around[bins] + 1e-9)
    return inside & (belongs >= 0.8 * np.quantile(belongs[rectangle(-0.25)], 0.75))


def _from_point(small: np.ndarray, point: Any, size: np.ndarray) -> np.ndarray:
    """The pixels that connect to the point and have about its color."""
    place = _numbers(point, "point", ("x", "y"))
    if not ((place >= 0) & (place < size)).all():
        raise ValueError(
            f"the point {point} is outside the {size[0]}×{size[1]} picture: give x, y in pixels"
        )
    x, y = (place * small.shape[1::-1] / size).astype(int).tolist()
    colors = features(cv2.medianBlur(small, 3))
    vivid = float(np.hypot(*colors[y, x, 1:]))  # the more so, the more shading may be allowed
    reach = (0.15 + 0.4 * vivid, 0.08 + 0.1 * vivid, 0.08 + 0.1 * vivid)
    filled = np.zeros((len(small) + 2, small.shape[1] + 2), np.uint8)
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    cv2.floodFill(colors, filled, (x, y), (0,), reach, reach, flags)
    return filled[1:-1, 1:-1]


def _numbers(mark: Any, kind: str, parts: tuple[str, ...]) -> np.ndarray:
    numbers = np.asarray(mark)
    if (
        numbers.shape != (len(parts),)
        or numbers.dtype.kind not in "uif"
        or not np.isfinite(numbers).all()
    ):
        raise ValueError(f"a {kind} is the numbers ({', '.join(parts)}), not {mark!r:.60}")
    return numbers.astype(float)
