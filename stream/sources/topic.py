"""A ROS image topic as a source, whether it is in a bag or on the graph."""

import logging
from typing import Any

import numpy as np

from foveate.models.geometry.camera import Camera
from foveate.ros.frames import Clock, Received, RosFrame, stamp_ns
from foveate.ros.images import Decoder
from foveate.ros.transforms import Transforms
from foveate.ros.types import SECOND, typestore
from foveate.sources.source import Source
from foveate.span import Span

log = logging.getLogger("foveate")

REPEAT = 5 * SECOND  # between two reports of the same fault
_SETTLING = 1.0  # seconds at the start in which TF may be incomplete
_MOST_FAULTS = 100


class TopicSource(Source):
    """The pictures of one topic, with the intrinsics from its `CameraInfo`.

    Given a fixed frame, each also has its pose from TF.
    """

    _patience = 0.0  # seconds to wait for a picture's transforms

    def __init__(
        self, topic: str, span: Span, *, ros1: bool = False, fixed_frame: str | None = None
    ) -> None:
        self.topic, self.fixed_frame = topic, fixed_frame
        self._transforms = Transforms()
        self._span = span
        self._info: Received | None = None  # the newest
        store = typestore(ros1=ros1)
        self._deserialize = store.deserialize_ros1 if ros1 else store.deserialize_cdr
        self._decode = Decoder()
        self._clock = Clock()
        self._faults: set[str] = set()  # those that were reported for good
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
        if self.fixed_frame:
            frame.pose, frame.fixed_frame = self._pose(frame, self.fixed_frame), self.fixed_frame
        return frame

    def _add_transforms(self, received: Received, *, static: bool) -> None:
        try:
            self._transforms.add(self._parse(received), static=static)
        except ValueError as error:
            self._warn_once(f"skipped a message of TF: {error}")

    def _pose(self, frame: RosFrame, fixed: str) -> np.ndarray | None:
        try:
            return self._transforms.rotation(frame.frame_id, fixed, frame.stamp_ns, self._patience)
        except ValueError as error:
            if self._clock.seconds > _SETTLING:
                self._warn_once(f"going on without a pose: {error}")
            return None

    def _warn_once(self, fault: str) -> None:
        if fault not in self._faults and len(self._faults) < _MOST_FAULTS:
            self._faults.add(fault)
            log.warning("%s", fault)

    def _camera(self, size_wh: tuple[int, int]) -> Camera | None:
        if self._info is None:
            return None
        # image_proc and most drivers put "rect" in the name of a topic that is undistorted.
        rectified = not {"rect", "rectified"}.isdisjoint(self.topic.replace("_", "/").split("/"))
        try:
            info = self._parse(self._info)
            window = (
                info.roi.width // (info.binning_x or 1),
                info.roi.height // (info.binning_y or 1),
            )
            if size_wh == window:  # image_proc keeps the raw window, whatever the flag says
                info.roi.do_rectify = False
            camera = Camera.from_info(info, rectified=rectified)
            camera.check(size_wh)
        except ValueError as error:
            self._warn_once(f"ignoring the CameraInfo of {self.topic}: {error}")
            return None
        return camera
