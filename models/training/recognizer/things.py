"""Things to tell apart: patches of one color cut from photos, and rendered solids."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features
from foveate.kernels.pixels.portrait import hue_of

_SEEDS = 14  # tries a photo
_SMALLEST, _LARGEST = 16, 64  # pixels of a thing's longer side; a larger one is reduced
_POSES = 5
_CANVAS = 88


class Pose(NamedTuple):
    image: np.ndarray  # BGR, with some of the scene around the thing
    mask: np.ndarray  # uint8, 255 on the thing
    outline: np.ndarray  # the corners of its convex hull


class Thing(NamedTuple):
    poses: list[Pose]
    hue: float
    saturation: float


def pose(image: np.ndarray, mask: np.ndarray) -> Pose:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = cv2.drawContours(np.zeros_like(mask), contours, -1, (255,), cv2.FILLED)
    return Pose(image, filled, cv2.convexHull(np.vstack(contours))[:, 0] + 0.5)


def _thing(poses: list[Pose], colors: np.ndarray) -> Thing:
    return Thing(poses, hue_of(colors), float(np.hypot(*features(colors).mean(axis=0)[1:])))


def cut_from(photo: np.ndarray, rng: np.random.Generator) -> Iterator[Thing]:
    """What a color net would propose: connected patches, the vivid ones more often."""
    colors = features(cv2.blur(photo, (3, 3)))
    vivid = np.hypot(colors[..., 1], colors[..., 2])
    odds = (vivid[::4, ::4].astype(float) + 0.1) ** 3
    taken = np.zeros(vivid.shape, bool)
    for seed in rng.choice(odds.size, _SEEDS, p=odds.ravel() / odds.sum()):
        y, x = (4 * int(index) for index in np.unravel_index(seed, odds.shape))
        if taken[y, x]:
            continue
        tint = (0.07 + 0.22 * float(vivid[y, x])) * rng.uniform(0.7, 1.3)
        reach = (0.2 + 0.6 * float(vivid[y, x]), tint, tint)
        filled = np.zeros((len(photo) + 2, photo.shape[1] + 2), np.uint8)
        flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 255 << 8
        area, _, _, (left, top, width, height) = cv2.floodFill(
            colors, filled, (x, y), (0,), reach, reach, flags
        )
        mask, side = filled[1:-1, 1:-1], max(width, height)
        repeated = np.count_nonzero(taken & (mask > 0)) > area / 3
        if repeated or side < _SMALLEST or area < 0.12 * side**2 or side > 0.85 * max(mask.shape):
            continue
        taken |= mask > 0
        margin, scale = side // 4, min(_LARGEST / side, 1)
        window = np.s_[
            max(top - margin, 0) : top + height + margin,
            max(left - margin, 0) : left + width + margin,
        ]
        image, share = (
            cv2.resize(whole[window], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for whole in (photo, mask)
        )
        if (inside := share > 127).sum() > _SMALLEST:
            yield _thing([pose(image, 255 * inside.astype(np.uint8))], image[inside])


def solid(label: np.ndarray, rng: np.random.Generator) -> Thing:
    """A turned shape, such as a mug, bottle, cone or ball, from several sides, in several lights.

    A photo shows a thing from one side only. `label` is a picture that may be printed on it.
    """
    heights = np.linspace(-1, 1, 64)
    knots = np.sort([-1, 1, *rng.uniform(-1, 1, rng.integers(4))])
    radii = np.interp(heights, knots, 1 - rng.random(len(knots)) ** 2 * rng.choice([0.1, 0.9]))
    if rng.random() < 0.2:
        radii = np.sqrt(1.001 - heights**2)
    radii *= rng.uniform(0.3, 1.1) / radii.max()
    paint = rng.permutation([1, rng.random(), rng.random() ** 2 * 0.7]) * rng.uniform(120, 240)
    skin = np.tile(paint, (64, 128, 1)).astype(np.float32)
    for _ in range(rng.integers(4)):  # ribs and stripes
        start, other = rng.integers(64), rng.uniform(0, 255, 3)
        ribbed = rng.random() < 0.6
        band = skin[start : start + rng.integers(1, 4 if ribbed else 12)]
        band[:] = band * rng.uniform(0.6, 1.3) if ribbed else other
    printed = cv2.resize(label, (128, 64)).astype(np.float32)
    skin *= 1 + rng.uniform(0, 0.5) * (printed.mean(axis=2, keepdims=True) / 255 - 0.5)
    if rng.random() < 0.4:
        top, left = rng.integers(8, 36), rng.integers(30, 60)
        patch = np.s_[top : top + rng.integers(8, 28), left : left + rng.integers(12, 60)]
        skin[patch] = printed[patch]
    lid = paint * rng.choice([0.4, 1, 1.15])
    return _thing([_rendered(radii, skin, lid, rng) for _ in range(_POSES)], paint[None])


def _rendered(
    radii: np.ndarray, skin: np.ndarray, lid: np.ndarray, rng: np.random.Generator
) -> Pose:
    y, x = (np.indices((_CANVAS, _CANVAS), np.float32) - _CANVAS / 2) / (0.32 * _CANVAS)
    heights, tilt = np.linspace(-1, 1, len(radii)), rng.uniform(0.01, 0.45)
    level = y
    for _ in range(2):  # seen from above, each ring's near side dips
        across = x / np.interp(level, heights, radii)
        depth = np.sqrt((1 - across**2).clip(0))
        level = y - tilt * depth * np.interp(level, heights, radii)
    turn = np.arcsin(across.clip(-1, 1))
    facing = np.cos(turn - rng.uniform(-1.2, 1.2)).clip(0)[..., None]
    columns, rows = 64 + 20 * (turn + rng.normal(0, 0.5)), 31.5 * (level + 1)
    where = np.dstack([columns, rows]).astype(np.float32)
    image = cv2.remap(skin, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    diffuse = rng.uniform(0.1, 0.6)
    image = image * (1 - diffuse + diffuse * facing) + rng.uniform(0, 70) * facing**30
    top = (x / radii[0]) ** 2 + ((y + 1) / (tilt * radii[0])) ** 2 < 1
    image[top] = lid + rng.uniform(0, 70)
    mask = top | ((abs(across) < 1) & (abs(level) < 1))
    return pose(image.clip(0, 255).astype(np.uint8), 255 * mask.astype(np.uint8))


def plain_twin(thing: Thing, rng: np.random.Generator) -> Thing:
    """A flat shape of the same color and size: the hardest thing to tell it from."""
    image, mask, outline = thing.poses[0]
    left, top, width, height = cv2.boundingRect(mask)
    shape = np.zeros_like(mask)
    match rng.integers(3):
        case 0:
            shape[top : top + height, left : left + width] = 255
        case 1:
            cv2.ellipse(
                shape, ((left + width / 2, top + height / 2), (width, height), 0), (255,), -1
            )
        case _:
            cv2.fillPoly(shape, [outline.astype(np.int32)], (255,))
    flat = np.empty_like(image)
    flat[:] = np.median(image[mask > 0], axis=0)
    return thing._replace(poses=[pose(flat, shape)])
