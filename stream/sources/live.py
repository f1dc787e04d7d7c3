"""What live sources share: the newest frame wins, the clock is real, and a lost link is retried."""

import atexit
import logging
import threading
import time
from abc import abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from foveate.sources.source import Frame, Source

log = logging.getLogger("foveate")

Item = TypeVar("Item")

WAKE = 0.1  # seconds; Windows delivers Ctrl-C only between waits
FIRST_RETRY, LAST_RETRY = 0.25, 4.0  # seconds; the wait doubles from the one to the other
RELEASE = 0.5  # seconds that `close` gives the reader: many frame times, but not a whole stall


class Newest(Generic[Item]):
    """A mailbox for one item, between threads. A new item replaces one that was not yet taken."""

    def __init__(self) -> None:
        self.dropped = 0
        self._slot: list[Item] = []
        self._closed = False
        self._changed = threading.Condition()

    def put(self, item: Item) -> None:
        """Never waits. After `close` it does nothing."""
        with self._changed:
            if not self._closed:
                self.dropped += len(self._slot)
                self._slot = [item]
                self._changed.notify()

    def close(self) -> None:
        """End iteration, after the item that is waiting, if there is one."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def __iter__(self) -> Iterator[Item]:
        while True:
            with self._changed:
                while not self._slot and not self._closed:
                    self._changed.wait(WAKE)
                if not self._slot:
                    return
                item = self._slot.pop()
            yield item


class LiveSource(Source):
    """Reads a connection on a thread of its own, from the moment that it is made.

    A subclass connects once before it calls `__init__`, so that a wrong address fails at once.
    """

    live = True
    started: float | None = None  # `time.monotonic()` at time 0, once a frame has been taken

    def __init__(self, name: str) -> None:
        self.name = name
        self._newest: Newest[Frame] = Newest()
        self._closed = threading.Event()
        self._fault: Exception | None = None
        self._reader = threading.Thread(target=self._read, name="foveate-live", daemon=True)
        self._reader.start()
        atexit.register(self.close)  # a thread that leaves OpenCV as Python ends would abort it

    @abstractmethod
    def _connect(self) -> None:
        """Make a new connection, or raise OSError."""

    @abstractmethod
    def _receive(self) -> Iterator[Frame | None]:
        """The connection's frames, with None for one that was skipped. Releases it at the end.

        Raises OSError with the reason when it is lost, and returns once the source is closed.
        Times and indices are filled in later.
        """

    def __iter__(self) -> Iterator[Frame]:
        for taken, frame in enumerate(self._newest):
            if not taken:  # what went by before anyone was looking is not a drop
                self.started = started = frame.time
                first = frame.index
            frame.time -= started
            frame.index -= first
            self.dropped = frame.index - taken
            yield frame
        if self._fault:
            raise self._fault

    def close(self) -> None:
        self._closed.set()
        self._newest.close()
        self._reader.join(RELEASE)
        atexit.unregister(self.close)

    def _read(self) -> None:
        try:
            now = 0.0
            for index, frame in enumerate(self._across_connections()):
                if frame:
                    now = max(time.monotonic(), now + 1e-6)  # a coarse clock repeats itself
                    frame.time, frame.index = now, index
                    self._newest.put(frame)
        except Exception as fault:  # the consumer raises it, where it would otherwise wait forever
            self._fault = fault
        finally:
            self._newest.close()

    def _across_connections(self) -> Iterator[Frame | None]:
        wait = FIRST_RETRY
        trouble = None  # what was last reported, until frames flow again
        while True:
            try:
                if trouble:
                    self._connect()
                for frame in self._receive():
                    if trouble and frame:
                        log.info("%s is back, at %dx%d", self.name, *frame.size_wh)
                        trouble, wait = None, FIRST_RETRY
                    yield frame
                return
            except OSError as error:
                if str(error) != trouble and not self._closed.is_set():
                    log.warning("%s; reconnecting", error)
                trouble = str(error)
            if self._closed.wait(wait):
                return
            wait = min(2 * wait, LAST_RETRY)
