"""The one way that loops are compiled."""

import contextlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable)

# Reordered sums and fused multiplies let loops vectorize; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,  # nothing calls these from C, and each wrapper takes time to compile
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}


def compiled(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code for later runs."""
    dispatcher: Any = numba.njit(function, **_OPTIONS)
    with contextlib.suppress(RuntimeError):  # neither the package nor the user's cache is writable
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Cache(FunctionCache):
    """Numba's `cache=True`, less the quarter second in which it readies a compiler it won't use."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):  # another process is replacing the file
            return self._load_overload(sig, target_context)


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
