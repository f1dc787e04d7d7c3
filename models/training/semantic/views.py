"""What the student is shown: random views of the labelled photos, and generated pictures."""

import math
import string
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.grids import log_center_bias, resampled
from foveate.models.training import arrays
from foveate.models.training.gaze import Photo, tone_curve
from foveate.models.training.semantic.heads import Heads
from foveate.models.training.semantic.teacher import PULL, Labels, gaze_map

SIZE, STRIDE = (320, 240), 8
_GRID = SIZE[1] // STRIDE, SIZE[0] // STRIDE
_TRUST = 0.6  # the teacher's share of the target, where people's own gaze is known too
_SMALLEST_HEAD = 8  # pixels wide; a smaller one counts neither as a hit nor as a false alarm
_CLOSE_UP = 22  # pixels wide: a smaller head is too blurred once it fills the view


class Lesson(NamedTuple):
    """A photo with all that is known of it, each at the photo's size."""

    image: np.ndarray
    gaze: np.ndarray  # a density with the center bias divided out
    heads: Heads

    @classmethod
    def of(cls, photo: Photo, labels: Labels, heads: Heads) -> Lesson:
        image = photo.read()
        shape = image.shape[:2]
        prior = np.exp(log_center_bias(shape, *PULL))
        gaze = np.exp(resampled(labels.gaze - labels.gaze.max(), shape)) * prior
        gaze /= gaze.sum()
        if photo.gaze is not None:
            own = gaze_map(photo, (shape[1], shape[0]))
            gaze = _TRUST * gaze + (1 - _TRUST) * own / own.sum()
        return cls(image, gaze / prior, heads)


class View(NamedTuple):
    image: np.ndarray
    gaze: np.ndarray  # even where nothing has a meaning
    gaze_weight: float
    heat: np.ndarray  # 1 at the middle of each head
    heat_weight: np.ndarray
    boxes: np.ndarray  # for each cell: the way to its head's middle, and the log of its size


class Views:
    def __init__(
        self, watched: list[Lesson], others: list[Lesson], random: np.random.Generator
    ) -> None:
        self._watched, self._others, self._random = watched, others, random
        self._large_heads = [
            (lesson, box)
            for lesson in watched + others
            for box in lesson.heads.boxes
            if box[2] >= _CLOSE_UP
        ]
        areas = np.array([width * height for _, (_, _, width, height) in self._large_heads])
        self._odds = areas.clip(max=100**2) / areas.clip(max=100**2).sum()

    def draw(self) -> View:
        random = self._random
        kind = random.random()
        if kind < 0.06:
            return self._array()
        if kind < 0.17:
            return self._close_up()
        lessons, zooms = (self._watched, (0.9, 1.55)) if kind < 0.62 else (self._others, (0.6, 1.3))
        lesson = lessons[random.integers(len(lessons))]
        size = np.array(lesson.image.shape[1::-1])
        zoom = math.sqrt(math.prod(SIZE) / size.prod()) * _log_uniform(*zooms, random)
        middle = size / 2 + random.uniform(-0.5, 0.5, 2) * np.abs(size - np.divide(SIZE, zoom))
        view = self._view(lesson, middle, zoom, 1.0)
        return _with_sign(view, random) if random.random() < 0.1 else view

    def _close_up(self) -> View:
        random = self._random
        lesson, (x, y, width, height) = self._large_heads[
            random.choice(len(self._odds), p=self._odds)
        ]
        zoom = min(SIZE[1] * _log_uniform(0.25, 1.25, random) / height, 6)
        slack = (np.divide(SIZE, zoom) - (width, height)).clip(0.2 * width)
        middle = (x + width / 2, y + height / 2) + random.uniform(-0.5, 0.5, 2) * slack
        return self._view(lesson, middle, zoom, 0.3)

    def _array(self) -> View:
        """Plain shapes mean nothing, so the filter banks alone should choose among them."""
        random = self._random
        scene = arrays.scene(random.choice(arrays.STILL_KINDS), 4 / 3, False, random)
        nothing = np.zeros(SIZE[::-1], np.uint8)
        view = View(scene.draw(0)[0], np.ones(_GRID, np.float32), 1.0, *_targets([], nothing))
        return view._replace(image=_spoiled(view.image, random))

    def _view(self, lesson: Lesson, middle: np.ndarray, zoom: float, weight: float) -> View:
        random = self._random
        move = cv2.getRotationMatrix2D(middle.tolist(), random.normal(0, 3), zoom)
        move[:, 2] += np.divide(SIZE, 2) - middle
        if random.random() < 0.4:
            move[0] = (0, 0, SIZE[0] - 1) - move[0]
        image, gaze = (
            cv2.warpAffine(plane, move, SIZE, borderMode=cv2.BORDER_REFLECT)
            for plane in (lesson.image, lesson.gaze)
        )
        unsure = cv2.warpAffine(lesson.heads.unsure, move, SIZE, borderValue=255)
        boxes = [
            (*move @ (x + width / 2, y + height / 2, 1), zoom * width, zoom * height)
            for x, y, width, height in lesson.heads.boxes
        ]
        gaze = resampled(gaze, _GRID) + 1e-12
        return View(_spoiled(image, random), gaze / gaze.sum(), weight, *_targets(boxes, unsure))


