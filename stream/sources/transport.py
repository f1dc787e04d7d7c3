"""An MPEG-TS file, cut where its program changes. FFmpeg would stay with the first one."""

import re
import struct
import zlib
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO

from av.container import InputContainer

from foveate.sources.tracks import open_container

_PACKET = 188  # bytes
_BLOCK = 2**18
# A packet that starts with table 0, the list of programs, or table 2, one program's streams.
# They are searched for, and not counted off, since a join may follow half a packet.
_TABLE = re.compile(rb"\x47[\x40-\x5f].[\x10-\x1f]\x00(?=[\x00\x02]\xb0(.))", re.DOTALL)
_VIDEO_TYPES = {0x01, 0x02, 0x10, 0x1B, 0x24, 0x33, 0xEA}  # MPEG-1, 2, 4, H.264, 5, 6 and VC-1
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def parts(path: Path) -> Generator[InputContainer]:
    """Each stretch with one video stream. Read one to its end before taking the next."""
    with path.open("rb") as file:
        cutter = _Cutter(file)
        while cutter.next_part():
            yield open_container(_Part(cutter), {}, format="mpegts", buffer_size=_BLOCK)


class _Part:
    """All that PyAV sees, so that it neither seeks in the file nor closes it."""

    def __init__(self, cutter: _Cutter) -> None:
        self.read = cutter.read


class _Cutter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._ready = self._unseen = self._directory = b""
        self._video: list[tuple[int, int]] | None = None  # the type and PID of each stream
        self._at_cut = True

    def next_part(self) -> bool:
        more, self._at_cut = self._at_cut, False
        return more

    def read(self, size: int) -> bytes:
        while not self._ready and not self._at_cut:
            block = self._file.read(_BLOCK)
            data = self._unseen + block
            if not data:
                break
            end = max(len(data) - _PACKET, 0) if block else len(data)  # a table is seen whole
            if (cut := self._find_cut(data, end)) is None:
                self._ready, self._unseen = data[:end], data[end:]
            else:
                self._ready, self._unseen = data[:cut], self._directory + data[cut:]
                self._at_cut = True
        piece, self._ready = self._ready[:size], self._ready[size:]
        return piece

    def _find_cut(self, data: bytes, end: int) -> int | None:
        for match in _TABLE.finditer(data):
            table = data[match.end() : match.end() + 3 + match[1][0]]
            if match.start() >= end or not _is_sound(table):
                continue
            if table[0] == 0:
                numbers = [number for number, _ in struct.iter_unpack(">HH", table[8:-4])]
                alone = len(numbers) - numbers.count(0) == 1  # 0 is the network's own table
                self._directory = data[match.start() : match.start() + _PACKET] if alone else b""
            elif self._directory and (video := _video_streams(table)):
                before, self._video = self._video, video
                if before not in (None, video):
                    return match.start()
        return None


def _is_sound(table: bytes) -> bool:
    """By its CRC, which is zlib's with each byte's bits in the other order."""
    shaped = len(table) >= 12 and (table[0] != 0 or len(table) % 4 == 0)
    return shaped and zlib.crc32(table.translate(_MIRRORED)) == 0xFFFFFFFF


def _video_streams(table: bytes) -> list[tuple[int, int]]:
    streams, place = [], 12 + (int.from_bytes(table[10:12]) & 0xFFF)
    while place + 5 <= len(table) - 4:
        kind, pid, described = struct.unpack_from(">BHH", table, place)
        streams += [(kind, pid & 0x1FFF)] * (kind in _VIDEO_TYPES)
        place += 5 + (described & 0xFFF)
    return streams
