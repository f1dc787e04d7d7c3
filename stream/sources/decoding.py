"""Decoded video frames as a player shows them, converted only at the sizes that are asked for."""

import struct
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import cv2  # before av: the other way round, desktop OpenCV's windows hang

# isort: split
import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import Interpolation, VideoReformatter

from foveate.kernels.pixels import yuv
from foveate.kernels.pixels.sampling import Box, sampled_planes
from foveate.kernels.pixels.tonemap import tone_map
from foveate.models.frame import Frame
from foveate.sources import matrices
from foveate.sources.levels import Levels, Window
from foveate.sources.limits import check_size
from foveate.sources.planar import TAGS, Colors, Planar

_PQ, _HLG = 16, 18  # transfer characteristics, as ITU-T H.273 numbers them
_BT709 = 1  # primaries, likewise
_MATRICES = {1: yuv.BT709, 2: yuv.BT601, 5: yuv.BT601, 6: yuv.BT601, 9: yuv.BT2020}  # 2: untagged
_LIMITED_RANGE, _FULL_RANGE = 1, 2
_PLANAR = {"yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
_FULL_CHROMA = 0x2000  # SWS_FULL_CHR_H_INT: without it, each pair of pixels shares one color
_AVERAGE = int(Interpolation.AREA) | _FULL_CHROMA
_FIELD_BLEND = np.array([[0.25], [0.5], [0.25]], np.float32)  # weighs both fields equally


class Orientation(NamedTuple):
    """The steps that bring a stored picture upright, in order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Orientation:
        # Not `frame.side_data`, whose cycle would keep the frame alive.
        matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
        if matrix is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))  # x' = ax + cy, y' = bx + dy
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def turn(self, size_wh: tuple[int, int]) -> tuple[int, int]:
        return size_wh[::-1] if self.transpose else size_wh

    def apply(self, image: np.ndarray) -> np.ndarray:
        if self.transpose:
            image = cv2.transpose(image)
        if self.flip_x or self.flip_y:
            image = cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return image


class Converter:
    """Turns one stream's frames into upright BGR. Any thread may use it, even after the close."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._codec = stream.codec_context
        self._pixel_aspect = stream.sample_aspect_ratio  # the container overrules the codec
        crop = self._codec.coded_side_data.get("frame_cropping")  # the container's, as in `clap`
        self._crop = struct.unpack_from("<4I", crop) if crop else None
        self._levels = Levels()
        self._stored_wh: tuple[int, int] | None = None
        self._orientation = Orientation()
        self._scalers = threading.local()  # a scaler serves one thread, and is slow to set up

    def trim(self, frame: av.VideoFrame) -> None:
        """Apply the container's crop to the frame that was just decoded, in place."""
        if self._crop:
            top, bottom, left, right = self._crop
            if top + bottom < frame.height and left + right < frame.width:
                frame.crop_top, frame.crop_bottom, frame.crop_left, frame.crop_right = self._crop
                frame.apply_cropping(unaligned=True)

    def window(self, frame: av.VideoFrame) -> Window | None:
        """The levels to show, where the frame that was just decoded is a sensor's counts."""
        if not frame.format.name.startswith("gray16"):
            return None
        return self._levels.window(frame.to_ndarray())

    def size_wh(self, frame: av.VideoFrame) -> tuple[int, int]:
        """The size on screen, with square pixels, of the frame that was just decoded."""
        if self._stored_wh is None:
            self._orientation = Orientation.of(frame)
        elif self._stored_wh != (frame.width, frame.height):
            self._pixel_aspect = self._codec.sample_aspect_ratio
        self._stored_wh = frame.width, frame.height
        width = max(round(frame.width * float(self._pixel_aspect or 1)), 1)
        check_size("the video", width, frame.height)
        return self._orientation.turn((width, frame.height))

    def convert(
        self, frame: av.VideoFrame, size_wh: tuple[int, int], window: Window | None
    ) -> np.ndarray:
        """Scale and convert in one step, so that a small picture never pays for a large one."""
        width, height = self._orientation.turn(size_wh)
        if window:
            gray = window.apply(self._scale(frame, width, height, "gray16le").to_ndarray())
            image = cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)
        elif matrices.is_rare(frame):
            image = self._by_rare_matrix(frame, width, height)
        elif frame.color_trc in (_PQ, _HLG):
            # Planar, since FFmpeg 8's packed 48-bit output garbles colors at some sizes.
            green, blue, red = _planes(self._scale(frame, width, height, "gbrp12le"), np.uint16)
            image = _tone_mapped(frame, [blue, green, red], width)
        elif not self._crop and _shrinks_fast(frame, width, height):  # it reads whole rows
            image = _small_bgr(frame, width, height)
        elif frame.format.has_palette or any(part.is_alpha for part in frame.format.components):
            bgra = self._scale(frame, width, height, "bgra").to_ndarray()
            image = cv2.cvtColor(bgra, cv2.COLOR_RGBA2mRGBA)[..., :3]  # over black
        else:
            image = self._scale(frame, width, height, "bgr24").to_ndarray()
        if frame.interlaced_frame and 2 * height > frame.height:  # any smaller, they are blended
            image = cv2.filter2D(image, -1, _FIELD_BLEND)
        return np.ascontiguousarray(self._orientation.apply(image))

    def is_plain(self, frame: av.VideoFrame, size_wh: tuple[int, int]) -> bool:
        """Whether each pixel on screen can be read from the same place in the frame's planes."""
        return (
            _is_common(frame)
            and size_wh == (frame.width, frame.height)
            and not (self._crop or any(self._orientation) or frame.interlaced_frame)
            and frame.color_trc not in (_PQ, _HLG)
        )

    def _by_rare_matrix(self, frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
        matrix = frame.colorspace
        frame.colorspace = _BT709  # the scaler refuses the true one, even to leave it as it is
        try:
            scaled = self._scale(frame, width, height, "yuv444p16le")
        finally:
            frame.colorspace = matrix
        planes = np.dstack([plane[:, :width] for plane in _planes(scaled, np.uint16)])
        full_range, hlg = _is_full_range(frame), frame.color_trc == _HLG
        bgr = matrices.to_bgr(planes, matrix, full_range=full_range, hlg=hlg)
        if frame.color_trc in (_PQ, _HLG):
            return _tone_mapped(frame, cv2.split(np.rint(bgr * 4095).astype(np.uint16)), width)
        return cv2.convertScaleAbs(bgr, alpha=255)

    def planar(self, frame: av.VideoFrame, size_wh: tuple[int, int]) -> Planar | None:
        """None where a player does more than apply a common matrix."""
        plain = frame.format.name.startswith(("yuv4", "yuvj", "nv")) and not frame.interlaced_frame
        if not plain or frame.color_trc in (_PQ, _HLG) or frame.colorspace not in _MATRICES:
            return None
        full_range = _is_full_range(frame)
        tags = {tag: getattr(frame, tag) for tag in TAGS}
        tags["color_range"] = _FULL_RANGE if full_range else _LIMITED_RANGE
        layout = "yuvj420p" if frame.format.name.startswith("yuvj") else "yuv420p"
        stored = self._scale(frame, *self._orientation.turn(size_wh), layout)
        planes = [
            self._orientation.apply(rows[:, : plane.width])
            for rows, plane in zip(_planes(stored, np.uint8), stored.planes, strict=True)
        ]
        return Planar(planes, Colors(tags, _MATRICES[frame.colorspace], full_range))

    def _scale(self, frame: av.VideoFrame, width: int, height: int, layout: str) -> av.VideoFrame:
        role = "small" if height < frame.height else "full"
        if not hasattr(self._scalers, role):
            setattr(self._scalers, role, VideoReformatter())
        scaler = getattr(self._scalers, role)
        return scaler.reformat(frame, width, height, layout, interpolation=_AVERAGE, threads=1)


def _is_common(frame: av.VideoFrame) -> bool:
    return frame.format.name in _PLANAR and frame.colorspace in _MATRICES


def _is_full_range(frame: av.VideoFrame) -> bool:
    return frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")


def _shrinks_fast(frame: av.VideoFrame, width: int, height: int) -> bool:
    return _is_common(frame) and 2 * width <= frame.width and 2 * height <= frame.height


def _small_bgr(frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
    """Twice as fast as FFmpeg's scaler."""
    return yuv.small_bgr(
        _planes(frame, np.uint8),
        [plane.width for plane in frame.planes],
        (width, height),
        luma=_MATRICES[frame.colorspace],
        full_range=_is_full_range(frame),
    )


def _sampler(frame: av.VideoFrame) -> Callable[[Box, tuple[int, int]], np.ndarray]:
    planes, widths = tuple(_planes(frame, np.uint8)), tuple(plane.width for plane in frame.planes)
    to_bgr = partial(yuv.to_bgr, luma=_MATRICES[frame.colorspace], full_range=_is_full_range(frame))
    return lambda box, size_wh: to_bgr(sampled_planes(planes, widths, box, size_wh))


def _tone_mapped(frame: av.VideoFrame, planes: Sequence[np.ndarray], width: int) -> np.ndarray:
    """From 12-bit blue, green and red, by the frame's tags."""
    blue, green, red = planes
    hlg, wide = frame.color_trc == _HLG, frame.color_primaries != _BT709
    return tone_map(blue, green, red, width=width, hlg=hlg, wide=wide)


def _planes(frame: av.VideoFrame, dtype: type) -> list[np.ndarray]:
    """Views of the frame's own memory, with each row's padding."""
    return [np.frombuffer(memoryview(p), dtype).reshape(p.height, -1) for p in frame.planes]


class DecodedFrame(Frame):
    """A frame that stays in its decoder's format until its pixels are asked for."""

    def __init__(self, frame: av.VideoFrame, time: float, index: int, converter: Converter) -> None:
        converter.trim(frame)
        self._begin(time, index, converter.size_wh(frame))
        self._window = converter.window(frame)
        self._frame, self._converter = frame, converter
        self._full: np.ndarray | None = None
        self._lock = threading.Lock()  # the scaler changes a frame's tags while it works

    @property
    def image(self) -> np.ndarray:
        with self._lock:
            if self._full is None:
                self._full = self._converter.convert(self._frame, self.size_wh, self._window)
            return self._full

    @property
    def pixels_wh(self) -> tuple[int, int]:
        return self.size_wh

    def sampled(self, box: Box, size_wh: tuple[int, int]) -> np.ndarray:
        return (self._from_planes or super().sampled)(box, size_wh)

    @cached_property
    def _from_planes(self) -> Callable[[Box, tuple[int, int]], np.ndarray] | None:
        with self._lock:
            plain = self._converter.is_plain(self._frame, self.size_wh)
            return _sampler(self._frame) if plain else None

    def planar(self) -> Planar | None:
        """Its planes at full size, if they can be encoded again as they are."""
        with self._lock:
            return self._converter.planar(self._frame, self.size_wh)

    def _resize(self, size_wh: tuple[int, int]) -> np.ndarray:
        if size_wh == self.size_wh:
            return self.image
        with self._lock:
            return self._converter.convert(self._frame, size_wh, self._window)
