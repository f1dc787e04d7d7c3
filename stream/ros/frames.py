"""Frames from ROS messages, whether a bag or the node receives them."""

from typing import Any, NamedTuple

import numpy as np

from foveate.models.frame import Frame
from foveate.ros.types import SECOND


class Received(NamedTuple):
    """A message, still serialized, so that one that is dropped costs nothing."""

    kind: str
    time_ns: int
    data: bytes


class RosFrame(Frame):
    """A frame that keeps its message's header."""

    fixed_frame: str | None = None  # what its pose is relative to

    def __init__(self, image: np.ndarray, index: int, header: Any, clock: Clock) -> None:
        super().__init__(image, clock.seconds, index)
        self.stamp_ns = stamp_ns(header)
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


def info_topic(image_topic: str) -> str:
    """Where a camera's `CameraInfo` is by convention: beside its pictures."""
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"


def stamp_ns(header: Any) -> int:
    return header.stamp.sec * SECOND + header.stamp.nanosec
