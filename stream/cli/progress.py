"""What a person at the terminal sees of a run, and how they stop it."""

import contextlib
import logging
import signal
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foveate.models.result import Result
    from foveate.sources.source import Frame


class Progress:
    """A sink that draws a bar on standard error. It starts with the first result, after set-up."""

    def __init__(self, total: int | None) -> None:
        self._total = total
        self._bar = None
        self._stack = contextlib.ExitStack()

    def write(self, frame: "Frame", result: "Result") -> None:
        if self._bar is None:
            from tqdm.contrib.logging import tqdm_logging_redirect

            self._bar = self._stack.enter_context(
                tqdm_logging_redirect(
                    total=self._total,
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
    """Ctrl-C, a kill or a lost terminal sets `stop`, and is listed. The same again ends at once."""
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        received.append(number)
        # This thread may be inside `stop.wait`, holding the lock that `set` needs.
        threading.Thread(target=stop.set).start()

    with contextlib.ExitStack() as stack:
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield received
