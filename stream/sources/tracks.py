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
from foveate.sources.reordering import Reordering
from foveate.threads import cores_taken

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
_STILL = Disposition.attached_pic | Disposition.still_image | Disposition.timed_thumbnails
_DOLBY_PROFILE_BYTE, _DOLBY_ONLY = 2, 5  # every other profile has an ordinary base layer
_MOST_THREADS = 8  # each holds frames of its own, and more would outrun the analysis
_LONGEST_GROUP = 1000  # packets kept since a key frame, so that memory is flat even with none


def open_container(address: Any, options: dict[str, str], **more: Any) -> InputContainer:
    """Open a URL or a file object for reading, within the limit on a frame's size."""
    # A broadcast's picture or sound may move to another PID, and would then be another track.
    options = {"merge_pmt_versions": "1"} | options | DECODER_OPTIONS
    return av.open(address, "r", options=options, **more)


def video_tracks(container: InputContainer, name: str) -> list[av.VideoStream]:
    """The tracks that are not cover art, best first."""
    tracks = [track for track in container.streams.video if not track.disposition & _STILL]
    if not tracks or container.format.name == "tty":  # FFmpeg would render a text file
        holds = "only sound" if container.streams.audio else "no video"
        raise ValueError(f"{name} holds {holds}: give a video or a picture")
    if container.format.name == "hls":  # its tracks are one video in several sizes
        return [max(tracks, key=lambda track: ((c := track.codec_context) and c.width) or 0)]
    return sorted(tracks, key=lambda track: track.frames == 1)


def video_track(
    container: InputContainer, name: str, track: av.VideoStream | None = None
) -> av.VideoStream:
    """That track, or else the best one, once it is known that it can be shown."""
    track = track or video_tracks(container, name)[0]
    if track.codec_context is None:
        raise ValueError(f"{name} is in a codec that cannot be decoded here: convert it to H.264")
    check_size(name, track.codec_context.width, track.codec_context.height)
    dolby = track.codec_context.coded_side_data.get("dovi_conf")
    if dolby and dolby[_DOLBY_PROFILE_BYTE] == _DOLBY_ONLY:
        raise ValueError(
            f"{name} is Dolby Vision profile 5, whose colors only Dolby's players show: "
            "convert it to HDR10 or HLG"
        )
    return track


class Decoder:
    def __init__(self) -> None:
        self.damaged = 0  # packets that were skipped, or whose frames were patched up
        self.lost = 0  # those that were skipped

    def decode(
        self, track: av.VideoStream, packets: Iterable[av.Packet]
    ) -> Iterator[av.VideoFrame]:
        """The frames of one unbroken run of a track's packets."""
        context = track.codec_context
        if context.is_open:
            context.flush_buffers()
        else:
            _configure(context)
        group: deque[av.Packet] = deque(maxlen=_LONGEST_GROUP)  # since the last key frame shown
        shown, order = -math.inf, Reordering()
        for packet in itertools.chain(packets, [None]):
            damaged = self.damaged
            if packet is not None:
                group.append(packet)
                if context.has_b_frames:
                    order.expect(packet)
            for frame in self._frames(context, packet):
                shown = max(shown, _stamp(frame))
                if frame.key_frame and any(kept.pts == frame.pts for kept in group):
                    while group[0].pts != frame.pts:
                        group.popleft()
                yield from order.put(frame)
        yield from order.rest()
        if any(_stamp(packet) > shown and not packet.is_discard for packet in group):
            self.damaged = damaged  # as it was before the flush
            yield from self._recover(context, group, shown)

    def _recover(
        self, context: av.VideoCodecContext, group: Iterable[av.Packet], shown: float
    ) -> Iterator[av.VideoFrame]:
        """Decode the last frames again on one thread: PyAV gives up a flush at its first error."""
        single = av.CodecContext.create(context.name, "r")
        assert isinstance(single, av.VideoCodecContext)
        single.thread_count, single.options = 1, dict(DECODER_OPTIONS)
        for field in ("extradata", "width", "height", "color_range", "colorspace", "color_trc"):
            setattr(single, field, getattr(context, field))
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
            self.lost += 1
            return []
        self.damaged += sum(frame.is_corrupt for frame in frames)
        return frames


def _configure(context: av.VideoCodecContext) -> None:
    context.options = dict(DECODER_OPTIONS)
    context.thread_type = "AUTO"
    if cores_taken.is_set():
        context.thread_count = 1
    elif (os.cpu_count() or 1) >= _MOST_THREADS:
        context.thread_count = _MOST_THREADS


def _stamp(item: av.Packet | av.VideoFrame) -> float:
    return -math.inf if item.pts is None else item.pts
