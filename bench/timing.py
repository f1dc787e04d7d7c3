"""What every benchmark shares: the table's rows, the clock, the unit and the footage."""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

import foveate

Work = Callable[[Any], object]


class Row(NamedTuple):
    what: str
    mean: float
    unit: str  # what it is a ratio to, such as "SR" or "× decoding alone"
    p99: float | None = None
    note: str = ""


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Pin every thread of this process, and the processes that it starts, to one core."""

    def pin(cores: set[int]) -> None:
        for thread in Path("/proc/self/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)

    cores, threads = os.sched_getaffinity(0), cv2.getNumThreads()
    pin({min(cores)})
    cv2.setNumThreads(1)  # as OpenCV would choose in a process that started on one core
    try:
        yield
    finally:
        pin(cores)
        cv2.setNumThreads(threads)


def seconds(work: Work, inputs: Sequence) -> np.ndarray:
    """The time that `work` takes on each input."""
    taken = []
    for item in inputs:
        start = time.perf_counter()
        work(item)
        taken.append(time.perf_counter() - start)
    return np.array(taken)


def against(what: str, work: Work, peer: Work, unit: str, inputs: Sequence, rounds: int = 4) -> Row:
    """Time both on one core, in turns, so that a change in the machine's speed meets both."""
    with one_core():
        turns = [(seconds(work, inputs), seconds(peer, inputs)) for _ in range(rounds + 1)]
    ours, theirs = (np.concatenate(side) for side in zip(*turns[1:], strict=True))  # 0 warms up
    base = theirs.mean()
    return Row(
        what,
        ours.mean() / base,
        unit,
        np.percentile(ours, 99) / base,
        f"{ours.mean() * 1e3:.2f} ms",
    )


def in_sr(what: str, work: Work, images: Sequence[np.ndarray], rounds: int = 4) -> Row:
    """Time `work` in SR: calls of OpenCV's spectral residual on the same pictures."""
    peer = cv2.saliency.StaticSaliencySpectralResidual_create()
    return against(what, work, peer.computeSaliency, "SR", images, rounds)


def frames(footage: Path, size_wh: tuple[int, int], count: int = 60) -> list[np.ndarray]:
    """The first frames of the footage, at a given size."""
    with foveate.open(footage) as source:
        return [
            cv2.resize(frame.image, size_wh, interpolation=cv2.INTER_AREA)
            for frame in itertools.islice(source, count)
        ]


def updating(**options: Any) -> Work:
    """`Attention.update` on a stream of 30 frames a second."""
    attention, clock = foveate.Attention(**options), itertools.count()
    return lambda image: attention.update(image, next(clock) / 30)
