"""Whether Numba is compiling, which holds up the frames of a first run for a minute or so."""

import math
import time

from numba.core import event

_BETWEEN = 3.0  # seconds that may pass between two functions of one spell


class _Watcher(event.Listener):
    depth = 0
    ended = -math.inf

    def on_start(self, compilation: event.Event) -> None:
        self.depth += 1

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1
        self.ended = time.monotonic()


_watcher = _Watcher()
event.register("numba:compile", _watcher)


def is_compiling() -> bool:
    return _watcher.depth > 0 or time.monotonic() - _watcher.ended < _BETWEEN
