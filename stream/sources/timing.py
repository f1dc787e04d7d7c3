"""A recording's timestamps as times from zero, and its sound on the same clock."""

import math
from collections import deque
from collections.abc import Iterator

import av

_SPLICE = 1.0  # seconds: a longer step back is a join of two recordings, whatever it starts with
_LEAP = 10.0  # seconds: in a broadcast format a longer gap is a new clock, as `ffmpeg` has it
_SLIP = 0.1  # seconds that sound may step back and still be on the same clock


def _goes_back(step: float, key: bool) -> bool:
    """A short step back is jitter, unless a recording could begin there."""
    return step < -_SPLICE or (key and step < 0)


class Clock:
    """One track's times. They never run backward, and a missing one follows from the last."""

    def __init__(self, origin: float) -> None:
        self.origin = origin
        self.last: float | None = None
        self.due = 0.0  # when the next one is expected

    def tell(self, stamp: float | None, duration: float, *, key: bool = False) -> float:
        time = self.due if stamp is None else stamp - self.origin
        if self.last is not None:
            if _goes_back(time - self.last, key):
                self.origin += time - self.due
                time = self.due
            time = max(time, self.last)
        self.last, self.due = time, time + duration
        return time


class Timeline:
    """Lays the parts of a joined recording end to end. It needs no decoding, so it is quick."""

    def __init__(self, *, leaps: bool) -> None:
        """With `leaps`, a long gap is a join too, and not a picture that is held."""
        self._leaps = leaps
        self.restart()

    def restart(self) -> None:
        self.shifts = [0.0]  # seconds that are added to each part's stamps
        self.reached = -math.inf  # when the latest frame so far ends
        self._last: float | None = None  # when the last packet is decoded, by its own clock
        self._step = 0.0

    def joins(self, packet: av.Packet) -> bool:
        """Whether this video packet is the first of a new part."""
        stamp = _decoded_at(packet)
        if stamp is None or self._last is None:
            return False
        step = stamp - self._last
        usual = max(_span(packet), self._step)  # a time-lapse has long ones
        return _goes_back(step, packet.is_keyframe) or (self._leaps and step > _LEAP + usual)

    def mend(self, packet: av.Packet) -> None:
        """Move a video packet's stamps, in place."""
        if (stamp := _decoded_at(packet)) is None:
            return
        shown = stamp if packet.pts is None else float(packet.pts * packet.time_base)
        if self.joins(packet):
            self.shifts.append(self.reached - shown)
        elif self._last is not None:
            self._step, stamp = max(stamp - self._last, 0) or self._step, max(stamp, self._last)
        self._last = stamp
        self.reached = max(self.reached, shown + self.shifts[-1] + (_span(packet) or self._step))
        if ticks := round(self.shifts[-1] / packet.time_base):
            packet.pts = None if packet.pts is None else packet.pts + ticks
            packet.dts = None if packet.dts is None else packet.dts + ticks


class Soundtrack:
    """One track's packets, on their way from the reader's thread to a video output's."""

    def __init__(self, stream: av.AudioStream, timeline: Timeline | None) -> None:
        self.stream = stream
        self.packets: deque[av.Packet] = deque()
        self.clock = Clock(0.0)
        self._timeline, self._part = timeline, 0

    def take(self, until: float) -> Iterator[tuple[av.Packet, float]]:
        """The packets read so far, with their times, up to the first that reaches `until`."""
        while self.packets and self.clock.due < until:
            packet = self.packets.popleft()
            stamp, duration = seconds(packet.pts, self.stream), _span(packet)
            if stamp is not None and self._timeline:
                stamp = self._shifted(stamp, self._timeline)
                middle = math.inf if stamp is None else stamp - self.clock.origin + duration / 2
                if self._part and middle < self.clock.due:
                    continue  # the part before had more sound than picture
            yield packet, self.clock.tell(stamp, duration)

    def pass_over(self) -> None:
        """Drop what has been read, and keep count of the joins in it."""
        deque(self.take(math.inf), maxlen=0)

    def _shifted(self, stamp: float, timeline: Timeline) -> float | None:
        """Sound moves as its picture did, or each join would put the two further apart."""
        due, shifts = self.clock.origin + self.clock.due, timeline.shifts
        if not -_SLIP < stamp + shifts[self._part] - due < _LEAP and self.clock.last is not None:
            part = min(range(self._part, len(shifts)), key=lambda i: abs(stamp + shifts[i] - due))
            if not due - _SPLICE < stamp + shifts[part] < timeline.reached + _LEAP:
                return None  # the picture has not come to this join yet
            self._part = part
        return stamp + shifts[self._part]


def seconds(ticks: int | None, stream: av.stream.Stream) -> float | None:
    base = stream.time_base
    return None if ticks is None or not base else ticks * base.numerator / base.denominator


def _decoded_at(packet: av.Packet) -> float | None:
    return None if packet.stream is None else seconds(packet.dts, packet.stream)


def _span(packet: av.Packet) -> float:
    return (packet.stream and seconds(packet.duration, packet.stream)) or 0.0
