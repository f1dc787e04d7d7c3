"""Turning what a user marks, a mask, a box or a point, into the pixels of the thing."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

import cv2
import numpy as np

from foveate.kernels.peaks.extent import grow_in_place, mean_color
from foveate.kernels.pixels.colors import features
from foveate.kernels.pixels.pictures import as_bgr, resize

MOST_COVERED = 0.8  # of the picture: any more leaves too little scene to compare the thing with
_FINEST = 1920  # the long side at which a mark is read
_LONG_SIDE, _THING_SIDE = 640, 96  # a picture is then reduced while it and its thing keep these
_MOST_GROWTH = 6  # of the area around a point, by taking in the same paint in shade and glare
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
        image = _reduced(image, _FINEST / size.max())
        mask = to_mask(image, mark, size).astype(np.uint8)
        thing = max(cv2.boundingRect(mask)[2:]) or np.inf
        small = _reduced(image, max(_LONG_SIDE / max(mask.shape), _THING_SIDE / thing))
        found.append(Example(small, _fitted(mask, small).astype(np.uint8)))
    if not any(example.mask.any() for example in found):
        raise ValueError("nothing is marked, or too little to see: use a closer picture of it")
    return found


def color_bins(bgr: np.ndarray) -> np.ndarray:
    """The histogram bin of each color."""
    levels = ((features(bgr) + 1) * _BINS / 2).astype(int).clip(0, _BINS - 1)
    return levels @ [_BINS**2, _BINS, 1]


def _reduced(image: np.ndarray, scale: float) -> np.ndarray:
    height, width = np.ceil(np.multiply(image.shape[:2], min(scale, 1))).astype(int).tolist()
    return resize(image, (width, height))


def _fitted(mask: np.ndarray, image: np.ndarray) -> np.ndarray:
    return cv2.resize(mask * 255, image.shape[1::-1], interpolation=cv2.INTER_AREA) > 127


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
    return _fitted(marked, small)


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
    if inside.mean() > MOST_COVERED:
        return inside
    bins = np.zeros(inside.shape, int)
    bins[rectangle(0.3)] = color_bins(small[rectangle(0.3)])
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
    smooth = cv2.medianBlur(small, 3)
    colors = features(smooth)
    vivid = float(np.hypot(*colors[y, x, 1:]))  # the more so, the more shading may be allowed
    reach = (0.15 + 0.4 * vivid, 0.08 + 0.1 * vivid, 0.08 + 0.1 * vivid)
    filled = np.zeros((len(small) + 2, small.shape[1] + 2), np.uint8)
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    cv2.floodFill(colors, filled, (x, y), (0,), reach, reach, flags)
    near = filled[1:-1, 1:-1].copy()
    whole = near.copy()
    grow_in_place(whole, smooth, np.zeros(near.shape, bool), mean_color(smooth, near))
    return whole > 0 if np.count_nonzero(whole) <= _MOST_GROWTH * near.sum() else near


def _numbers(mark: Any, kind: str, parts: tuple[str, ...]) -> np.ndarray:
    numbers = np.asarray(mark)
    if (
        numbers.shape != (len(parts),)
        or numbers.dtype.kind not in "uif"
        or not np.isfinite(numbers).all()
    ):
        raise ValueError(f"a {kind} is the numbers ({', '.join(parts)}), not {mark!r:.60}")
    return numbers.astype(float)
