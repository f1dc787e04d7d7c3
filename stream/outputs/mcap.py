"""An MCAP file of the node's messages, for `ros2 bag play` and Foxglove."""

import functools
import io
import os
from typing import IO, cast

from foveate.models.frame import Frame
from foveate.models.result import Result
from foveate.outputs.growing import GrowingFile
from foveate.ros import needs_extra
from foveate.ros.messages import ROS2, TOPICS, clock_ns, messages

with needs_extra():
    from mcap.data_stream import RecordBuilder
    from mcap.records import DataEnd, Footer
    from mcap.writer import MCAP0_MAGIC, Writer

_CHUNK = 2**15  # bytes, or some ten frames: the most that a kill loses


class McapOutput:
    """A sink for the results of any source. The file is valid from the first result on."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file, self._spool = GrowingFile(path), _Spool()
        self._channels: dict[str, int] = {}
        self._sound = False  # whether the file holds all that the writer has given

    def write(self, frame: Frame, result: Result) -> None:
        time, self._sound = clock_ns(frame), False
        for topic, data in messages(frame, result):
            self._writer.add_message(self._channel(topic), time, data, time)
        if records := self._spool.take():
            self._file.append(records, _ending_without_index())
        self._sound = True

    def close(self) -> None:
        try:
            if self._sound:
                self._sound = False
                self._writer.finish()
                self._file.append(self._spool.take())
        finally:
            self._file.close()

    @functools.cached_property
    def _writer(self) -> Writer:
        writer = Writer(cast(IO[bytes], self._spool), chunk_size=_CHUNK)
        writer.start(profile="ros2", library="foveate")
        return writer

    def _channel(self, topic: str) -> int:
        if topic not in self._channels:
            definition, _ = ROS2.generate_msgdef(TOPICS[topic], ros_version=2)
            schema = self._writer.register_schema(TOPICS[topic], "ros2msg", definition.encode())
            self._channels[topic] = self._writer.register_channel(
                f"/foveate/{topic}", "cdr", schema, {"offered_qos_profiles": ""}
            )
        return self._channels[topic]


class _Spool:
    """Stands in for the file, so that the writer's records reach it whole."""

    def __init__(self) -> None:
        self._waiting = io.BytesIO()
        self._taken = 0

    def write(self, data: bytes) -> int:
        return self._waiting.write(data)

    def tell(self) -> int:
        return self._taken + self._waiting.tell()

    def take(self) -> bytes:
        self._taken = self.tell()
        data, self._waiting = self._waiting.getvalue(), io.BytesIO()
        return data


@functools.cache
def _ending_without_index() -> bytes:
    records = RecordBuilder()
    DataEnd(data_section_crc=0).write(records)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(records)
    return bytes(records.end()) + MCAP0_MAGIC
