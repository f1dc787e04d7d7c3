"""What live sources share: the newest frame wins, the clock is real, and a lost link is retried."""

import atexit
import logging
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait

from foveate.models.frame import Frame
from foveate.sources.source import Source

log = logging.getLogger("foveate")

WAKE = 0.1  # seconds; Windows delivers Ctrl-C only between waits
STALL = 5.0  # seconds of silence that count as a lost link: long enough for a camera at 0.5 fps
FIRST_RETRY, LAST_RETRY = 0.25, 4.0  # seconds; the wait doubles from the one to the other
RELEASE = 0.5  # seconds that a reader gets to let go: many frame times, but not a whole stall


class Newest[Item]:
    """A mailbox for one item, between threads. A new item replaces one that was not yet taken.

    One that the reader was already waiting for counts as taken. Networks often deliver two frames
    back to back, sooner than a thread wakes.
    """

    def __init__(self) -> None:
        self.dropped = 0
        self._slot: list[Item] = []
        self._awaited = self._closed = False
        self._changed = threading.Condition()

    def put(self, item: Item) -> None:
        """Never waits. After `close` it does nothing."""
        with self._changed:
            if not self._closed:
                taken = self._slot[:1] if self._awaited else []
                self.dropped += len(self._slot) - len(taken)
                self._slot = [*taken, item]
                self._changed.notify()

    def close(self) -> None:
        """End iteration, after what is waiting."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def __iter__(self) -> Iterator[Item]:
        while True:
            with self._changed:
                while not self._slot and not self._closed:
                    self._awaited = True
                    self._changed.wait(WAKE)
                self._awaited = False
                if not self._slot:
                    return
                item = self._slot.pop(0)
            yield item


def in_background[Item](work: Callable[[], Item]) -> Future[Item]:
    """Start a call that may block in a library. Unlike a pool's, its thread can't delay exit."""
    future: Future[Item] = Future()

    def call() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, name="foveate-live", daemon=True).start()
    return future


def interruptibly[Item](work: Callable[[], Item]) -> Item:
    """Make such a call and wait for it, in a way that Ctrl-C can end."""
    future = in_background(work)
    while not future.done():
        wait([future], WAKE)
    return future.result()


class LiveSource[Connection](Source):
    """Reads on a thread of its own from the moment that it is made, and watches over that thread.

    The first connection is made by the caller, so that a wrong address fails at once.
    """

    live = True
    started: float | None = None  # `time.monotonic()` at time 0, once a frame has been taken

    def __init__(self, name: str, connection: Connection, patience: float = 0.0) -> None:
        """`patience` is the seconds of silence that are normal for this kind of source."""
        self.name = name
        self._stall = STALL + patience
        self._newest: Newest[Frame] = Newest()
        self._closed = threading.Event()
        self._sent = 0  # frames that the source has made, with those that were never decoded
        self._heard = 0.0  # when it last gave a sign of video
        self._stamp = 0.0
        self._keeper = in_background(lambda: self._keep_connected(connection))
        self._keeper.add_done_callback(lambda _: self._newest.close())
        atexit.register(self.close)  # a thread that leaves OpenCV as Python ends would abort it

    @abstractmethod
    def _connect(self) -> Connection:
        """Make a new connection, or raise OSError."""

    @abstractmethod
    def _receive(self, connection: Connection) -> Iterator[list[Frame] | None]:
        """Read, and release the connection at the end. Raises OSError when it is lost.

        Each read gives the frames that it completed, or None if it held no video. Their times
        and indices are filled in later.
        """

    def __iter__(self) -> Iterator[Frame]:
        self._refuse_second_pass()
        for taken, frame in enumerate(self._newest):
            if not taken:  # what went by before anyone was looking is not a drop
                self.started = started = frame.time
                first = frame.index
            frame.time -= started
            frame.index -= first
            self.dropped = frame.index - taken
            yield frame
        self._spent = True
        if self._keeper.done():
            self._keeper.result()  # raises what no new connection could mend

    def close(self) -> None:
        self._closed.set()
        self._newest.close()
        wait([self._keeper], WAKE + RELEASE)
        atexit.unregister(self.close)

    def _keep_connected(self, first: Connection) -> None:
        self._attempt(lambda: first)
        pause = FIRST_RETRY
        while not self._closed.wait(pause):
            before = self._stamp
            self._attempt(self._connect)
            pause = FIRST_RETRY if self._stamp > before else min(2 * pause, LAST_RETRY)

    def _attempt(self, connect: Callable[[], Connection]) -> None:
        try:
            self._watch(connect())
        except OSError as error:
            if str(error) != self.trouble and not self._closed.is_set():
                log.warning("%s. Reconnecting...", error)
            self.trouble = str(error)

    def _watch(self, connection: Connection) -> None:
        """A read can't be interrupted, so a stalled one is left behind, to end in its own time."""
        self._heard = time.monotonic()
        left = threading.Event()
        reader = in_background(lambda: self._read(connection, left))
        while not self._closed.is_set() and time.monotonic() - self._heard < self._stall:
            if wait([reader], WAKE).done:
                reader.result()
                raise ConnectionError(f"{self.name} ended")
        left.set()
        wait([reader], RELEASE)
        raise TimeoutError(f"{self.name} stalled, with no frame for {self._stall:g} s")

    def _read(self, connection: Connection, left: threading.Event) -> None:
        for frames in self._receive(connection):
            if left.is_set():
                return
            if frames is not None:
                self._heard = time.monotonic()
                for frame in frames:
                    self._deliver(frame)

    def _deliver(self, frame: Frame) -> None:
        self._stamp = max(self._heard, self._stamp + 1e-6)  # a coarse clock repeats itself
        frame.time, frame.index = self._stamp, self._sent
        self._sent += 1
        if self.trouble:
            self.trouble = None
            log.info("%s is back, at %dx%d", self.name, *frame.size_wh)
        self._newest.put(frame)
