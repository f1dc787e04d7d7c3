"""The one way that loops are compiled."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.core import event

# Reordered sums and fused multiplies let loops vectorize; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}


def compiled[Function: Callable](function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code for later runs."""
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS))
    except RuntimeError:  # neither the package nor the user's cache is writable
        return cast(Function, numba.njit(function, **_OPTIONS))


@cache
def announce_first_run() -> None:
    """Say, once, why the first frame is slow."""
    logging.getLogger("foveate").warning(
        "First run: compiling and tuning the filters for this machine..."
    )


class _Announcer(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("foveate."):
            announce_first_run()

    def on_end(self, compilation: event.Event) -> None:
        """Nothing to add: results begin to arrive."""


event.register("numba:compile", _Announcer())
