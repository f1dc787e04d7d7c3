"""A recorded video as a source: every frame, at its own time."""

import itertools
import math
import threading
from collections.abc import Iterator
from pathlib import Path

from foveate.sources.decoding import Converter, DecodedFrame  # loads cv2 before av

# isort: split
import av

from foveate.models.frame import Frame
from foveate.sources.limits import LIMIT
from foveate.sources.source import Source
from foveate.sources.timing import Clock, Soundtrack, seconds
from foveate.sources.tracks import Decoder, open_container, video_track
from foveate.span import Span

_STATE_THEIR_LENGTH = {"asf", "avi", "flv", "matroska", "mxf"}  # others estimate it
_SHORT_BY = 0.1  # seconds, besides two frames, that a whole file may fall short of that length
_INTERLEAVE = 1.0  # seconds that sound may lie from its picture in the file


def open_video(path: Path, *, start: float | None = None, end: float | None = None) -> VideoFile:
    if path.suffix.lower() in (".heic", ".heif"):  # FFmpeg would give one tile of it
        raise ValueError(f"{path} is a HEIF picture, which is not supported: save it as JPEG")
    try:
        # The prefix keeps a colon from naming a protocol; the list keeps a playlist offline.
        container = open_container(f"file:{path}", {"protocol_whitelist": "file"})
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    except av.FFmpegError:
        raise ValueError(f"{path} {_why_unreadable(path)}") from None
    return VideoFile(container, str(path), start=start, end=end)


def _why_unreadable(path: Path) -> str:
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(8)
        if not head:
            return "is empty: copy or record it again"
        if head.endswith(b"ftyp"):
            return (
                "has no usable index (the moov atom), as when a recording or a copy is cut off: "
                "get the whole file"
            )
    return "is not a video or picture that can be read: check that it plays"


