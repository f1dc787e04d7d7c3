"""What memory costs: in `update`, alone, and to learn."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import foveate
from bench.timing import Row, frames, in_sr, updating
from foveate.cli import main


def rows(footage: Path) -> Iterator[Row]:
    images = frames(footage, (640, 480), 300)
    memory = foveate.Memory.learn(images)
    for name, kind in (("memory", memory), ("live memory", foveate.LiveMemory(10))):
        yield in_sr(
            f"`update` with a target and {name}, 640×480",
            updating(target="red", memory=kind),
            images,
        )
    images = images[::5]
    live, clock = foveate.LiveMemory(10), itertools.count()
    yield in_sr("novelty, 640×480", memory.novelty, images)
    yield in_sr(
        "live novelty, 640×480", lambda image: live.novelty(image, next(clock) / 30), images
    )

    start = time.perf_counter()
    with foveate.open(footage) as source:
        count = sum(1 for _ in source)
    decoded = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        if main(["remember", str(footage), "-o", str(Path(folder, "footage.memory"))]):
            raise RuntimeError("foveate remember failed")
    taken = time.perf_counter() - decoded
    note = f"{count / taken:.0f} frames a second"
    yield Row(
        "`remember`, 1080p", taken / (decoded - start), "× the time of decoding alone", note=note
    )
