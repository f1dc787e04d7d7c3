"""Bounded hand-overs between threads, which let decoding, analysis and encoding overlap."""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

DEPTH = 3  # frames in each queue: enough to ride out a slow one
POLL = 0.1  # seconds between looks at a stop signal

cores_taken = threading.Event()  # set in a batch's worker whose siblings fill the other cores


def ahead[Item](items: Iterable[Item], stop: threading.Event) -> Generator[Item]:
    """Iterate on another thread, a few items ahead. `stop` ends it even if `items` stalls."""
    ready: queue.Queue[Item] = queue.Queue(DEPTH)
    failures: list[BaseException] = []

    def read() -> None:
        try:
            for item in items:
                ready.put(item)
        except queue.ShutDown:
            pass  # the consumer has left
        except BaseException as error:
            failures.append(error)
        ready.shutdown()

    reader = threading.Thread(target=read, name="foveate-read", daemon=True)
    reader.start()
    try:
        while not stop.is_set():
            with contextlib.suppress(queue.Empty):
                yield ready.get(timeout=POLL)
    except queue.ShutDown:
        if failures:
            raise failures[0] from failures[0].__cause__
    finally:
        ready.shutdown(immediate=True)
        reader.join(timeout=1)  # a stalled input must not keep the outputs from closing


class Behind:
    """Makes calls in order on another thread, a few behind. A later call raises their errors."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "foveate-write")
        self._pending: deque[Future] = deque()

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        self._pending.append(self._thread.submit(function, *arguments))
        if len(self._pending) > DEPTH:
            self._pending.popleft().result()

    def finish(self) -> None:
        self._thread.shutdown()
        while self._pending:
            self._pending.popleft().result()
