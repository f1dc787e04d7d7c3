"""A memory's file: a header, the basis as little-endian float32, and a CRC-32 of all before it."""

import struct
import zlib
from pathlib import Path

import numpy as np

from foveate.kernels.subspace.autocorrelation import lags
from foveate.kernels.subspace.karhunen_loeve import Basis
from foveate.models.files import write_whole

VERSION = 1
MAX_LAG, MAX_WINDOW = 12, 64  # past these, a frame takes far too long
_SIGNATURE = b"foveate memory\r\n"
_HEADER = struct.Struct("<16s4H")  # signature, version, lag, window, number of axes
_MAX_BYTES = 2**20  # every axis of the longest lag takes 400 kB


def write(path: Path, basis: Basis, lag: int, window: int) -> None:
    body = _HEADER.pack(_SIGNATURE, VERSION, lag, window, len(basis.axes))
    body += np.vstack([basis.mean.T, basis.axes]).astype("<f4").tobytes()
    write_whole(path, body + _checksum(body))


def read(path: Path) -> tuple[Basis, int, int]:
    """The basis, lag and window."""
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if not data.startswith(_SIGNATURE):
        raise ValueError(f"{path} is not a foveate memory: make one with `foveate remember`")
    damaged = ValueError(f"{path} is damaged: copy it again, or remake it with `foveate remember`")
    body, checksum = data[:-4], data[-4:]
    if len(body) < _HEADER.size:
        raise damaged
    _, version, lag, window, count = _HEADER.unpack_from(body)
    if version > VERSION:
        raise ValueError(
            f"{path} is a version {version} memory, from a newer foveate "
            f"(this one reads version {VERSION}): upgrade foveate"
        )
    if len(data) > _MAX_BYTES:
        raise ValueError(f"{path} is too large for a memory (over 1 MB): remake it")
    if checksum != _checksum(body) or not (1 <= lag <= MAX_LAG and 1 <= window <= MAX_WINDOW):
        raise damaged
    size = len(lags(lag))
    if count > size or len(body) != _HEADER.size + 4 * (count + 1) * size:
        raise damaged
    rows = np.frombuffer(body, "<f4", offset=_HEADER.size).astype(np.float32).reshape(-1, size)
    if not (np.abs(rows) <= 1.001).all():  # true of any mean and any unit vector, and never of NaN
        raise damaged
    return Basis(rows[:1].T, rows[1:]), lag, window


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4, "little")
