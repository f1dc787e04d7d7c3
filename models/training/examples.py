"""The readout's training examples: features of photos, clips and search arrays, with their gaze."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.contrast import CELL
from foveate.kernels.pixels.grids import resampled
from foveate.kernels.pixels.pictures import resize
from foveate.models.default.change import Change
from foveate.models.default.channels import channels
from foveate.models.default.planes import planes
from foveate.models.default.readout import inputs
from foveate.models.geometry.sizes import working_size
from foveate.models.training import arrays
from foveate.models.training.gaze import Photo, clip_gaze, density, tone_curve

_ASPECTS = (4 / 3, 4 / 3, 4 / 3, 16 / 9, 16 / 9, 1.0, 3 / 4)
_VIDEO_PULL = 2.25  # gaze keeps to the middle of video this much harder than to that of a photo


class Example(NamedTuple):
    features: np.ndarray  # float16, to fit in memory
    gaze: np.ndarray  # sums to one over the cells
    # The middle and the sides of this view in the frame that people saw, whose middle is 0. The
    # center bias is laid out in that frame, so the readout gains nothing by finding its borders.
    view: tuple[float, float, float, float]
    equal: bool = False  # whether all that it shows should get the highest score
    odd: bool = False  # whether it shows an odd one out


class View:
    """A random crop, mirroring and color change of a frame."""

    def __init__(self, width: int, height: int, random: np.random.Generator) -> None:
        self._frame = width, height
        aspect = width / height if random.random() < 0.6 else random.choice(_ASPECTS[:-1])
        w = round(min(width, height * aspect) * min(random.uniform(0.68, 1.1), 1))
        h = min(round(w / aspect), height)
        left, top = int(random.integers(width - w + 1)), int(random.integers(height - h + 1))
        self._crop, self._mirror = (left, top, w, h), random.random() < 0.5
        self._table = tone_curve(random)
        self._size = working_size(self._crop[2:])

    def of(self, image: np.ndarray) -> np.ndarray:
        left, top, width, height = self._crop
        small = resize(
            np.ascontiguousarray(image[top : top + height, left : left + width]), self._size
        )
        small = cv2.LUT(small, self._table)
        return cv2.flip(small, 1) if self._mirror else small

    def example(self, features: np.ndarray, points: np.ndarray) -> Iterator[Example]:
        """The example, unless hardly any of the gaze fell inside the crop."""
        left, top, width, height = self._crop
        x, y = ((points + 0.5 - (left, top)) / (width, height)).T
        gaze = density(np.column_stack([1 - x if self._mirror else x, y]), self._size, 1.6)
        if gaze.sum() >= max(len(points) / 2, 5):
            across, down = self._frame
            middle = (left + width / 2) / across - 0.5, (top + height / 2) / down - 0.5
            sides = (-1 if self._mirror else 1) * width / across, height / down
            yield _example(features, gaze, (*middle, *sides))


def photos(watched: Iterable[Photo], copies: int, random: np.random.Generator) -> Iterator[Example]:
    for photo in watched:
        if photo.gaze is not None:
            image = photo.read()
            for _ in range(copies):
                view = View(image.shape[1], image.shape[0], random)
                yield from view.example(inputs(channels(planes(view.of(image)))), photo.gaze)


def clips(data: Path, copies: int, random: np.random.Generator) -> Iterator[Example]:
    """Five frames a second from views of each clip."""
    for clip in clip_gaze(data):
        rate, frames = clip.read()
        for _ in range(copies):
            view, change = View(frames[0].shape[1], frames[0].shape[0], random), Change()
            shown = range(int(random.integers(6)), len(frames), max(round(rate / 25), 1))
            for count, index in enumerate(shown, 1):
                plain = planes(view.of(frames[index]))
                seen, moving = channels(plain), change.take(plain, index / rate, anew=count == 1)
                if count % 10 == 0:  # half are shown without, or so few clips are known by theirs
                    seen.absorb(moving)
                if count % 5 == 0:
                    for example in view.example(inputs(seen), clip.near(index, rate / 12)):
                        place = np.multiply(example.view, _VIDEO_PULL**0.5)
                        yield example._replace(view=tuple(place))


def search_arrays(count: int, moving: bool, random: np.random.Generator) -> Iterator[Example]:
    kinds = arrays.MOVING_KINDS if moving else arrays.STILL_KINDS
    for number in range(count):
        kind = kinds[number % len(kinds)]
        scene = arrays.scene(kind, random.choice(_ASPECTS), moving, random)
        size, noise = working_size(scene.ground.shape[1::-1]), random.choice([0, 0, 1, 2.5])
        # An odd item must beat the center bias. Equal items are shown without it, or the readout
        # would learn to undo it.
        equal = kind in arrays.EQUAL_KINDS
        view = (0, 0, 0, 0) if equal or kind == "few" else (0, 0, 1, 1)
        change, rate = Change(), random.choice([15, 24, 30])
        times = np.arange(-0.25, 0.25, 1 / rate) if moving else [0.0]
        for index, time in enumerate(times):
            picture, gaze = scene.draw(time)
            small = resize(picture, size)
            if noise:
                grain = noise * random.standard_normal(small.shape, np.float32)
                small = (small + grain).clip(0, 255).astype(np.uint8)
            seen = channels(plain := planes(small))
            seen.absorb(change.take(plain, time, anew=not index))
            if len(times) - index in (1, 4) and gaze.any():
                gaze = cv2.GaussianBlur(resampled(gaze, size[::-1]), (0, 0), 2)
                yield _example(inputs(seen), gaze, view)._replace(equal=equal, odd=any(view))


def _example(
    features: np.ndarray, gaze: np.ndarray, view: tuple[float, float, float, float]
) -> Example:
    """Pool gaze from working pixels to cells."""
    cells = resampled(gaze, (len(gaze) // CELL, gaze.shape[1] // CELL))
    return Example(features.astype(np.float16), cells / cells.sum(), view)
