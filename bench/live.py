"""Lag behind an RTSP stream, with a consumer that takes three frame times over each frame."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import foveate
from bench.timing import Row
from foveate import loop
from foveate.sources.live import LiveSource
from tests.support.rtsp import RtspServer

SLOWER = 3
SETTLE = 2.0  # seconds that are left out, in which the frames from connecting are worked off


class SlowConsumer:
    """A sink that notes each frame's arrival, and then holds the loop up."""

    def __init__(self, rate: float, seconds: float, source: LiveSource, *, spin: bool) -> None:
        self.notes: list[tuple[float, float, int]] = []
        self._pause, self._seconds = SLOWER / rate, seconds
        self._source, self._spin = source, spin

    def write(self, frame: foveate.Frame, result: foveate.Result) -> None:
        now = time.monotonic()
        if frame.time > SETTLE:
            self.notes.append((now, now - self._source.started - frame.time, frame.index))
        if frame.time > SETTLE + self._seconds:
            self._source.close()
        while (left := now + self._pause - time.monotonic()) > 0:
            if not self._spin:
                time.sleep(left)

    def close(self) -> None:
        """The notes stay."""


def rows(footage: Path, seconds: float = 20) -> Iterator[Row]:
    with foveate.open(footage) as clip:
        rate = clip.rate
    with RtspServer() as server, server.publish(footage):
        for how, spin in (("sleeping", False), ("holding the GIL", True)):
            with foveate.open(server.url) as source:
                consumer = SlowConsumer(rate, seconds, source, spin=spin)
                summary = loop.run(source, foveate.Attention(), [consumer])
            now, latency, index = np.transpose(consumer.notes)
            # Against the publisher's schedule, so that frames queued in a socket would show too.
            lag = [part.mean() for part in np.array_split(now * rate - index, 4)]
            what = f"live, a consumer at a third of the rate, {how}"
            dropped = summary.dropped / (summary.dropped + summary.frames)
            yield Row(
                f"{what}: decoded frame to result",
                latency.mean() * rate,
                "frame times",
                np.percentile(latency, 99) * rate,
                f"{dropped:.0%} dropped",
            )
            yield Row(
                f"{what}: lag in the last quarter of {seconds:g} s, less the first",
                lag[3] - lag[0],
                "frame times",
                note=f"a queue would give {0.75 * seconds * rate * (1 - 1 / SLOWER):.0f}",
            )
