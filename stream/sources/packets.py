"""A container's video packets on one clock, with its sound set aside and its end checked."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Generator, Iterator

import av
from av.container import InputContainer

from foveate.sources.timing import Soundtrack, Timeline, seconds
from foveate.sources.tracks import video_track, video_tracks

type Parts = Generator[InputContainer]

_BROADCAST = {"hls", "mpeg", "mpegts"}  # formats whose clock may leap
_JOINABLE = _BROADCAST | {"flv"}  # `cat` joins these, and a stamp may then stand for two frames
_STATE_THEIR_LENGTH = {"asf", "avi", "flv", "matroska", "mxf"}  # others estimate it
_SHORT_BY = 0.1  # seconds, besides two frames, that a whole file may fall short of that length
_LOOK_AHEAD = 300  # packets within which a moving track shows its second frame


class Packets:
    """Takes over an opened container. The stream of the packets changes where the video's does."""

    def __init__(self, container: InputContainer, name: str, parts: Parts | None = None) -> None:
        """With `parts`, those are read, and the container only tells the length."""
        self.kind = container.format.name.split(",")[0]
        self.stated_length = (container.duration or 0) / av.time_base
        self.cut: str | None = None  # why it stopped before its stated end
        self.top: float | None = None  # when the first is decoded: with B-frames, before it shows
        self.joinable = self.kind in _JOINABLE
        self._name, self._parts, self._opened = name, parts, contextlib.ExitStack()
        self._opened.enter_context(container)
        if parts:
            self._opened.callback(parts.close)
        self._container = container = self._next_part() or container
        self._timeline = Timeline(leaps=self.kind in _BROADCAST) if self.joinable else None
        self._demuxed = self._demux(container)
        self.track = self._moving_track()
        self.sound = [Soundtrack(track, self._timeline) for track in _sound_tracks(container)]

    def seek(self, place: float) -> None:
        """Go to a key frame at about this stamp, and begin a new iteration after it."""
        self._container.seek(int(place / self.track.time_base), stream=self.track)
        self.cut, self._demuxed = None, self._demux(self._container)
        if self._timeline:
            self._timeline.restart()
        for track in self.sound:
            track.packets.clear()

    def close(self) -> None:
        self._opened.close()

    def __iter__(self) -> Iterator[av.Packet]:
        reached, torn = 0.0, False
        for packet in self._wanted():
            assert packet.stream is not None
            torn = packet.is_corrupt
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None:
                reached = max(reached, seconds(stamp + (packet.duration or 0), packet.stream) or 0)
            if packet.stream.type == "video":
                if self._timeline:
                    self._timeline.mend(packet)
                if self.top is None:
                    self.top = seconds(packet.dts, packet.stream) or 0
                yield packet
        if not self.cut and self._falls_short(reached):
            self.cut = f"it stops at {reached:.1f} s of {self.stated_length:.1f} s"
        elif not self.cut and torn:
            self.cut = "its last packet is cut short"

    def _wanted(self) -> Iterator[av.Packet]:
        """The packets of the video, and of what is not video, through every part."""
        track, packets = self.track, self._demuxed
        sound = {own.stream.index: own for own in self.sound}
        while True:
            for packet in packets:
                if packet.stream_index in sound:
                    sound[packet.stream_index].packets.append(packet)
                if packet.stream is track or (packet.stream and packet.stream.type != "video"):
                    yield packet
            if not (container := self._next_part()):
                return
            track, packets = video_track(container, self._name), self._demux(container)
            pairs = zip(_sound_tracks(container), self.sound, strict=False)
            sound = {new.index: own for new, own in pairs if new.name == own.stream.name}

    def _next_part(self) -> InputContainer | None:
        try:
            container = next(self._parts, None) if self._parts else None
        except av.FFmpegError as error:
            self.cut = f"its next program cannot be read ({error.strerror})"
            return None
        return container and self._opened.enter_context(container)

    def _demux(self, container: InputContainer) -> Iterator[av.Packet]:
        try:
            yield from (packet for packet in container.demux() if packet.size)
        except av.FFmpegError as error:
            self.cut = f"reading failed ({error.strerror})"

    def _moving_track(self) -> av.VideoStream:
        """Matroska counts no frames, so a cover picture shows only by having no second one."""
        tracks = video_tracks(self._container, self._name)
        seen: list[av.Packet] = []
        counts: Counter[int] = Counter()
        for packet in itertools.islice(self._demuxed, _LOOK_AHEAD if tracks[1:] else 0):
            seen.append(packet)
            counts[packet.stream_index] += 1
            if counts[tracks[0].index] > 1:
                break
        self._demuxed = itertools.chain(seen, self._demuxed)
        moving = (track for track in tracks if max(counts[track.index], track.frames) > 1)
        return video_track(self._container, self._name, next(moving, tracks[0]))

    def _falls_short(self, reached: float) -> bool:
        if self.kind == "mov":  # its index is exact, where edits blur its duration
            size = self._container.size or 0
            return any(0 < size < last.pos + last.size for last in self.track.index_entries[-1:])
        slack = _SHORT_BY + 2 / float(self.track.guessed_rate or 1)
        return self.kind in _STATE_THEIR_LENGTH and reached < self.stated_length - slack


def _sound_tracks(container: InputContainer) -> list[av.AudioStream]:
    return [
        track
        for track in container.streams.audio
        if (codec := track.codec_context) and codec.sample_rate and codec.channels
    ]
