"""The one way that loops are compiled."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.core import event

from foveate.kernels import caches
from foveate.kernels.caches import config

_LOCATOR = f"{caches.__name__}.{caches.Locator.__name__}"

# Reordered sums and fused multiplies let loops vectorize; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}


def compiled[Function: Callable](function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code for later runs."""
    usual, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, _LOCATOR
    try:
        dispatcher: Any = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # there is no cache, and no place for one
        return cast(Function, numba.njit(function, **_OPTIONS))
    finally:
        config.CACHE_LOCATOR_CLASSES = usual  # the host's own functions keep their place
    if not config.DISABLE_JIT:
        dispatcher.compile = _forgiving(dispatcher.compile, function)
    return cast(Function, dispatcher)


def _forgiving(compile_: Callable, function: Callable) -> Callable:
    def compile_and_keep(signature: object) -> object:
        try:
            return compile_(signature)
        except OSError:  # a full or read-only disk: the code is ready, though it was not saved
            caches.forget(function)
            return compile_(signature)
        finally:
            caches.seal(function)

    return compile_and_keep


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
