"""A recorded video as a source: every frame, at its own time."""

import functools
import itertools
import logging
import math
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from foveate.sources.decoding import Converter, DecodedFrame  # loads cv2 before av

# isort: split
import av
from av.container import InputContainer

from foveate.models.frame import Frame
from foveate.sources import transport
from foveate.sources.limits import LIMIT
from foveate.sources.packets import Packets, Parts
from foveate.sources.source import Shown, Source
from foveate.sources.timing import Clock, Soundtrack, seconds
from foveate.sources.tracks import Decoder, open_container
from foveate.span import Span

log = logging.getLogger("foveate")

NO_DASH = "is a DASH manifest, which cannot be read: give an HLS playlist (.m3u8) or the video"
HEAD = 4096  # bytes that show what kind of file this is
_INTERLEAVE = 1.0  # seconds that sound may lie from its picture in the file
_LONGEST_GROUP = 1000  # packets held since a key frame, so that memory is flat even with none
_ASSUMED_RATE = 25.0  # FFmpeg's own guess
_PICTURE_STREAMS = ("_pipe", "image2pipe", "mjpeg", "mpjpeg")  # how their formats' names end


class Undecodable(ValueError):
    """The container opens, but gives no frame."""


class _Decoded(NamedTuple):
    frame: av.VideoFrame
    track: av.VideoStream


def open_video(path: Path, span: Span, fps: float | None = None) -> VideoFile:
    try:
        # The prefix keeps a colon from naming a protocol; the list keeps a playlist offline.
        container = open_container(f"file:{path}", {"protocol_whitelist": "file"})
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    except av.FFmpegError:
        raise ValueError(f"{path} {_why_unreadable(path)}") from None
    if not path.is_file():
        return _piped(container, str(path), span, fps)
    parts = transport.parts(path) if container.format.name == "mpegts" else None
    return VideoFile(container, str(path), span, fps=fps, parts=parts)


def open_standard_input(span: Span, fps: float | None = None) -> VideoFile:
    name = "standard input"
    if os.isatty(0):
        raise ValueError(f"{name} is a terminal: pipe a video into it, or name a file")
    try:  # unlike pipe:, this one can seek in a file that the shell has redirected
        container = open_container("fd:", {"protocol_whitelist": "fd"})
    except av.FFmpegError:
        raise ValueError(f"{name} holds no video that can be read: check what writes it") from None
    return _piped(container, name, span, fps)


def _piped(container: InputContainer, name: str, span: Span, fps: float | None) -> VideoFile:
    needs_seeking = "mp4" in container.format.name
    try:
        return VideoFile(container, name, span, fps=fps)
    except Undecodable:
        if not needs_seeking:
            raise
    raise ValueError(
        f"{name} is an MP4 whose index comes last, which a pipe cannot go back from: "
        "name the file, or pipe Matroska"
    )


def _why_unreadable(path: Path) -> str:
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(HEAD)
        if not head:
            return "is empty: copy or record it again"
        if b"<MPD" in head:
            return NO_DASH
        if head[4:8] == b"ftyp":
            return (
                "has no usable index (the moov atom), as when a recording or a copy is cut off: "
                "get the whole file"
            )
    return "is not a video or picture that can be read: check that it plays"


