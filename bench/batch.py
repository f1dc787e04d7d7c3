"""`foveate batch` over many short clips, from launch to exit."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.timing import Row, one_core


def rows(footage: Path, count: int = 200) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        clips = _clips(footage, Path(scratch), count)
        first = min(clips.iterdir())
        _batch(first, scratch, 1)  # warms the caches
        turns = []
        for _ in range(3):  # so that a change in the machine's speed meets both
            with one_core():
                pinned = _batch(first, scratch, 1), _batch(clips, scratch, 1)
            turns.append((*pinned, _batch(clips, scratch, 2)))
    single, alone, together = np.mean(turns, axis=0)
    yield Row(
        f"`batch`, {count} one-second 640×360 clips, two workers",
        alone / together,
        "× as fast as one worker on one core",
        note=f"{together:.1f} s against {alone:.1f} s",
    )
    further = (alone - single) / (count - 1)
    yield Row(
        "`batch`, each further clip",
        further / single,
        "× a batch of one, which pays start-up",
        note=f"{further * 1e3:.0f} ms against {single * 1e3:.0f} ms",
    )


def _clips(footage: Path, scratch: Path, count: int) -> Path:
    cut = "-an -s 640x360 -c:v libx264 -preset veryfast -force_key_frames expr:gte(t,n_forced)"
    cut += " -f segment -segment_time 1 -segment_time_delta 0.01 -reset_timestamps 1"
    command = ["ffmpeg", "-v", "error", "-i", footage, *cut.split(), scratch / "%03d.mp4"]
    subprocess.run(command, check=True)
    seconds = sorted(scratch.glob("*.mp4"))[:-1]  # the last may be short
    clips = scratch / "clips"
    clips.mkdir()
    for number in range(count):
        shutil.copy(seconds[number % len(seconds)], clips / f"{number:03}.mp4")
    return clips


def _batch(inputs: Path, scratch: str, workers: int) -> float:
    command = [sys.executable, "-m", "foveate", "batch", inputs, "--workers", str(workers)]
    began = time.perf_counter()
    subprocess.run([*command, "-o", tempfile.mkdtemp(dir=scratch)], check=True, capture_output=True)
    return time.perf_counter() - began
