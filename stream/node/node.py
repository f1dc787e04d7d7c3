"""The ROS 2 node: an image topic as a source, and the result's topics as a sink."""

import contextlib
import importlib
import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from foveate.models.attention import Attention
from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.overlay import draw
from foveate.ros.frames import Received, RosFrame, info_topic
from foveate.ros.messages import TOPICS, messages, overlay
from foveate.ros.types import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, PICTURES
from foveate.sources.live import Newest
from foveate.sources.topic import TopicSource
from foveate.span import Span

try:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.node import Node
    from rclpy.qos import qos_profile_sensor_data
    from rclpy.signals import SignalHandlerOptions

    from foveate.node.parameters import Parameters
except ImportError as error:
    raise ImportError(
        "cannot import rclpy: source ROS 2's setup file, and install foveate in a virtual "
        "environment of the same Python, made with --system-site-packages"
    ) from error

log = logging.getLogger("foveate")

PATIENCE = 5.0  # seconds with no picture before we say so; discovery can take a few


@contextlib.contextmanager
def connect(
    attention: Attention,
    ros_args: Sequence[str] = (),
    *,
    topic: str = "image",
    compressed: bool = False,
) -> Iterator[tuple[Subscriber, Publisher]]:
    """Join the ROS graph as `/foveate`, and give the loop its source and its sink."""
    with contextlib.ExitStack() as stack:
        try:
            # The caller handles signals, so that the loop ends before ROS does.
            rclpy.init(args=list(ros_args), signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(rclpy.shutdown)
            node = Node("foveate")
            stack.callback(node.destroy_node)
            Parameters(node, attention)
            source, sink = Subscriber(node, topic, compressed), Publisher(node)
        except ValueError:
            raise
        except Exception as error:  # rclpy's errors share no base
            raise ValueError(f"cannot start the node: {' '.join(str(error).split())}") from error
        stack.enter_context(_spinning(node, source.close))
        yield source, sink


class Subscriber(TopicSource):
    """The newest picture on a topic."""

    live = True

    def __init__(self, node: Node, topic: str, compressed: bool) -> None:
        super().__init__(node.resolve_topic_name(topic), Span())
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

    def _subscribe(self, kind: str, topic: str, callback: Callable[[Received], None]) -> None:
        def receive(data: bytes) -> None:
            callback(Received(kind, time.monotonic_ns(), data))

        self._node.create_subscription(
            _ros_type(kind), topic, receive, qos_profile_sensor_data, raw=True
        )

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
        }
        self._warned = False

    def write(self, frame: Frame, result: Result) -> None:
        for topic, data in messages(frame, result):
            self._publishers[topic].publish(data)
        if self._publishers["overlay"].get_subscription_count():
            self._publishers["overlay"].publish(overlay(frame, draw(frame.image, result)))
        if result.foci and not result.foci[0].ray and frame.time > 1 and not self._warned:
            log.warning("no ray without intrinsics: give camera_info, --calibration or --fov")
            self._warned = True

    def close(self) -> None:
        """The publishers go with their node."""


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
