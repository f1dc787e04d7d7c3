"""Video that a browser plays: upright, color-tagged, with each frame's own time and the sound."""

import contextlib
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import cv2  # before av: the other way round, desktop OpenCV's windows hang

# isort: split
import av
import numpy as np
from av.filter import Graph

from foveate.kernels.pixels.pictures import as_bgr, resize
from foveate.kernels.pixels.yuv import to_i420
from foveate.models.files import writing
from foveate.models.frame import Frame
from foveate.outputs.formats import FORMATS
from foveate.outputs.sound import Sound
from foveate.sources.planar import TAGS
from foveate.sources.source import Source
from foveate.sources.video import VideoFile
from foveate.threads import Behind

_LONGEST_IN_MP4 = 2**31  # ticks that one frame can last
_SLOWEST, _FASTEST = 0.001, 1000  # frames a second that an encoder may be told to expect


type Drawn = np.ndarray | av.VideoFrame  # the second is encoded as it is, under its own color tags


class VideoOutput[Answer]:
    """Draws and encodes on a thread of its own. The first frame sets the size, and time zero."""

    def __init__(
        self,
        path: str,
        source: Source,
        render: Callable[[Frame, Answer], Drawn],
        *,
        sound: bool = True,
    ) -> None:
        self._path, self._source, self._render = path, source, render
        self._format = FORMATS[Path(path).suffix.lower()]
        wants_sound = sound and self._format.sound_encoder
        self._tracks = source.sound() if wants_sound and isinstance(source, VideoFile) else []
        self._container: av.container.OutputContainer | None = None
        self._held: av.Packet | None = None
        self._behind = Behind()

    def write(self, frame: Frame, result: Answer) -> None:
        with writing(self._path):
            self._behind.call(self._encode, frame, result)

    def close(self) -> None:
        with writing(self._path), contextlib.ExitStack() as stack:
            stack.callback(self._finish)
            self._behind.finish()

    def _open(self, picture: Drawn, zero: float) -> av.container.OutputContainer:
        hint = min(max(self._source.rate or 30, _SLOWEST), _FASTEST)
        form, rate = self._format, Fraction(hint).limit_denominator(1001)
        options = form.muxer_options
        container = av.open(f"file:{self._path}", "w", form.muxer, container_options=options)
        if isinstance(picture, av.VideoFrame):
            self._shape, tags = (picture.height, picture.width), TAGS
        else:
            self._shape, tags = picture.shape[:2], ()
        height, width = self._shape
        self._stream, self._zero = form.add_video(container, (width, height), rate), zero
        for tag in tags:
            setattr(self._stream.codec_context, tag, getattr(picture, tag))
        self._sounds = [
            Sound(track, container, form.sound_copied, form.sound_encoder or "", zero)
            for track in self._tracks
        ]
        self._step = max(round(form.ticks / rate), form.shortest)
        self._last = -form.shortest
        try:
            container.start_encoding()
        except av.ExternalError, av.ArgumentError:
            raise ValueError(
                f"cannot write {self._path}: {form.codec} does not take {width}×{height} frames, "
                "so scale the input or choose another format"
            ) from None
        return container

    def _encode(self, frame: Frame, result: Answer) -> None:
        picture = self._render(frame, result)
        if self._container is None:
            self._container = self._open(picture, frame.time)
        self._latest = frame.time
        stamp = round((frame.time - self._zero) * self._format.ticks)
        if stamp < self._last + self._format.shortest:
            if self._format.codec == "gif":
                return
            stamp = self._last + self._format.shortest
        if self._format.muxer in ("mp4", "mov") and stamp - self._last >= _LONGEST_IN_MP4:
            raise ValueError(
                f"cannot write {self._path}: its frames cannot be hours apart, so use .mkv"
            )
        stored = self._stored(picture)
        stored.pts = self._last = stamp
        stored.time_base = self._stream.codec_context.time_base
        self._mux(stored)
        for sound in self._sounds:
            sound.write(frame.time)

    def _stored(self, picture: Drawn) -> av.VideoFrame:
        """The picture in the encoder's own format."""
        if isinstance(picture, av.VideoFrame):
            return picture
        picture = _letterbox(as_bgr(picture), self._shape)
        if self._format.codec == "gif":
            return _paletted(picture)
        height, width = picture.shape[:2]
        if width % 2 or height % 2:
            picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        return av.VideoFrame.from_ndarray(to_i420(picture), "yuv420p")

    def _mux(self, frame: av.VideoFrame | None) -> None:
        assert self._container
        for packet in self._stream.encode(frame):
            assert packet.pts is not None
            self._release(packet.pts)
            self._held = packet

    def _release(self, until: int) -> None:
        """A packet waits until it is known how long its frame shows."""
        assert self._container
        if (packet := self._held) is not None:
            self._held, packet.duration = None, until - (packet.pts or 0)
            self._container.mux(packet)

    def _finish(self) -> None:
        if self._container is None:
            return
        with self._container:
            self._mux(None)
            until = self._last + self._step
            if (held := self._source.last_shown) and held.begins == self._latest:
                until = max(until, round((held.ends - self._zero) * self._format.ticks))
            self._release(until)
            end = self._zero + until / self._format.ticks
            if isinstance(self._source, VideoFile) and self._source.finished:
                end = self._source.span.end  # the sound may outlast the picture
            for sound in self._sounds:
                sound.write(end)
                sound.finish()


def _letterbox(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Fit a picture of another size into the video's, on black, with its proportions kept."""
    if picture.shape[:2] == shape:
        return picture
    scale = min(shape[0] / picture.shape[0], shape[1] / picture.shape[1])
    height, width = (max(round(side * scale), 1) for side in picture.shape[:2])
    top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
    boxed = np.zeros((*shape, 3), np.uint8)
    boxed[top : top + height, left : left + width] = resize(picture, (width, height))
    return boxed


def _paletted(picture: np.ndarray) -> av.VideoFrame:
    """With 255 colors chosen for this frame, and a dither that holds still between frames."""
    frame = av.VideoFrame.from_numpy_buffer(picture, "bgr24")
    frame.pts, frame.time_base = 0, Fraction(1)
    graph = Graph()
    inlet = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
    )
    split, paint = graph.add("split"), graph.add("paletteuse", "dither=bayer:bayer_scale=5")
    choose = graph.add("palettegen")
    graph.link_nodes(inlet, split, paint, graph.add("buffersink"))
    split.link_to(choose, output_idx=1)
    choose.link_to(paint, input_idx=1)
    graph.push(frame)
    graph.push(None)
    return graph.vpull()
