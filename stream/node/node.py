"""The ROS 2 node: an image topic as a source, and the result's topics as a sink."""

import contextlib
import importlib
import importlib.util
import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from foveate.models.attention import Attention
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.overlay import draw
from foveate.ros.frames import Received, RosFrame, info_topic
from foveate.ros.messages import TOPICS, messages, overlay
from foveate.ros.transforms import STATIC_TOPIC, TOPIC
from foveate.ros.types import CAMERA_INFO, COMPRESSED_IMAGE, DETECTIONS, IMAGE, PICTURES, TF
from foveate.sources.live import Newest
from foveate.sources.topic import TopicSource
from foveate.span import Span

try:
    import rclpy
    from rcl_interfaces.msg import ParameterDescriptor
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.node import Node
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
    from rclpy.signals import SignalHandlerOptions

    from foveate.node.parameters import Parameters
except ImportError as error:
    raise ImportError(
        "cannot import rclpy: source ROS 2's setup file, and install foveate in a virtual "
        "environment of the same Python, made with --system-site-packages"
    ) from error

log = logging.getLogger("foveate")

PATIENCE = 5.0  # seconds with no picture before we say so; discovery can take a few
_ID = "std_msgs/msg/Int32"
_JOINTS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_MOUNTS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # sent once, long ago


@contextlib.contextmanager
def connect(
    attention: Attention,
    ros_args: Sequence[str] = (),
    *,
    topic: str = "image",
    compressed: bool = False,
    fixed_frame: str | None = None,
    given: Mapping[str, Any] | None = None,
) -> Iterator[tuple[Subscriber, Publisher]]:
    """Join the ROS graph as `/foveate`, and give the loop its source and its sink.

    `given` has the plain values that the attention was made from.
    """
    with contextlib.ExitStack() as stack:
        try:
            # The caller handles signals, so that the loop ends before ROS does.
            rclpy.init(args=list(ros_args), signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(rclpy.shutdown)
            node = Node("foveate")
            stack.callback(node.destroy_node)
            Parameters(node, attention, given or {})
            _take_verdicts(node, attention)
            once = ParameterDescriptor(description="as `foveate ros --fixed-frame`", read_only=True)
            fixed_frame = node.declare_parameter("fixed_frame", fixed_frame or "", once).value
            source, sink = Subscriber(node, topic, compressed, fixed_frame), Publisher(node)
        except ValueError:
            raise
        except Exception as error:  # rclpy's errors share no base
            raise ValueError(f"cannot start the node: {' '.join(str(error).split())}") from error
        stack.enter_context(_spinning(node, source.close))
        yield source, sink


class Subscriber(TopicSource):
    """The newest picture on a topic."""

    live = True
    _patience = 0.03

    def __init__(self, node: Node, topic: str, compressed: bool, fixed_frame: str | None) -> None:
        super().__init__(node.resolve_topic_name(topic), Span(), fixed_frame=fixed_frame)
        self.name = self.topic
        self._node = node
        self._newest: Newest[tuple[int, Received]] = Newest()
        self._indices = itertools.count()
        compressed = compressed or self.topic.endswith("/compressed")
        self._kind = COMPRESSED_IMAGE if compressed else IMAGE
        plain = node.resolve_topic_name("camera_info", only_expand=True)
        remapped = node.resolve_topic_name("camera_info") != plain
        info = "camera_info" if remapped else info_topic(self.topic)
        self._subscribe(CAMERA_INFO, info, self._on_info)
        if fixed_frame:
            self._subscribe(TF, TOPIC, partial(self._add_transforms, static=False), _JOINTS)
            self._subscribe(TF, STATIC_TOPIC, partial(self._add_transforms, static=True), _MOUNTS)
        self._subscribe(self._kind, topic, self._on_picture)
        self._silence = node.create_timer(PATIENCE, self._on_silence)
        log.info("listening for %s on %s", self._kind, self.topic)

    def __iter__(self) -> Iterator[RosFrame]:
        for index, received in self._newest:
            self.dropped = self._newest.dropped
            if frame := self._frame(received, index):
                yield frame

    def close(self) -> None:
        self._newest.close()

    def _subscribe(
        self,
        kind: str,
        topic: str,
        callback: Callable[[Received], None],
        qos: QoSProfile = qos_profile_sensor_data,
    ) -> None:
        def receive(data: bytes) -> None:
            callback(Received(kind, time.monotonic_ns(), data))

        self._node.create_subscription(_ros_type(kind), topic, receive, qos, raw=True)

    def _on_info(self, received: Received) -> None:
        self._info = received

    def _on_picture(self, received: Received) -> None:
        index = next(self._indices)
        if not index:
            self._silence.cancel()
        self._newest.put((index, received))

    def _on_silence(self) -> None:
        self._silence.cancel()
        others = [
            f"{name} ({kind.rpartition('/')[2]})"
            for name, kinds in self._node.get_topic_names_and_types()
            for kind in kinds
            if kind in PICTURES
            and (name, kind) != (self.topic, self._kind)
            and not name.startswith(f"{self._node.get_fully_qualified_name()}/")
        ]
        choice = f"; with --topic or --compressed you can take {', '.join(others)}"
        log.warning("no picture on %s yet, still waiting%s", self.topic, choice if others else "")


class Publisher:
    """Publishes each result under the node's name."""

    def __init__(self, node: Node) -> None:
        # Reliable, which serves best-effort subscribers too. A late picture is of no use.
        self._publishers = {
            topic: node.create_publisher(_ros_type(kind), f"~/{topic}", 1 if kind == IMAGE else 10)
            for topic, kind in TOPICS.items()
            if kind != DETECTIONS or importlib.util.find_spec("vision_msgs")
        }
        self._warned = False

    def write(self, frame: Frame, result: Result) -> None:
        for topic, data in messages(frame, result, detections="detections" in self._publishers):
            self._publishers[topic].publish(data)
        if self._publishers["overlay"].get_subscription_count():
            self._publishers["overlay"].publish(overlay(frame, draw(frame.image, result)))
        if result.foci and not result.foci[0].ray and frame.time > 1 and not self._warned:
            log.warning("no ray without intrinsics: give camera_info, --calibration or --fov")
            self._warned = True

    def close(self) -> None:
        """The publishers go with their node."""


def _take_verdicts(node: Node, attention: Attention) -> None:
    """Subscribe to the ids of things to hold and to dismiss. A negative id lets go."""

    def hold(message: Any) -> None:
        if not attention.hold(message.data if message.data >= 0 else None):
            log.warning("cannot hold %d: nothing has that id any more", message.data)

    node.create_subscription(_ros_type(_ID), "~/hold", hold, 10)
    node.create_subscription(
        _ros_type(_ID), "~/dismiss", lambda id: attention.dismiss(id.data), 100
    )


@contextlib.contextmanager
def _spinning(node: Node, on_exit: Callable[[], None]) -> Iterator[None]:
    """Run the node's callbacks on another thread. If one fails, call `on_exit` and raise here."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    done = threading.Event()
    wake = node.create_guard_condition(done.set)  # `executor.shutdown` would race with the wait

    def spin() -> None:
        try:
            while not done.is_set():
                executor.spin_once()
        finally:
            on_exit()

    with contextlib.ExitStack() as stack:
        stack.callback(executor.shutdown)
        thread = stack.enter_context(ThreadPoolExecutor(1, "foveate-ros"))
        stack.callback(thread.submit(spin).result)
        stack.callback(wake.trigger)
        yield


def _ros_type(kind: str) -> type:
    package, _, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)
