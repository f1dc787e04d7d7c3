"""Stamps that a muxer has given in the order of decoding, put in the order of showing."""

import contextlib
import itertools
from collections import deque

import av

_DEPTH = 16  # frames that H.264 and HEVC may show before one that was decoded earlier
_IN_DECODER = 64  # stamps that are remembered: more than any decoder and its threads hold


class Reordering:
    """A frame that overtakes an earlier stamp is held until that shows up, or is plainly lost.

    In a sound file no frame does, so none is held.
    """

    def __init__(self) -> None:
        self._expected: deque[int] = deque(maxlen=_IN_DECODER)  # in the order of decoding
        self._overtaken: set[int] = set()
        self._held: list[av.VideoFrame] = []

    def expect(self, packet: av.Packet) -> None:
        if packet.pts is not None and not packet.is_discard:
            self._expected.append(packet.pts)

    def put(self, frame: av.VideoFrame) -> list[av.VideoFrame]:
        """The frames that are ready, in the order in which they were put."""
        self._held.append(frame)
        if frame.pts is not None and frame.pts in self._expected:
            earlier = itertools.islice(self._expected, self._expected.index(frame.pts))
            self._overtaken.update(stamp for stamp in earlier if stamp < frame.pts)
            self._overtaken.discard(frame.pts)
            self._expected.remove(frame.pts)
        if self._overtaken:
            return self.rest() if len(self._held) > _DEPTH else []
        stamps = [held.pts for held in self._held if held.pts is not None]
        if len(stamps) == len(self._held) > 1:
            for held, stamp in zip(self._held, sorted(stamps), strict=True):
                held.pts = stamp
        return self.rest()

    def rest(self) -> list[av.VideoFrame]:
        """Stop waiting, and give the frames that are held as they are."""
        for lost in self._overtaken:
            with contextlib.suppress(ValueError):
                self._expected.remove(lost)
        frames, self._held, self._overtaken = self._held, [], set()
        return frames
