"""A recording's timestamps as times from zero, and its sound on the same clock."""

from collections import deque
from collections.abc import Iterator

import av

_SPLICE = 1.0  # seconds: a longer step back is a join of two recordings, a shorter one jitter


class Clock:
    """One track's times. They never run backward, and a missing one follows from the last."""

    def __init__(self, origin: float) -> None:
        self._origin = origin
        self._last: float | None = None
        self.due = 0.0  # when the next one is expected

    def tell(self, stamp: float | None, duration: float) -> float:
        time = self.due if stamp is None else stamp - self._origin
        if self._last is not None:
            if time < self._last - _SPLICE:
                self._origin += time - self.due
                time = self.due
            time = max(time, self._last)
        self._last, self.due = time, time + duration
        return time


class Soundtrack:
    """One track's packets, on their way from the reader's thread to a video output's."""

    def __init__(self, stream: av.AudioStream) -> None:
        self.stream = stream
        self.packets: deque[av.Packet] = deque()
        self.clock = Clock(0.0)

    def take(self, until: float) -> Iterator[tuple[av.Packet, float]]:
        """The packets read so far, with their times, up to the first that reaches `until`."""
        while self.packets and self.clock.due < until:
            packet = self.packets.popleft()
            duration = seconds(packet.duration, self.stream) or 0.0
            yield packet, self.clock.tell(seconds(packet.pts, self.stream), duration)


def seconds(ticks: int | None, stream: av.stream.Stream) -> float | None:
    base = stream.time_base
    return None if ticks is None or not base else ticks * base.numerator / base.denominator
