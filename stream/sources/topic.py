"""A ROS image topic as a source, whether it is in a bag or on the graph."""

import logging
from typing import Any

from foveate.models.geometry.camera import Camera
from foveate.ros.frames import Clock, Received, RosFrame, stamp_ns
from foveate.ros.images import Decoder
from foveate.ros.types import SECOND, typestore
from foveate.sources.source import Source
from foveate.span import Span

log = logging.getLogger("foveate")

REPEAT = 5 * SECOND  # between two reports of the same fault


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
            self._clock.tick(stamp_ns(message.header), received.time_ns)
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
