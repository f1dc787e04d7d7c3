"""ROS's message types, from `rosbags`, which loads only when a message is read or written."""

import functools
from typing import Any

from foveate.ros import needs_extra

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
PICTURES = (IMAGE, COMPRESSED_IMAGE)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

SECOND = 10**9  # ROS counts nanoseconds


@functools.cache
def typestore(*, ros1: bool = False) -> Any:
    """One release serves for all: the messages used here have never changed."""
    with needs_extra():
        from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