def _targets(boxes: list, unsure: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For heads given by their middles and sizes: `View`'s last three fields."""
    heat, geometry = np.zeros(_GRID, np.float32), np.zeros((4, *_GRID), np.float32)
    weight = (resampled(unsure, _GRID) < 32).astype(np.float32)
    y, x = (np.indices(_GRID) + 0.5) * STRIDE
    for middle_x, middle_y, width, height in sorted(boxes, key=lambda box: -box[2]):
        if not (0 <= middle_x < SIZE[0] and 0 <= middle_y < SIZE[1]):
            continue
        dx, dy = middle_x - x, middle_y - y
        inside = (abs(dx) < width / 2 + STRIDE / 2) & (abs(dy) < height / 2 + STRIDE / 2)
        if width < _SMALLEST_HEAD:
            weight[inside & (heat < 0.1)] = 0
            continue
        spread = max(width / 6, 0.55 * STRIDE)
        bell = np.minimum(1.5 * np.exp(-(dx**2 + dy**2) / (2 * spread**2)), 1)
        own = inside & (bell > heat)
        heat[own], weight[own] = bell[own], min(4 * STRIDE / width, 1)
        sizes = np.full((2, own.sum()), np.log([[width / STRIDE], [height / STRIDE]]))
        geometry[:, own] = [dx[own] / width, dy[own] / height, *sizes]
    return heat, weight, geometry


def _with_sign(view: View, random: np.random.Generator) -> View:
    """Add a vivid card or a few words, which the photos seldom show and people surely look at."""
    mask = np.zeros(SIZE[::-1], np.uint8)
    x, y = (random.uniform(0.1, 0.9, 2) * SIZE).tolist()
    color = cv2.cvtColor(
        random.uniform((0, 210, 190), (180, 255, 255))[None, None].astype(np.uint8),
        cv2.COLOR_HSV2BGR,
    )[0, 0]
    if random.random() < 0.6:
        sides = _log_uniform(18, 75, random) * random.uniform(0.7, 1.3, 2)
        shape = (x, y), sides.tolist(), random.normal(0, 20)
        if random.random() < 0.7:
            cv2.fillPoly(mask, [cv2.boxPoints(shape).astype(np.int32)], 255, cv2.LINE_AA)
        else:
            cv2.ellipse(mask, shape, 255, -1, cv2.LINE_AA)
    else:
        word = "".join(random.choice(list(string.ascii_letters), random.integers(4, 12)))
        scale, start = random.uniform(0.35, 0.9), (round(0.8 * x), round(y))
        cv2.putText(mask, word, start, cv2.FONT_HERSHEY_DUPLEX, scale, 255, 1, cv2.LINE_AA)
        color = np.full(3, 255 * (view.image[mask > 0].mean() < 140))
    cover = mask[..., None] / np.float32(255)
    image = (view.image + cover * (color - view.image.astype(np.float32))).astype(np.uint8)
    covered = resampled(cover[..., 0], _GRID)
    drawn = cv2.GaussianBlur(covered, (0, 0), 1) ** 3
    gaze = 0.6 * view.gaze * (1 - covered) + 0.4 * drawn / drawn.sum()
    return view._replace(image=image, gaze=gaze, heat_weight=view.heat_weight * (covered < 0.2))


def _spoiled(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poor camera might see it."""
    image, flaw = cv2.LUT(image, tone_curve(random)), random.random()
    if flaw < 0.04:
        return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    if flaw < 0.14:
        return cv2.GaussianBlur(image, (0, 0), random.uniform(0.5, 1.1))
    if flaw < 0.2:
        grain = random.uniform(2, 7) * random.standard_normal(image.shape, np.float32)
        return (image + grain).clip(0, 255).astype(np.uint8)
    return image


def _log_uniform(least: float, most: float, random: np.random.Generator) -> float:
    return least * (most / least) ** random.random()
