"""A result as ROS 2 messages. The node publishes the very bytes that an MCAP output stores."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.models.result import Focus, Result
from foveate.ros.frames import RosFrame
from foveate.ros.types import DETECTIONS, IMAGE, SECOND, typestore

ROS2 = typestore()

TOPICS = {
    "ray": "geometry_msgs/msg/PointStamped",
    "direction": "geometry_msgs/msg/Vector3Stamped",
    "roi": "sensor_msgs/msg/RegionOfInterest",
    "foci": "sensor_msgs/msg/PointCloud2",
    "detections": DETECTIONS,
    "found": "std_msgs/msg/Bool",
    "saliency": IMAGE,
    "overlay": IMAGE,
}

# A focus as a point of the cloud. Unlike vision_msgs, a cloud is in every ROS installation, and
# unlike markers, it is the same in every release.
_FLOATS = ("x", "y", "z", "pan", "tilt", "u", "v", "score")
_INTEGERS = ("id", "left", "top", "width", "height", "match")
_POINT = np.dtype([(name, "<f4") for name in _FLOATS] + [(name, "<u4") for name in _INTEGERS])
_FIELD = ROS2.types["sensor_msgs/msg/PointField"]
_FIELDS = [
    _FIELD(name, 4 * index, _FIELD.FLOAT32 if name in _FLOATS else _FIELD.UINT32, 1)
    for index, name in enumerate(_FLOATS + _INTEGERS)
]
_ORIGIN = ROS2.types["geometry_msgs/msg/Pose"](
    ROS2.types["geometry_msgs/msg/Point"](0, 0, 0),
    ROS2.types["geometry_msgs/msg/Quaternion"](0, 0, 0, 1),
)
_NO_POSE = ROS2.types["geometry_msgs/msg/PoseWithCovariance"](_ORIGIN, np.zeros(36))


def messages(
    frame: Frame, result: Result, *, detections: bool = True
) -> Iterator[tuple[str, bytes]]:
    """One frame's messages as (key in TOPICS, CDR), those that a robot steers by first."""
    header = _header(frame)
    yield _message("found", bool(result.found))
    # With a target, only a match will do: a robot must never steer at a distractor.
    focus = next((f for f in result.foci if result.found is None or f.target is not None), None)
    if focus:
        if focus.ray:
            yield _message("ray", header, _new("geometry_msgs/msg/Point", *focus.ray))
        if focus.world_ray and isinstance(frame, RosFrame):
            fixed = _new("std_msgs/msg/Header", header.stamp, frame.fixed_frame)
            yield _message("direction", fixed, _new("geometry_msgs/msg/Vector3", *focus.world_ray))
        x, y, width, height = focus.box
        yield _message("roi", x, y, height, width, False)
    yield _message("foci", header, *_cloud(result.foci))
    if detections:
        yield _message("detections", header, [_detection(header, f) for f in result.foci])
    yield _message("saliency", header, *_image(cv2.convertScaleAbs(result.saliency, alpha=255)))


def overlay(frame: Frame, picture: np.ndarray) -> bytes:
    """The message for a picture that was drawn on this frame."""
    return _message("overlay", _header(frame), *_image(picture))[1]


def clock_ns(frame: Frame) -> int:
    """When a frame was taken: in ROS's time, or since the start of any other source."""
    return frame.clock_ns if isinstance(frame, RosFrame) else round(frame.time * SECOND)


def _new(kind: str, *fields: Any) -> Any:
    return ROS2.types[kind](*fields)


def _message(topic: str, *fields: Any) -> tuple[str, bytes]:
    return topic, bytes(ROS2.serialize_cdr(_new(TOPICS[topic], *fields), TOPICS[topic]))


def _header(frame: Frame) -> Any:
    if isinstance(frame, RosFrame):
        stamp, frame_id = frame.stamp_ns, frame.frame_id
    else:
        stamp, frame_id = clock_ns(frame), "camera"
    time = _new("builtin_interfaces/msg/Time", *divmod(stamp, SECOND))
    return _new("std_msgs/msg/Header", time, frame_id)


def _cloud(foci: list[Focus]) -> tuple:
    """PointCloud2's fields from `height` on."""
    rows = []
    for f in foci:
        aim = (*f.ray, f.pan, f.tilt) if f.ray else (np.nan,) * 5
        rows.append((*aim, f.x, f.y, f.score, f.id, *f.box, f.target is not None))
    data = np.array(rows, _POINT).view(np.uint8)
    return 1, len(foci), _FIELDS, False, _POINT.itemsize, data.size, data, all(f.ray for f in foci)


def _detection(header: Any, focus: Focus) -> Any:
    def vision(name: str, *fields: Any) -> Any:
        return _new(f"vision_msgs/msg/{name}", *fields)

    x, y, width, height = focus.box
    center = vision("Pose2D", vision("Point2D", x + width / 2, y + height / 2), 0.0)
    hypothesis = vision("ObjectHypothesis", focus.target or "", focus.score)
    results = [vision("ObjectHypothesisWithPose", hypothesis, _NO_POSE)]
    box = vision("BoundingBox2D", center, width, height)
    return vision("Detection2D", header, results, box, str(focus.id))


def _image(pixels: np.ndarray) -> tuple:
    """Image's fields from `height` on."""
    height, width = pixels.shape[:2]
    encoding = "mono8" if pixels.ndim == 2 else "bgr8"
    return height, width, encoding, 0, pixels.size // height, pixels.ravel()
