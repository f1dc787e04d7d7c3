"""From launch to the first result, against importing the libraries that it needs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.timing import Row

IMPORTS = "import cv2, av, numba, numpy, onnxruntime, pyfftw; print()"


def first_line(command: list[str], **environment: str) -> float:
    """Seconds until a command has printed a line."""
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1", **environment}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        if not (process.stdout and process.stdout.readline()):
            raise RuntimeError(f"{command} printed nothing")
        return time.perf_counter() - start


def rows(footage: Path) -> Iterator[Row]:
    foveate = [sys.executable, "-m", "foveate"]
    run = [*foveate, "run", str(footage), "--data", "-", "--end", "0.01"]
    commands = ([sys.executable, "-c", IMPORTS], run, [*foveate, "--help"])
    imports, warm, helped = np.mean(
        [[first_line(c) for c in commands] for _ in range(9)][1:], axis=0
    )
    unit = "× importing its libraries"
    yield Row("launch to first result, caches warm", warm / imports, unit, note=f"{warm:.2f} s")
    yield Row("`--help`", helped / imports, unit, note=f"{helped:.2f} s")
    with tempfile.TemporaryDirectory() as empty:
        cold = first_line(run, NUMBA_CACHE_DIR=empty, XDG_CACHE_HOME=empty)
    yield Row("launch to first result, caches cold", cold / imports, unit, note=f"{cold:.1f} s")
