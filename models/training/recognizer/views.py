"""A thing as another photo might show it: moved, relit, partly hidden, far off, badly outlined."""

import cv2
import numpy as np

from foveate.kernels.pixels.portrait import SIDE, portrait, square_around
from foveate.models.training.recognizer.things import Thing

_SIZE = SIDE, SIDE


def view(
    thing: Thing, scene: np.ndarray, rng: np.random.Generator, *, flat: bool = False
) -> np.ndarray:
    """A portrait. The thing may stand before `scene`, and a `flat` one gets no shading."""
    image, mask, outline = thing.poses[rng.integers(len(thing.poses))]
    turn = _turned(rng)
    outline = _misjudged(outline @ turn.T, rng)
    corner, side = square_around(outline)
    warp = np.column_stack([turn, turn.sum(axis=1) / 2 - corner]) * SIDE / side
    warp[:, 2] -= 0.5
    square = cv2.warpAffine(image, warp, _SIZE, borderMode=cv2.BORDER_REPLICATE)
    scene = cv2.resize(scene, _SIZE)
    if flat or len(thing.poses) > 1 or rng.random() < 0.6:
        share = cv2.warpAffine(mask, warp, _SIZE).astype(np.float32) / 255
        square = cv2.blendLinear(square, scene, share, 1 - share)
    if not flat and rng.random() < 0.2:  # a rail, a leg or a cable before it
        ends = rng.integers(-SIDE, 2 * SIDE, 2), rng.integers(8, SIDE - 8, 2)
        far = 2 * ends[1] - ends[0]
        color = scene[rng.integers(SIDE), 0].tolist()
        cv2.line(square, ends[0].tolist(), far.tolist(), color, int(rng.integers(1, 9)))
    square = _photographed(_lit(square, rng, flat), rng)
    return portrait(square, (outline - corner) / side, thing.hue + rng.normal(0, 0.06))


def _turned(rng: np.random.Generator) -> np.ndarray:
    angle = rng.normal(0, 0.14 if rng.random() < 0.85 else 0.9)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    slant = [[rng.choice([-1, 1]) * rng.lognormal(0, 0.11), rng.normal(0, 0.05)], [0, 1]]
    return rotation @ slant


def _misjudged(outline: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Color finds a little too much or too little, and now and then loses a side or adds a spur."""
    middle, extent = (outline.max(axis=0) + outline.min(axis=0)) / 2, np.ptp(outline, axis=0) + 1
    points = (outline - middle) / extent * rng.lognormal(0, 0.04, 2) + rng.normal(0, 0.015, 2)
    luck = rng.random()
    if luck < 0.2:
        angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.3)
        normal = np.array([np.cos(angle), np.sin(angle)])
        beyond = points @ normal - (points @ normal).max() + rng.uniform(0.05, 0.35)
        points -= beyond.clip(0)[:, None] * normal
    elif luck < 0.32:
        points = np.vstack([points, rng.uniform(-0.75, 0.75, (2, 2))])
    return cv2.convexHull((points * extent + middle).astype(np.float32))[:, 0]


def _lit(square: np.ndarray, rng: np.random.Generator, flat: bool) -> np.ndarray:
    levels = np.linspace(0, 1, 256)[:, None] ** rng.lognormal(0, 0.22)
    levels = levels * rng.lognormal(0, 0.25) * rng.lognormal(0, 0.06, 3) + rng.normal(0, 0.03)
    square = cv2.LUT(square, (255 * levels).clip(0, 255).astype(np.uint8)[None])
    if flat:
        return square
    shade, glare = (
        cv2.resize(field.astype(np.float32), _SIZE, interpolation=cv2.INTER_CUBIC)[..., None]
        for field in (
            rng.lognormal(0, rng.uniform(0, 0.3), (3, 3)),
            rng.random((6, 6)) ** 12 * rng.uniform(-60, 90),
        )
    )
    return (square * shade + glare.clip(0)).clip(0, 255).astype(np.uint8)


def _photographed(square: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From a distance, with noise, and as a JPEG."""
    side = int(min(22 * 4.5 ** rng.random(), SIDE))
    small = cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)
    noise = rng.standard_normal((side, side, 1), np.float32) * np.float32(rng.uniform(0, 3))
    small = cv2.convertScaleAbs(small + noise)
    if rng.random() < 0.6:
        _, data = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])
        small = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return cv2.resize(small, _SIZE)
