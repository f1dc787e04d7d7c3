"""Frames from ROS messages, whether a bag or the node receives them."""

import logging
from typing import Any, NamedTuple

import numpy as np

from foveate.models.frame import Frame
from foveate.models.geometry.camera import Camera
from foveate.ros.images import Decoder
from foveate.ros.types import SECOND, typestore
from foveate.sources.source import Source
from foveate.span import Span

log = logging.getLogger("foveate")

REPEAT = 5 * SECOND  # between two reports of the same fault


class Received(NamedTuple):
    """A message, still serialized, so that one that is dropped costs nothing."""

    kind: str
    time_ns: int
    data: bytes


class RosFrame(Frame):
    """A frame that keeps its message's header."""

    def __init__(self, image: np.ndarray, index: int, header: Any, clock: Clock) -> None:
        super().__init__(image, clock.seconds, index)
        self.stamp_ns = _stamp_ns(header)
        self.frame_id: str = header.frame_id
        self.clock_ns = clock.now  # the stamp too, unless that is missing or has gone back


class Clock:
    """Follows the headers' stamps. Where they are zero, repeat or go back, it follows arrival."""

    def __init__(self) -> None:
        self.now = self._first = self._stamp = 0
        self._arrival: int | None = None

    @property
    def seconds(self) -> float:
        """Since the first message."""
        return (self.now - self._first) / SECOND

    def tick(self, stamp: int, arrival: int) -> None:
        if self._arrival is None:
            self._first = self.now = stamp if stamp > 0 else arrival
        elif stamp > self._stamp > 0:
            self.now += stamp - self._stamp
        else:
            self.now += max(arrival - self._arrival, 1000)
        self._stamp, self._arrival = stamp, arrival


class TopicSource(Source):
    """The pictures of one topic, with the intrinsics from its `CameraInfo`."""

    def __init__(self, topic: str, span: Span, *, ros1: bool = False) -> None:
        self.topic = topic
        self._span = span
        self._info: Received | None = None  # the newest
        store = typestore(ros1=ros1)
        self._deserialize = store.deserialize_ros1 if ros1 else store.deserialize_cdr
        self._decode = Decoder()
        self._clock = Clock()
        self._info_fault = ""
        self._reported = ("", 0)

    def _parse(self, received: Received) -> Any:
        try:
            return self._deserialize(memoryview(received.data), received.kind)
        except Exception as error:  # its type depends on the bytes, and on rosbags' version
            raise ValueError(f"it is not a whole {received.kind}") from error

    def _frame(self, received: Received, index: int) -> RosFrame | None:
        """None for a message outside the span, and for a bad one, which is logged and counted."""
        try:
            message = self._parse(received)
            self._clock.tick(_stamp_ns(message.header), received.time_ns)
            if self._clock.seconds not in self._span:
                return None
            frame = RosFrame(self._decode(message), index, message.header, self._clock)
        except ValueError as error:
            self.damaged += 1
            cause, when = self._reported
            if str(error) != cause or received.time_ns - when > REPEAT:
                log.warning("skipped a message on %s: %s", self.topic, error)
                self._reported = str(error), received.time_ns
            return None
        frame.camera = self._camera(frame.size_wh)
        return frame

    def _camera(self, size_wh: tuple[int, int]) -> Camera | None:
        if self._info is None:
            return None
        # image_proc and most drivers put "rect" in the name of a topic that is undistorted.
        rectified = not {"rect", "rectified"}.isdisjoint(self.topic.replace("_", "/").split("/"))
        try:
            camera = Camera.from_info(self._parse(self._info), rectified=rectified)
            camera.check(size_wh)
        except ValueError as error:
            if str(error) != self._info_fault:
                log.warning("ignoring the CameraInfo of %s: %s", self.topic, error)
                self._info_fault = str(error)
            return None
        return camera


def info_topic(image_topic: str) -> str:
    """Where a camera's `CameraInfo` is by convention: beside its pictures."""
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"


def _stamp_ns(header: Any) -> int:
    return header.stamp.sec * SECOND + header.stamp.nanosec
