"""Drawing, and a 720p, 30 fps RTSP stream with the viewer open in Chromium.

python -m bench.viewer FOOTAGE --seconds 600
"""

import argparse
import array
import contextlib
import multiprocessing
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import foveate
from bench.timing import Row, frames, in_sr, updating
from foveate import loop
from foveate.sources.live import LiveSource
from tests.support.browser import chromium
from tests.support.rtsp import RtspServer

SIZES = [(320, 240), (640, 480), (1001, 563), (1080, 1920), (1920, 1080), (3840, 2160)]
RATE = 30
SETTLE = 3.0  # seconds that are left out after the browser opens or closes a page

COUNT_FRAMES = """() => {
    window.shown = 0;
    new MutationObserver(() => shown++).observe(picture, { attributeFilter: ["data-frame"] });
}"""
SLOW_DOWN = "() => { window.requestAnimationFrame = (then) => setTimeout(then, 500); }"


def rows(footage: Path, seconds: float = 20) -> Iterator[Row]:
    for size_wh in SIZES:
        yield _draw(footage, size_wh)
    yield _draw(footage, (1920, 1080), layout="panels")
    yield from _stream(footage, seconds)


def _draw(footage: Path, size_wh: tuple[int, int], layout: str = "overlay") -> Row:
    images, update = frames(footage, size_wh, 30), updating()
    for _ in range(4):  # the last pass has a trail of full length
        results = {id(image): update(image) for image in images}
    what = "`draw`, {}×{}".format(*size_wh) + (", panels" if layout == "panels" else "")
    return in_sr(what, lambda image: foveate.draw(image, results[id(image)], layout=layout), images)


class Stopwatch:
    """A sink that notes when each result came, how long after its decoded frame, and its index."""

    def __init__(self, source: LiveSource) -> None:
        self.notes, self._source = array.array("d"), source

    def write(self, frame: foveate.Frame, result: foveate.Result) -> None:
        now = time.monotonic()
        self.notes.extend((now, now - self._source.started - frame.time, frame.index))

    def close(self) -> None:
        """The notes stay."""


def _watch(url: str, pipe: Connection) -> None:
    """What `foveate run URL --target red` does, in a process apart from the browser's driver."""
    attention, stop = foveate.Attention(target="red"), threading.Event()
    threading.Thread(target=lambda: (pipe.recv(), stop.set()), daemon=True).start()
    with foveate.open(url) as source:
        viewer = foveate.Viewer(attention, source=source, port=0, browser=False)
        pipe.send(viewer.url)
        stopwatch = Stopwatch(source)
        loop.run(source, attention, [viewer, stopwatch], stop=stop)
    pipe.send(stopwatch.notes)


class Spell(NamedTuple):
    start: float
    end: float
    megabytes: list[float]  # resident, twice a second

    def of(self, notes: np.ndarray) -> tuple[np.ndarray, float]:
        """The latencies in frame times, and the percentage of frames dropped."""
        _, latency, index = notes[(self.start < notes[:, 0]) & (notes[:, 0] < self.end)].T
        return latency * RATE, 100 * (1 - len(index) / (index[-1] - index[0] + 1))


@contextlib.contextmanager
def _camera(footage: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, RtspServer() as server:
        clip = Path(folder, "720p.mp4")
        encode = f"-vf scale=1280:720,fps={RATE} -c:v libx264 -preset veryfast -tune zerolatency"
        options = [*encode.split(), "-b:v", "4M", "-g", str(RATE)]
        subprocess.run(["ffmpeg", "-v", "error", "-i", footage, *options, clip], check=True)
        with server.publish(clip):
            yield server.url


def _stream(footage: Path, seconds: float) -> Iterator[Row]:
    spawn = multiprocessing.get_context("spawn")
    pipe, far_end = spawn.Pipe()
    with _camera(footage) as url, chromium() as browser:
        process = spawn.Process(target=_watch, args=(url, far_end), daemon=True)
        process.start()
        far_end.close()  # so that its failure ends our wait
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def spell(seconds: float) -> Spell:
            start, megabytes = time.monotonic(), []
            while time.monotonic() < start + seconds:
                idle.wait_for_timeout(500)
                megabytes.append(psutil.Process(process.pid).memory_info().rss / 1e6)
            return Spell(start, time.monotonic(), megabytes)

        idle = browser.new_page()  # waiting on a page keeps the browser's driver drained
        page.goto(pipe.recv())
        page.wait_for_selector("#picture[data-frame]", timeout=120_000)
        page.wait_for_selector("body.loaded", timeout=120_000)  # the libraries for teaching
        spell(SETTLE)
        page.evaluate(COUNT_FRAMES)
        watched = spell(seconds)
        shown = page.evaluate("shown") / (watched.end - watched.start)
        page.evaluate(SLOW_DOWN)
        slow = spell(min(seconds / 2, 20))
        page.close()
        spell(SETTLE / 2)
        closed = spell(min(seconds / 2, 20))
        pipe.send("stop")
        notes = np.reshape(pipe.recv(), (-1, 3))
        process.join()

    spells = {f"open, showing {shown:.0f} fps": watched, "slow": slow, "closed": closed}
    for tab, measured in spells.items():
        latency, dropped = measured.of(notes)
        yield Row(
            f"viewer, 720p RTSP, decoded frame to result; tab {tab}",
            latency.mean(),
            "frame times",
            np.percentile(latency, 99),
            f"{dropped:.2f}% dropped of {len(latency)}",
        )
    quarters = [part.mean() for part in np.array_split(watched.megabytes, 4)]
    yield Row(
        f"viewer, memory over {seconds:.0f} s, last quarter",
        quarters[3] / quarters[0],
        "× the first",
        note=", ".join(f"{megabytes:.0f}" for megabytes in quarters) + " MB",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Hold a stream with the viewer open.")
    parser.add_argument("footage", type=Path)
    parser.add_argument("--seconds", type=float, default=20, help="how long the tab stays open")
    args = parser.parse_args()
    for row in _stream(args.footage, args.seconds):
        p99 = "" if row.p99 is None else f", p99 {row.p99:.2f}"
        print(f"{row.what}: {row.mean:.2f} {row.unit}{p99} ({row.note})")
