"""The target file: an ONNX net whose metadata says what it is for, sealed with a checksum."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple

from foveate.models.catalog import PALETTES
from foveate.models.runtime import Session, open_session

if TYPE_CHECKING:
    from onnx import ModelProto

VERSION = 1
LARGEST = 1 << 20  # bytes; a target takes a few thousand
OPSET, IR_VERSION = 13, 7  # old enough for every ONNX Runtime in use

_BLANK = "0" * 64  # stands in for the checksum while that is computed


class Contents(NamedTuple):
    name: str
    model: str
    session: Session


def pack(net: ModelProto, name: str, model: str) -> bytes:
    """The file for a net from rows of `features` to how well each one matches."""
    net.ir_version = IR_VERSION
    net.doc_string = (
        f"A foveate color target. In: {PALETTES[model].inputs}. Out: 0.5 or more is a match."
    )
    about = {"version": str(VERSION), "name": name, "model": model, "sha256": _BLANK}
    for key, value in about.items():
        net.metadata_props.add(key=f"foveate.target.{key}", value=value)
    data = net.SerializeToString()
    return hashlib.sha256(data).hexdigest().encode().join(data.rsplit(_BLANK.encode(), 1))


def unpack(data: bytes, source: str) -> Contents:
    """Check a file and load its net. `source` names it in errors."""
    remedy = "make one with `foveate teach`"
    if len(data) > LARGEST:
        raise ValueError(f"{source} is too large to be a foveate target: {remedy}")
    try:
        session = open_session(data)
        metadata = session.get_modelmeta().custom_metadata_map
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ValueError(f"{source} is damaged, or is not an ONNX file: {remedy}") from error
    version, name, model, checksum = (
        metadata.get(f"foveate.target.{key}", "") for key in ("version", "name", "model", "sha256")
    )
    if not version:
        raise ValueError(f"{source} is an ONNX file, but not a foveate target: {remedy}")
    if version.isdecimal() and int(version) > VERSION:
        raise ValueError(
            f"{source} is a target of version {version}, and this foveate reads version {VERSION}: "
            "upgrade foveate, or teach the target again"
        )
    if hashlib.sha256(data.replace(checksum.encode(), _BLANK.encode())).hexdigest() != checksum:
        raise ValueError(f"{source} is damaged (wrong checksum): copy it again, or {remedy}")
    return Contents(name, model, session)
