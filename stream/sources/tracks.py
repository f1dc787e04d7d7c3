"""A container's video track, decoded on several threads and past any damage."""

import itertools
import math
import os
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from foveate.sources.limits import MAX_PIXELS, check_size
from foveate.threads import cores_taken

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
_STILL = Disposition.attached_pic | Disposition.still_image | Disposition.timed_thumbnails
_MOST_THREADS = 8  # each holds frames of its own, and more would outrun the analysis
_LONGEST_GROUP = 1000  # packets kept since a key frame, so that memory is flat even with none


def open_container(address: str, options: dict[str, str], **more: Any) -> InputContainer:
    """Open a file or URL for reading, within the limit on a frame's size."""
    return av.open(address, "r", options=options | DECODER_OPTIONS, **more)


def video_track(container: av.container.InputContainer, name: str) -> av.VideoStream:
    """The first video track that is neither cover art nor, where there is a choice, one frame."""
    tracks = [track for track in container.streams.video if not track.disposition & _STILL]
    if not tracks or container.format.name == "tty":  # FFmpeg would render a text file
        holds = "only sound" if container.streams.audio else "no video"
        raise ValueError(f"{name} holds {holds}: give a video or a picture")
    track = min(tracks, key=lambda track: track.frames == 1)
    if track.codec_context is None:
        raise ValueError(f"{name} is in a codec that cannot be decoded here: convert it to H.264")
    check_size(name, track.codec_context.width, track.codec_context.height)
    return track


class Decoder:
    def __init__(self, track: av.VideoStream) -> None:
        self.damaged = 0  # packets that were skipped, or whose frames were patched up
        self._context = track.codec_context
        self._context.options = dict(DECODER_OPTIONS)
        self._context.thread_type = "AUTO"
        if cores_taken.is_set():
            self._context.thread_count = 1
        elif (os.cpu_count() or 1) >= _MOST_THREADS:
            self._context.thread_count = _MOST_THREADS

    def decode(self, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
        group: deque[av.Packet] = deque(maxlen=_LONGEST_GROUP)  # since the last key frame shown
        shown = -math.inf
        for packet in itertools.chain(packets, [None]):
            damaged = self.damaged
            if packet is not None:
                group.append(packet)
            for frame in self._frames(self._context, packet):
                shown = max(shown, _stamp(frame))
                if frame.key_frame and any(kept.pts == frame.pts for kept in group):
                    while group[0].pts != frame.pts:
                        group.popleft()
                yield frame
        if any(_stamp(packet) > shown and not packet.is_discard for packet in group):
            self.damaged = damaged  # as it was before the flush
            yield from self._recover(group, shown)

    def _recover(self, group: Iterable[av.Packet], shown: float) -> Iterator[av.VideoFrame]:
        """Decode the last frames again on one thread: PyAV gives up a flush at its first error."""
        single = av.CodecContext.create(self._context.name, "r")
        assert isinstance(single, av.VideoCodecContext)
        single.thread_count, single.options = 1, dict(DECODER_OPTIONS)
        for field in ("extradata", "width", "height", "color_range", "colorspace", "color_trc"):
            setattr(single, field, getattr(self._context, field))
        for packet in [*group, None]:
            damaged = self.damaged
            frames = self._frames(single, packet)
            if packet is not None and _stamp(packet) <= shown:
                self.damaged = damaged  # it was counted the first time
            yield from (frame for frame in frames if _stamp(frame) > shown)

    def _frames(
        self, context: av.VideoCodecContext, packet: av.Packet | None
    ) -> list[av.VideoFrame]:
        try:
            frames = context.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return []
        self.damaged += sum(frame.is_corrupt for frame in frames)
        return frames


def _stamp(item: av.Packet | av.VideoFrame) -> float:
    return -math.inf if item.pts is None else item.pts
