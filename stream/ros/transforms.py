"""The rotations of a TF tree over time. Bags need this without ROS, so it stands in for tf2."""

import bisect
import math
import threading
from typing import Any, NamedTuple

import numpy as np

from foveate.ros.frames import stamp_ns
from foveate.ros.types import SECOND

TOPIC, STATIC_TOPIC = "/tf", "/tf_static"

_HISTORY = 10 * SECOND  # as tf2 keeps
_NEAR = SECOND // 10  # how far from a moment a joint's only nearby sample may be
_LONGEST_GAP = SECOND  # between two samples that are blended


class _Sample(NamedTuple):
    stamp: int
    quaternion: np.ndarray  # x, y, z, w, of unit length


class _Link(NamedTuple):
    parent: str
    static: bool
    samples: list[_Sample]  # oldest first


class Transforms:
    """One thread may add to it while another looks up."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child
        self._changed = threading.Condition()

    def add(self, message: Any, *, static: bool) -> None:
        """Take in a `TFMessage`. As in tf2, a rotation that is not one is passed over."""
        with self._changed:
            for stamped in message.transforms:
                q = stamped.transform.rotation
                if not 0.9 < (length := math.hypot(q.x, q.y, q.z, q.w)) < 1.1:
                    continue
                sample = _Sample(stamp_ns(stamped.header), np.array([q.x, q.y, q.z, q.w]) / length)
                child, parent = _name(stamped.child_frame_id), _name(stamped.header.frame_id)
                link = self._links.get(child)
                if static or not link or link.static or link.parent != parent:
                    self._links[child] = _Link(parent, static, [sample])
                else:
                    _insert_into(link.samples, sample)
            self._changed.notify_all()

    def connect(self, frame: str, fixed: str) -> None:
        """Raise ValueError unless the tree joins these frames."""
        with self._changed:
            self._path(frame, fixed)

    def rotation(self, frame: str, fixed: str, stamp: int, patience: float = 0) -> np.ndarray:
        """From `frame` to `fixed` at a moment. ValueError says why that is not known.

        It waits up to `patience` seconds for joints whose last samples are just before the moment.
        """
        with self._changed:
            up, down = self._path(frame, fixed)
            moving = [self._links[name] for name in up + down if not self._links[name].static]
            self._changed.wait_for(
                lambda: not any(0 < stamp - link.samples[-1].stamp < _NEAR for link in moving),
                patience,
            )
            return self._along(down, stamp).T @ self._along(up, stamp)

    def _path(self, frame: str, fixed: str) -> tuple[list[str], list[str]]:
        """From each of the two, the frames below their nearest common ancestor."""
        up, down = self._lineage(_name(frame)), self._lineage(_name(fixed))
        for steps, name in enumerate(up):
            if name in down:
                return up[:steps], down[: down.index(name)]
        raise ValueError(
            f"TF does not join the pictures' frame to {fixed!r}: from there it leads through "
            + ", ".join(map(repr, up))
        )

    def _lineage(self, frame: str) -> list[str]:
        names = [frame]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def _along(self, children: list[str], stamp: int) -> np.ndarray:
        whole = np.eye(3)
        for child in children:
            link = self._links[child]
            quaternion = link.samples[0].quaternion if link.static else _at(link.samples, stamp)
            if quaternion is None:
                raise ValueError(f"TF has nothing for {child!r} near the pictures' stamps")
            whole = _matrix(quaternion) @ whole
        return whole


def _name(frame_id: str) -> str:
    return frame_id.removeprefix("/")  # as ROS 1 wrote them


def _insert_into(samples: list[_Sample], sample: _Sample) -> None:
    if sample.stamp < samples[-1].stamp - _LONGEST_GAP:  # a bag or a simulation has started again
        samples.clear()
    bisect.insort(samples, sample, key=_stamp)
    del samples[: bisect.bisect(samples, samples[-1].stamp - _HISTORY, key=_stamp)]


def _stamp(sample: _Sample) -> int:
    return sample.stamp


def _at(samples: list[_Sample], stamp: int) -> np.ndarray | None:
    """Between two samples by the shortest way, at an even speed. Else one that is near."""
    later = bisect.bisect(samples, stamp, key=_stamp)
    around = samples[max(later - 1, 0) : later + 1]
    (began, first), (ended, last) = around[0], around[-1]
    if not 0 < ended - began <= _LONGEST_GAP:
        nearest = min(around, key=lambda sample: abs(sample.stamp - stamp))
        return nearest.quaternion if abs(nearest.stamp - stamp) <= _NEAR else None
    share, cosine = (stamp - began) / (ended - began), float(first @ last)
    angle = math.acos(min(abs(cosine), 1 - 1e-12))
    blend = math.sin((1 - share) * angle) * first
    blend += math.copysign(math.sin(share * angle), cosine) * last
    return blend / np.linalg.norm(blend)


def _matrix(quaternion: np.ndarray) -> np.ndarray:
    x, y, z, w = quaternion.tolist()
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross
