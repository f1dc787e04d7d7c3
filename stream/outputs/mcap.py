"""An MCAP file of the node's messages, for `ros2 bag play` and Foxglove."""

import contextlib
import functools
import os
from pathlib import Path

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.outputs.paths import writing
from foveate.ros import needs_extra
from foveate.ros.messages import ROS2, TOPICS, clock_ns, messages

with needs_extra():
    from mcap.writer import Writer


class McapOutput:
    """A sink for the results of any source. The file is untouched until the first result."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._opened = contextlib.ExitStack()
        self._channels: dict[str, int] = {}

    def write(self, frame: Frame, result: Result) -> None:
        time = clock_ns(frame)
        with writing(self._path):
            for topic, data in messages(frame, result):
                self._writer.add_message(self._channel(topic), time, data, time)

    def close(self) -> None:
        with writing(self._path):
            self._opened.close()

    @functools.cached_property
    def _writer(self) -> Writer:
        writer = Writer(self._opened.enter_context(self._path.open("wb")))
        writer.start(profile="ros2", library="foveate")
        self._opened.callback(writer.finish)
        return writer

    def _channel(self, topic: str) -> int:
        if topic not in self._channels:
            definition, _ = ROS2.generate_msgdef(TOPICS[topic], ros_version=2)
            schema = self._writer.register_schema(TOPICS[topic], "ros2msg", definition.encode())
            self._channels[topic] = self._writer.register_channel(
                f"/foveate/{topic}", "cdr", schema, {"offered_qos_profiles": ""}
            )
        return self._channels[topic]