class VideoFile(Source):
    """Reads an opened container, and closes it. Times count from the file's first frame."""

    def __init__(
        self,
        container: av.container.InputContainer,
        name: str,
        *,
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        self.name = name
        self.finished = False  # every frame of the span has been read, and all its sound
        self._container = container
        self._kind = container.format.name.split(",")[0]
        self._reading = threading.Lock()  # to close the container during a read would crash
        self._closed = self._keep_sound = False
        self._top = math.inf  # when the first frame is decoded: with B-frames, before it is shown
        try:
            self.span = Span(start, end)
            self._track = video_track(container, name)
            self._converter = Converter(self._track)
            self._decoder = Decoder(self._track)
            self._sound = {
                track.index: Soundtrack(track)
                for track in container.streams.audio
                if (codec := track.codec_context) and codec.sample_rate and codec.channels
            }
            self.rate = float(self._track.guessed_rate or 0) or None
            self._frames = self._first_frames()
            self.length = self._expected_frames()
        except BaseException:
            container.close()
            raise

    def sound(self) -> list[Soundtrack]:
        """Keep the sound for the caller to take. Ask before reading any frame."""
        self._keep_sound = True
        return list(self._sound.values())

    def __iter__(self) -> Iterator[Frame]:
        for index in itertools.count():
            with self._reading:
                if self._closed:
                    raise ValueError(f"{self.name} is closed: read its frames inside `with`")
                item = next(self._frames, None)
            if item is None:
                return
            yield DecodedFrame(*item, index, self._converter)

    def close(self) -> None:
        self._closed = True
        if self._reading.acquire(blocking=False):  # a stalled read is left to the collector
            self._frames = iter(())
            self._container.close()
            self._reading.release()

    def _first_frames(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """Decode up to the span's first frame, so that a hopeless file fails as it is opened."""
        frames = self._decoded()
        if (first := next(frames, None)) is None:
            raise ValueError(
                f"no frame of {self.name} can be decoded: it is damaged, or past {LIMIT}"
            )
        self._origin = self._stamp(first) or 0.0
        for track in self._sound.values():
            track.clock = Clock(self._origin)
        if self.span.start > _INTERLEAVE and (sought := self._seek()):
            first, frames = sought
        wanted = self._in_span(itertools.chain([first], frames))
        if (opening := next(wanted, None)) is None:
            raise self.span.missed(self.name)
        return itertools.chain([opening], wanted)

    def _seek(self) -> tuple[av.VideoFrame, Iterator[av.VideoFrame]] | None:
        """Go to a key frame before the span. With no index a seek can land late, so back off."""
        assert self._track.time_base
        if av.format.Flags.no_timestamps in av.format.Flags(self._container.format.flags):
            return None
        target = self._origin + min(self.span.start, self._stated_length() or math.inf)
        margin = _INTERLEAVE
        while True:
            from_the_top = margin > target - self._origin
            place = min(self._origin, self._top) - _INTERLEAVE if from_the_top else target - margin
            try:
                self._container.seek(int(place / self._track.time_base), stream=self._track)
            except av.FFmpegError:  # a pipe, or a server with no ranges: decode up to it instead
                return None
            for track in self._sound.values():
                track.packets.clear()
            frames = self._decoded()
            first = next(frames, None)
            if first is not None and (from_the_top or (self._stamp(first) or 0) <= target):
                return first, frames
            if from_the_top:
                raise self.span.missed(self.name)
            margin *= 4

    def _in_span(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, float]]:
        clock, step = Clock(self._origin), 1 / (self.rate or 25)
        self.damaged, before = 0, 0
        for frame in frames:
            time = clock.tell(self._stamp(frame), seconds(frame.duration, self._track) or step)
            if not self.span.begun(time):
                before = self._decoder.damaged
                continue
            if not self.span.over(time):
                self.damaged = self._decoder.damaged - before
                yield frame, time
                if not self._keep_sound:
                    for track in self._sound.values():
                        track.packets.clear()
            elif not (self._keep_sound and self._sound) or self.span.over(time - _INTERLEAVE):
                break
        if not self.span.over(clock.due):
            self.damaged = self._decoder.damaged - before
            self.ended_early = self._cut
        self.finished = True

    def _stamp(self, frame: av.VideoFrame) -> float | None:
        """AVI stores only the order of decoding, and the times made up from that are jumbled."""
        return seconds(frame.dts if self._kind == "avi" else frame.pts, self._track)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        return self._decoder.decode(self._packets())

    def _packets(self) -> Iterator[av.Packet]:
        """The video's packets. It sets the sound aside, and notes whether the file is whole."""
        self._cut: str | None = None
        reached, torn = 0.0, False
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                torn = packet.is_corrupt
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.stream is not None:
                    end = seconds(stamp + (packet.duration or 0), packet.stream)
                    reached = max(reached, end or 0)
                if packet.stream is self._track:
                    self._top = min(self._top, seconds(packet.dts, self._track) or 0)
                    yield packet
                elif packet.stream_index in self._sound:
                    self._sound[packet.stream_index].packets.append(packet)
        except av.FFmpegError as error:
            self._cut = f"reading failed ({error.strerror})"
            return
        if self._falls_short(reached):
            self._cut = f"it stops at {reached:.1f} s of {self._stated_length():.1f} s"
        elif torn:
            self._cut = "its last packet is cut short"

    def _falls_short(self, reached: float) -> bool:
        if self._kind == "mov":  # its index is exact, where edits blur its duration
            size = self._container.size or 0
            return any(0 < size < last.pos + last.size for last in self._track.index_entries[-1:])
        slack = _SHORT_BY + 2 / (self.rate or 1)
        return self._kind in _STATE_THEIR_LENGTH and reached < self._stated_length() - slack

    def _stated_length(self) -> float:
        return (self._container.duration or 0) / av.time_base

    def _expected_frames(self) -> int | None:
        duration = seconds(self._track.duration, self._track) or self._stated_length()
        if not duration or not self.rate:
            return None
        share = (min(self.span.end, duration) - self.span.start) / duration
        return max(round(share * (self._track.frames or duration * self.rate)), 1)
