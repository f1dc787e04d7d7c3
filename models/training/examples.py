"""The readout's training examples: features of photos, clips and search arrays, with their gaze."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.contrast import CELL
from foveate.kernels.pixels.pictures import resize
from foveate.models.default.change import Dynamics
from foveate.models.default.channels import channels, working_size
from foveate.models.training import arrays

_ASPECTS = (4 / 3, 4 / 3, 4 / 3, 16 / 9, 16 / 9, 1.0, 3 / 4)
_VIDEO_PULL = 2.25  # gaze keeps to the middle of video this much harder than to that of a photo


class Example(NamedTuple):
    features: np.ndarray  # float16, to fit in memory
    gaze: np.ndarray  # sums to one over the cells
    # The middle and the sides of this view in the frame that people saw, whose middle is 0. The
    # center bias is laid out in that frame, so the readout gains nothing by finding its borders.
    view: tuple[float, float, float, float]


class View:
    """A random crop, mirroring and color change of a frame. With no generator, the frame itself."""

    def __init__(self, width: int, height: int, random: np.random.Generator | None) -> None:
        self._frame = width, height
        self._crop, self._mirror, self._table = (0, 0, width, height), False, None
        if random:
            aspect = width / height if random.random() < 0.6 else random.choice(_ASPECTS[:-1])
            w = round(min(width, height * aspect) * min(random.uniform(0.68, 1.1), 1))
            h = min(round(w / aspect), height)
            left, top = int(random.integers(width - w + 1)), int(random.integers(height - h + 1))
            self._crop, self._mirror = (left, top, w, h), random.random() < 0.5
            gains, gamma = (
                random.normal(1, 0.04, 3) * random.uniform(0.75, 1.15),
                random.lognormal(0, 0.15),
            )
            curve = 255 * gains * np.linspace(0, 1, 256)[:, None, None] ** gamma
            self._table = curve.clip(0, 255).astype(np.uint8)
        self._size = working_size(self._crop[2:])

    def of(self, image: np.ndarray) -> np.ndarray:
        left, top, width, height = self._crop
        small = resize(
            np.ascontiguousarray(image[top : top + height, left : left + width]), self._size
        )
        small = small if self._table is None else cv2.LUT(small, self._table)
        return cv2.flip(small, 1) if self._mirror else small

    def example(self, features: np.ndarray, points: np.ndarray) -> Iterator[Example]:
        """The example, unless hardly any of the gaze fell inside the crop."""
        left, top, width, height = self._crop
        x, y = ((points + 0.5 - (left, top)) / (width, height)).T
        counts = np.histogram2d(y, 1 - x if self._mirror else x, self._size[::-1], [(0, 1)] * 2)[0]
        if counts.sum() >= max(len(points) / 2, 5):
            across, down = self._frame
            middle = (left + width / 2) / across - 0.5, (top + height / 2) / down - 0.5
            sides = (-1 if self._mirror else 1) * width / across, height / down
            yield _example(features, counts, (*middle, *sides), blur=1.6)


def photos(
    folder: Path, copies: int, random: np.random.Generator | None
) -> Iterator[tuple[str, Example]]:
    """Views of each photo in a folder with `images/` and `fixations.csv`."""
    for name, rows in _gaze(folder, "image", ("x", "y")).items():
        image = cv2.imread(str(folder / "images" / name))
        if image is None:
            raise FileNotFoundError(f"cannot read {folder / 'images' / name}")
        for _ in range(copies):
            view = View(image.shape[1], image.shape[0], random)
            for example in view.example(channels(view.of(image)).features, rows):
                yield name, example


def clips(
    folder: Path, copies: int, random: np.random.Generator | None
) -> Iterator[tuple[str, Example]]:
    """Five frames a second from views of each clip in a folder of `clips/` and their gaze."""
    for name, rows in _gaze(folder, "clip", ("frame", "x", "y")).items():
        capture = cv2.VideoCapture(str(folder / "clips" / name))
        rate = capture.get(cv2.CAP_PROP_FPS)
        frames = []
        while (image := capture.read()[1]) is not None:
            frames.append(image)
        for _ in range(copies):
            view, dynamics = View(frames[0].shape[1], frames[0].shape[0], random), Dynamics()
            shown = range(
                int(random.integers(6)) if random else 0, len(frames), max(round(rate / 25), 1)
            )
            for count, index in enumerate(shown, 1):
                seen = channels(view.of(frames[index]))
                dynamics.see(seen, index / rate)
                if count % 5 == 0:
                    near = rows[np.abs(rows[:, 0] - index) <= rate / 12, 1:]
                    # Half are shown without motion, or so few clips are known by theirs.
                    seen.features[-2:] *= count % 10 == 0
                    for example in view.example(seen.features, near):
                        place = np.multiply(example.view, _VIDEO_PULL**0.5)
                        yield name, example._replace(view=tuple(place))


def search_arrays(
    count: int, moving: bool, random: np.random.Generator
) -> Iterator[tuple[str, Example]]:
    kinds = arrays.MOVING_KINDS if moving else arrays.STILL_KINDS
    for number in range(count):
        kind = kinds[number % len(kinds)]
        scene = arrays.scene(kind, random.choice(_ASPECTS), moving, random)
        size, noise = working_size(scene.ground.shape[1::-1]), random.choice([0, 0, 1, 2.5])
        # An odd item must beat the center bias. Equal items are shown without it, or the readout
        # would learn to undo it.
        view = (0, 0, 0, 0) if kind in ("none", "few", "swarm") else (0, 0, 1, 1)
        dynamics, rate = Dynamics(), random.choice([15, 24, 30])
        times = np.arange(-0.25, 0.25, 1 / rate) if moving else [0.0]
        for index, time in enumerate(times):
            picture, gaze = scene.draw(time)
            small = resize(picture, size)
            grain = noise * random.standard_normal(small.shape, np.float32)
            seen = channels((small + grain).clip(0, 255).astype(np.uint8))
            dynamics.see(seen, time)
            if len(times) - index in (1, 4) and gaze.any():
                gaze = cv2.resize(gaze, size, interpolation=cv2.INTER_AREA)
                yield kind, _example(seen.features, gaze, view, blur=2)


def _example(
    features: np.ndarray, gaze: np.ndarray, view: tuple[float, float, float, float], blur: float
) -> Example:
    """Pool gaze from working pixels to cells."""
    gaze = cv2.GaussianBlur(gaze.astype(np.float32), (0, 0), blur)
    cells = cv2.resize(gaze, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    return Example(features.astype(np.float16), cells / cells.sum(), view)


def _gaze(folder: Path, key: str, columns: tuple[str, ...]) -> dict[str, np.ndarray]:
    grouped = defaultdict(list)
    with (folder / "fixations.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            grouped[row[key]].append([float(row[column]) for column in columns])
    return {name: np.array(rows) for name, rows in sorted(grouped.items())}
