"""What a person at the terminal sees of a run, and how they stop it."""

import contextlib
import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

    from foveate.models.frame import Frame

_ECHO = 1.0  # seconds: launchers such as `timeout` and `uv run` deliver one signal twice


class Progress:
    """A sink that draws a bar on standard error. It starts with the first result, after set-up."""

    def __init__(self, total: int | None, step: str | None = None) -> None:
        self._total, self._step = total, step
        self._bar: tqdm | None = None
        self._stack = contextlib.ExitStack()

    def write(self, frame: Frame, result: object) -> None:
        if self._bar is None:
            from tqdm.contrib.logging import tqdm_logging_redirect

            self._bar = self._stack.enter_context(
                tqdm_logging_redirect(
                    total=self._total,
                    desc=self._step,
                    unit=" frames",
                    leave=False,
                    dynamic_ncols=True,
                    loggers=[logging.getLogger("foveate")],
                )
            )
        self._bar.update()

    def close(self) -> None:
        self._stack.close()


@contextlib.contextmanager
def stop_on_signals(stop: threading.Event) -> Iterator[list[int]]:
    """Ctrl-C, a kill or a lost terminal sets `stop`, and is listed. A later one ends at once."""
    received: list[int] = []
    first = math.inf

    def handle(number: int, _: object) -> None:
        nonlocal first
        first = min(first, time.monotonic())
        if time.monotonic() - first > _ECHO:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        received.append(number)
        # This thread may be inside `stop.wait`, holding the lock that `set` needs.
        threading.Thread(target=stop.set).start()

    with contextlib.ExitStack() as stack:
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield received