class VideoFile(Source):
    """Reads an opened container, and closes it. Times count from the file's first frame.

    `fps` times a raw stream. `one_clock` vouches that the stamps never jump. `faults` is a list
    that grows when a part of the input cannot be fetched.
    """

    def __init__(
        self,
        container: InputContainer,
        name: str,
        span: Span,
        *,
        fps: float | None = None,
        parts: Parts | None = None,
        one_clock: bool = False,
        faults: Sequence[str] = (),
    ) -> None:
        self.name, self.span = name, span
        self.finished = False  # every frame of the span has been read, and all its sound
        self._reading = threading.Lock()  # to close the container during a read would crash
        self._closed = self._keep_sound = self._skimming = False
        self._decoder, self._fps, self._faults = Decoder(), fps, faults
        self._converter = functools.cache(Converter)  # one for each track
        flags = av.format.Flags(container.format.flags)
        self._raw = av.format.Flags.no_timestamps in flags
        self._raw |= container.format.name.endswith(_PICTURE_STREAMS)
        try:
            self._packets = Packets(container, name, parts)
            self._seekable = not self._raw and (one_clock or not self._packets.joinable)
            self.rate = self._find_rate()
            self._frames = self._first_frames()
            self.length = self._expected_frames()
        except BaseException:
            container.close()
            raise

    def sound(self) -> list[Soundtrack]:
        """Keep the sound for the caller to take. Ask before reading any frame."""
        self._keep_sound = True
        return self._packets.sound

    def __iter__(self) -> Iterator[Frame]:
        self._refuse_second_pass()
        for index in itertools.count():
            with self._reading:
                if self._closed:
                    raise ValueError(f"{self.name} is closed: read its frames inside `with`")
                item = next(self._frames, None)
            if item is None:
                self._spent = True
                return
            (frame, track), time = item
            yield DecodedFrame(frame, time, index, self._converter(track))

    def close(self) -> None:
        self._closed = True
        if self._reading.acquire(blocking=False):  # a stalled read is left to the collector
            self._frames = iter(())
            self._packets.close()
            self._reading.release()

    def _find_rate(self) -> float | None:
        track = self._packets.track
        if self._fps and not self._raw:
            raise ValueError(
                "--fps does not apply to a video file with its own times: leave it out"
            )
        rate = self._fps or float(track.guessed_rate or 0) or None
        if self._raw and not (self._fps or track.codec_context.framerate):
            told = rate or _ASSUMED_RATE
            log.info(
                "%s states no rate, so it is read at %g a second; --fps sets it", self.name, told
            )
        return rate

    def _first_frames(self) -> Iterator[tuple[_Decoded, float]]:
        """Decode up to the span's first frame, so that a hopeless file fails as it is opened."""
        frames = self._decoded()
        if (first := next(frames, None)) is None:
            raise Undecodable(
                f"no frame of {self.name} can be decoded: it is damaged, or past {LIMIT}"
            )
        self._origin = self._stamp(first) or 0.0
        for track in self._packets.sound:
            track.clock = Clock(self._origin)
        if self.span.start > _INTERLEAVE:
            self._skimming = not (self._seekable or self._raw)
            if self._seekable and (sought := self._seek()):
                first, frames = sought
        wanted = self._in_span(itertools.chain([first], frames))
        if (opening := next(wanted, None)) is None:
            raise self.span.missed(self.name)
        return itertools.chain([opening], wanted)

    def _seek(self) -> tuple[_Decoded, Iterator[_Decoded]] | None:
        """Go to a key frame before the span. With no index a seek can land late, so back off."""
        target = self._origin + min(self.span.start, self._packets.stated_length or math.inf)
        top, margin = min(self._origin, self._packets.top or 0), _INTERLEAVE
        while True:
            from_the_top = margin > target - self._origin
            try:
                self._packets.seek(top - _INTERLEAVE if from_the_top else target - margin)
            except av.FFmpegError:  # a pipe, or a server with no ranges: decode up to it instead
                return None
            frames = self._decoded()
            first = next(frames, None)
            if first is not None and (from_the_top or (self._stamp(first) or 0) <= target):
                return first, frames
            if from_the_top:
                raise self.span.missed(self.name)
            margin *= 4

    def _skimmed(self) -> Iterator[tuple[int, av.Packet]]:
        """Where stamps may repeat, only reading every packet finds a time. Few need decoding.

        Each packet comes with the number of gaps before it.
        """
        packets, gaps = iter(self._packets), 0
        for packet in packets:
            yield gaps, packet
            if self._skimming:
                break
        group: list[av.Packet] = []
        for packet in packets:
            shown = seconds(packet.pts, packet.stream) if packet.stream else None
            near = shown is not None and self.span.begun(shown - self._origin + _INTERLEAVE)
            if packet.is_keyframe and shown is not None and not near:
                group, gaps = [], 1
                for track in self._packets.sound:
                    track.pass_over()
            group.append(packet)
            if near or len(group) > _LONGEST_GROUP:
                break
        yield from ((gaps, packet) for packet in itertools.chain(group, packets))

    def _decoded(self) -> Iterator[_Decoded]:
        runs = itertools.groupby(self._skimmed(), lambda item: (item[0], item[1].stream))
        for (_, track), run in runs:
            assert isinstance(track, av.VideoStream)
            for frame in self._decoder.decode(track, (packet for _, packet in run)):
                yield _Decoded(frame, track)

    def _in_span(self, frames: Iterator[_Decoded]) -> Iterator[tuple[_Decoded, float]]:
        clock, step = Clock(self._origin), 1 / (self.rate or _ASSUMED_RATE)
        self.damaged = before = lost = count = 0
        last = 0.0
        for item in frames:
            duration = None if self._fps else seconds(item.frame.duration, item.track)
            time = clock.tell(self._stamp(item), duration or step, key=item.frame.key_frame)
            if not self.span.begun(time):
                before, lost = self._decoder.damaged, self._decoder.lost
            elif not self.span.over(time):
                self.damaged, count = self._decoder.damaged - before, count + 1
                yield item, (last := time)
            elif not (self._keep_sound and self._packets.sound) or self.span.over(
                time - _INTERLEAVE
            ):
                break
            if count and not self._keep_sound:
                for track in self._packets.sound:
                    track.packets.clear()
        if not self.span.over(clock.due):
            self.damaged = self._decoder.damaged - before
            self.ended_early = self._packets.cut
        self.ended_early = next(iter(self._faults), self.ended_early)
        self._judge_damage(self._decoder.lost - lost, count)
        self.last_shown = Shown(last, min(self.span.end, max(clock.due, self._stated_end())))
        self.finished = True

    def _stamp(self, item: _Decoded) -> float | None:
        """AVI stores only the order of decoding, and the times made up from that are jumbled."""
        frame, track = item
        stamp = frame.dts if self._packets.kind == "avi" else frame.pts
        return None if self._fps else seconds(stamp, track)

    def _stated_end(self) -> float:
        """With B-frames, an MP4's last frame does not carry the time for which it is held."""
        track = self._packets.track
        exact = self._packets.kind == "mov" and not self._packets.cut
        return (exact and seconds(track.duration, track)) or 0.0

    def _expected_frames(self) -> int | None:
        track = self._packets.track
        duration = seconds(track.duration, track) or self._packets.stated_length
        if not duration or not self.rate or self._fps:
            return None
        self.ends = min(self.span.end, duration)
        share = (min(self.span.end, duration) - self.span.start) / duration
        return max(round(share * (track.frames or duration * self.rate)), 1)
