"""FFTW plans, with their wisdom kept between runs."""

import contextlib
import os
import threading
from functools import cache, partial

import numpy as np
import pyfftw

from foveate.kernels.caches import folder_for
from foveate.kernels.compiled import announce_first_run

_lock = threading.Lock()  # FFTW's wisdom is one unguarded global
_WISDOM = f"fftw-{pyfftw.__version__}.wisdom"


def plan(shape: tuple[int, ...], *, inverse: bool, measure: bool) -> pyfftw.FFTW:
    """Plan an unscaled complex64 transform of the last two axes, with buffers of its own.

    To `measure` takes up to a fifth of a second, once on a machine, for a plan about a fifth
    faster. FFTW keeps no wisdom from a search that it had to cut short, so there is no time limit.
    """
    source, result = (pyfftw.empty_aligned(shape, np.complex64) for _ in range(2))
    direction = "FFTW_BACKWARD" if inverse else "FFTW_FORWARD"
    make = partial(pyfftw.FFTW, source, result, (-2, -1), direction)
    with _lock:
        _load_wisdom()
        if not measure:
            return make(["FFTW_ESTIMATE"])
        try:
            return make(["FFTW_MEASURE", "FFTW_WISDOM_ONLY"])
        except RuntimeError:
            announce_first_run()
            measured = make(["FFTW_MEASURE"])
            _save_wisdom()
            return measured


@cache
def _load_wisdom() -> None:
    if folder := folder_for(plan):
        with contextlib.suppress(OSError):  # FFTW itself ignores wisdom that is damaged or foreign
            pyfftw.import_wisdom((b"", (folder / _WISDOM).read_bytes(), b""))


def _save_wisdom() -> None:
    if folder := folder_for(plan):
        draft = folder / f"{_WISDOM}.{os.getpid()}"
        with contextlib.suppress(OSError):  # a full disk only costs the next run some planning
            try:
                draft.write_bytes(pyfftw.export_wisdom()[1])
                draft.replace(folder / _WISDOM)  # whole or not at all, when two runs save at once
            finally:
                draft.unlink(missing_ok=True)
