"""The one loop: frames from a source, through attention, to every sink."""

import contextlib
import threading
import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from foveate.models.words import counted
from foveate.threads import POLL, ahead

if TYPE_CHECKING:
    from foveate.models.frame import Frame
    from foveate.models.result import Result
    from foveate.sources.source import Source


class Sink[Answer = Result](Protocol):
    """Takes every result, in order, on the loop's thread. A slow one brings its own thread."""

    def write(self, frame: Frame, result: Answer, /) -> None: ...

    def close(self) -> None: ...


class Analysis[Answer](Protocol):
    """`Attention`, or what stands in for it on a second pass."""

    def update(self, frame: Frame, /, *, still: bool) -> Answer: ...


@dataclass(frozen=True)
class Summary:
    """How a run went."""

    frames: int
    seconds: float  # from the first result to the last output's close
    dropped: int = 0
    damaged: int = 0
    ended_early: str | None = None  # why the input stopped before its stated end
    stopped: bool = False  # by request

    def __str__(self) -> str:
        parts = [counted(self.frames, "frame")]
        if self.frames > 1 and self.seconds:
            parts[0] += (
                f" in {self.seconds:.1f} s ({(self.frames - 1) / self.seconds:.0f} a second)"
            )
        if self.dropped:
            parts.append(f"{self.dropped} dropped")
        if self.damaged:
            parts.append(f"{counted(self.damaged, 'damaged packet')} skipped")
        if self.ended_early:
            parts.append(f"the input ended early: {self.ended_early}")
        if self.stopped:
            parts.append("stopped")
        return ", ".join(parts)


def run[Answer](
    source: Source,
    attention: Analysis[Answer],
    sinks: Iterable[Sink[Answer]],
    *,
    stop: threading.Event | None = None,
) -> Summary:
    """Analyze frames until they end or `stop` is set. The sinks are closed whatever happens."""
    stop = stop or threading.Event()
    count, began = 0, time.perf_counter()
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(contextlib.closing(sink)) for sink in sinks]
        frames = _newest(source, stop) if source.live else ahead(source, stop)
        for frame in stack.enter_context(contextlib.closing(frames)):
            result = attention.update(frame, still=source.still)
            if count == 0:
                began = time.perf_counter()  # so that the rate leaves start-up out
            for sink in opened:
                sink.write(frame, result)
            count += 1
        stopped = stop.is_set()
    seconds = time.perf_counter() - began
    return Summary(count, seconds, source.dropped, source.damaged, source.ended_early, stopped)


def _newest(source: Source, stop: threading.Event) -> Generator[Frame]:
    """A live source's frames, never read ahead. A stop closes it, which ends even a stall."""
    done = threading.Event()

    def watch() -> None:
        while not done.is_set():
            if stop.wait(POLL):
                source.close()
                return

    threading.Thread(target=watch, name="foveate-stop", daemon=True).start()
    try:
        for frame in source:
            if stop.is_set():
                return
            yield frame
    finally:
        done.set()
