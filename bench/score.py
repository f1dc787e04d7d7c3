"""What scoring adds to reading the stimuli and running the model on them."""

import csv
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, against, frames

_UNIT = "× reading and analyzing alone"
_VIEWERS, _FIXATIONS, _CLIP_FRAMES = 15, 10, 60


def rows(footage: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pictures = [folder / f"{number}.jpg" for number in range(30)]
        for path, image in zip(pictures, frames(footage, (800, 600), len(pictures)), strict=True):
            cv2.imwrite(str(path), image)
        gaze = (
            (path.name, viewer, *rng.integers(1, (800, 600)), rng.integers(100, 500))
            for path in pictures
            for viewer in range(_VIEWERS)
            for _ in range(_FIXATIONS)
        )
        table = _write(folder / "pictures.csv", "image,subject,x,y,duration_ms", gaze)

        def analyze(_: object) -> None:
            for path in pictures:
                with foveate.open(path) as source:
                    foveate.analyze(next(iter(source)).image)

        yield against(
            "`score`, 800×600 pictures",
            lambda path: foveate.score(path).summary(),
            analyze,
            _UNIT,
            [table],
            2,
        )._replace(p99=None)

        samples = (
            (viewer, frame, *rng.integers(1, 1080, 2))
            for viewer in range(_VIEWERS)
            for frame in range(_CLIP_FRAMES)
        )
        table = _write(folder / "clip.csv", "subject,frame,x,y", samples)

        def update(_: object) -> None:
            attention = foveate.Attention()
            with foveate.open(footage) as source:
                for frame in itertools.islice(source, _CLIP_FRAMES):
                    attention.update(frame.image, frame.time)

        score = partial(foveate.score, media=footage)
        yield against("`score`, a 1080p clip", score, update, _UNIT, [table], 2)._replace(p99=None)


def _write(path: Path, header: str, gaze: Iterable[tuple]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *gaze])
    return path
