"""ROS's message types, from `rosbags`, which loads only when a message is read or written."""

import functools
from typing import Any

from foveate.ros import needs_extra

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
PICTURES = (IMAGE, COMPRESSED_IMAGE)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TF = "tf2_msgs/msg/TFMessage"
TF_KINDS = (TF, "tf/msg/tfMessage")  # ROS 1 has an older name for the same bytes
DETECTIONS = "vision_msgs/msg/Detection2DArray"

# The fields of vision_msgs 4, which is no part of ROS's core.
_VISION = {
    "Point2D": "float64 x, float64 y",
    "Pose2D": "Point2D position, float64 theta",
    "BoundingBox2D": "Pose2D center, float64 size_x, float64 size_y",
    "ObjectHypothesis": "string class_id, float64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis, "
    "geometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header, ObjectHypothesisWithPose[] results, "
    "BoundingBox2D bbox, string id",
    "Detection2DArray": "std_msgs/Header header, Detection2D[] detections",
}

SECOND = 10**9  # ROS counts nanoseconds


@functools.cache
def typestore(*, ros1: bool = False) -> Any:
    """One release serves for all: the messages used here have never changed."""
    with needs_extra():
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    vision = {f"vision_msgs/msg/{name}": fields for name, fields in _VISION.items()}
    missing = {TF: "geometry_msgs/TransformStamped[] transforms"} if ros1 else vision
    for kind, fields in missing.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), kind))
    return store
