"""The pictures of a ROS 1 or ROS 2 bag."""

import contextlib
import glob
import itertools
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from foveate.ros import needs_extra
from foveate.ros.frames import Received, RosFrame, info_topic
from foveate.ros.transforms import STATIC_TOPIC, TOPIC
from foveate.ros.types import CAMERA_INFO, PICTURES, SECOND, TF, TF_KINDS
from foveate.sources.topic import TopicSource
from foveate.span import Span

_TRIED = 30  # a topic whose first second is unreadable is of a kind that we cannot read
_TF_DELAY = SECOND // 4
_REPAIRS = {".bag": "rosbag reindex", ".mcap": "mcap recover"}


def is_bag(path: Path) -> bool:
    """Whether this is a bag's file or a ROS 2 bag's folder."""
    if not path.is_dir():
        return path.suffix in (".bag", ".mcap", ".db3")
    # A recording that was cut short has no metadata, but its first file is named for the folder.
    stem = "*" if (path / "metadata.yaml").exists() else f"{glob.escape(path.resolve().name)}_0"
    return any(any(path.glob(stem + end)) for end in (".mcap", ".db3", ".*.zstd"))


class BagSource(TopicSource):
    """One image topic, timed by its headers' stamps, with its `CameraInfo` if that was recorded."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        topic: str | None = None,
        fixed_frame: str | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        path, span = Path(path), Span(start, end)
        self.name = str(path)
        with contextlib.ExitStack() as stack:
            self._reader = self._open(path, stack)
            ros1 = path.suffix == ".bag"
            super().__init__(self._choose(topic), span, ros1=ros1, fixed_frame=fixed_frame)
            self._pictures = [c for c in self._connections(*PICTURES) if c.topic == self.topic]
            self._infos = self._find_infos()
            frame_id = self._try_pictures()
            self._joints = self._find_joints(frame_id, fixed_frame) if fixed_frame else []
            self._info = next(self._read(self._infos), None)  # it may come after the first picture
            count = sum(connection.msgcount for connection in self._pictures)
            seconds = self._reader.duration / SECOND
            self.rate = (count - 1) / seconds if count > 1 and seconds > 1e-3 else None
            self.length = count if start is None and end is None else None
            self._opened = stack.pop_all()

    def __iter__(self) -> Iterator[RosFrame]:
        self._refuse_second_pass()
        indices, any_frame = itertools.count(), False
        for received in self._after_their_joints(self._pictures + self._infos):
            if received.kind == CAMERA_INFO:
                self._info = received
            elif frame := self._frame(received, next(indices)):
                any_frame = True
                yield frame
            elif self._span.over(self._clock.seconds):
                break
        self._spent = True
        if not any_frame:
            raise self._span.missed(self.name)

    def close(self) -> None:
        self._opened.close()

    def _open(self, path: Path, stack: contextlib.ExitStack) -> Any:
        # Not AnyReader: it compiles every type in the bag, and one odd definition would stop it.
        with needs_extra():
            from rosbags import rosbag1, rosbag2

        if path.is_dir() and not (path / "metadata.yaml").exists():
            raise ValueError(
                f"{path} has no metadata.yaml: name one of its files, or run `ros2 bag reindex`"
            )
        try:
            return stack.enter_context((rosbag1 if path.suffix == ".bag" else rosbag2).Reader(path))
        except Exception as error:  # each storage and codec has errors of its own
            repair = _REPAIRS.get(path.suffix, "ros2 bag reindex")
            raise ValueError(
                f"cannot read {path} as a bag ({_line(error)}): "
                f"if its recording was cut short, repair it with `{repair}`"
            ) from error

    def _connections(self, *kinds: str) -> list:
        return [c for c in self._reader.connections if c.msgtype in kinds and c.msgcount]

    def _topics(self, *kinds: str) -> list[str]:
        return sorted({connection.topic for connection in self._connections(*kinds)})

    def _choose(self, asked: str | None) -> str:
        topics = self._topics(*PICTURES)
        if not topics:
            raise ValueError(f"{self.name} has no Image or CompressedImage messages")
        matches = [t for t in topics if asked is None or t.strip("/") == asked.strip("/")]
        if len(matches) != 1:
            fault = "several image topics" if asked is None else f"no image topic {asked}"
            raise ValueError(f"{self.name} has {fault}: give --topic one of {', '.join(topics)}")
        return matches[0]

    def _find_infos(self) -> list:
        """By convention or, in a bag of one camera, wherever they are."""
        alone = len(self._topics(*PICTURES)) == len(self._topics(CAMERA_INFO)) == 1
        beside = info_topic(self.topic)
        return [c for c in self._connections(CAMERA_INFO) if alone or c.topic == beside]

    def _find_joints(self, frame_id: str, fixed: str) -> list:
        """The connections of TF that change. Refuses a tree that does not lead to `fixed`."""
        connections = self._connections(*TF_KINDS)
        if not connections:
            raise ValueError(f"{self.name} has no {TOPIC}: leave --fixed-frame out")
        static = [c for c in connections if c.topic.endswith(STATIC_TOPIC.lstrip("/"))]
        joints = [c for c in connections if c not in static]
        for received in self._read(static):
            self._add_transforms(received, static=True)
        upcoming = self._read(joints)
        while True:
            try:
                self._transforms.connect(frame_id, fixed)
            except ValueError as error:
                if (joint := next(upcoming, None)) is None:
                    raise ValueError(f"cannot take poses from {self.name}: {error}") from None
                self._add_transforms(joint, static=False)
            else:
                return joints

    def _after_their_joints(self, connections: list) -> Iterator[Received]:
        """Holds messages back a little, since the joints' next samples come after a picture."""
        waiting: deque[Received] = deque()
        for received in self._read(connections + self._joints):
            while waiting and received.time_ns - waiting[0].time_ns > _TF_DELAY:
                yield waiting.popleft()
            if received.kind == TF:
                self._add_transforms(received, static=False)
            elif self._joints:
                waiting.append(received)
            else:
                yield received
        yield from waiting

    def _try_pictures(self) -> str:
        """Refuse an unreadable topic in one line, before any output is made. Returns its frame."""
        cause = None
        for received in itertools.islice(self._read(self._pictures), _TRIED):
            try:
                self._decode(message := self._parse(received))
                return message.header.frame_id
            except ValueError as error:
                cause = str(error)
        raise ValueError(f"cannot read {self.topic} in {self.name}: {cause or self.ended_early}")

    def _read(self, connections: list) -> Iterator[Received]:
        if not connections:  # to the reader, none means all
            return
        try:
            for connection, time_ns, data in self._reader.messages(connections):
                kind = TF if connection.msgtype in TF_KINDS else connection.msgtype
                yield Received(kind, time_ns, data)
        except Exception as error:  # as in `_open`
            self.ended_early = f"the bag is damaged ({_line(error)})"


def _line(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
