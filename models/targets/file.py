"""The target file: an ONNX net whose metadata says what it is for, sealed with a checksum."""

import base64
import hashlib
import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from foveate.kernels.pixels.portrait import SIDE
from foveate.models.catalog import PALETTES
from foveate.models.runtime import Session, open_session
from foveate.models.targets.looks import Looks

if TYPE_CHECKING:
    from onnx import ModelProto

# A file has the lowest version that holds it, so that an older reader takes all that it can use.
COLOR_VERSION, VERSION = 1, 2  # version 2 adds the thing's looks
LARGEST = 1 << 20  # bytes; a color takes a few thousand
MOST_PORTRAITS = 56  # as many as fit in that, at 16 kB each
OPSET, IR_VERSION = 13, 7  # old enough for every ONNX Runtime in use

_BLANK = "0" * 64  # stands in for the checksum while that is computed


class Contents(NamedTuple):
    name: str
    model: str
    session: Session
    looks: Looks | None


def pack(net: ModelProto, name: str, model: str, looks: Looks | None = None) -> bytes:
    """The file for a net from rows of `features` to how well each one matches."""
    net.ir_version = IR_VERSION
    net.doc_string = (
        f"A foveate color target. In: {PALETTES[model].inputs}. Out: 0.5 or more is a match."
    )
    about = {"version": str(VERSION if looks else COLOR_VERSION), "name": name, "model": model}
    if looks:
        about["looks"] = _looks_as_text(looks)
    about["sha256"] = _BLANK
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
            f"{source} is a target of version {version}, and this foveate reads up to {VERSION}: "
            "upgrade foveate, or teach the target again"
        )
    if hashlib.sha256(data.replace(checksum.encode(), _BLANK.encode())).hexdigest() != checksum:
        raise ValueError(f"{source} is damaged (wrong checksum): copy it again, or {remedy}")
    if version == str(COLOR_VERSION):
        return Contents(name, model, session, None)
    try:
        return Contents(name, model, session, _looks_from(metadata["foveate.target.looks"]))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{source} is damaged (its portraits can't be read): {remedy}") from error


def _looks_as_text(looks: Looks) -> str:
    def text(portraits: Sequence[np.ndarray]) -> str:
        return base64.b64encode(b"".join(one.tobytes() for one in portraits)).decode()

    return json.dumps(
        {"hue": looks.hue, "portraits": text(looks.portraits), "rivals": text(looks.rivals)}
    )


def _looks_from(text: str) -> Looks:
    fields = json.loads(text)
    portraits, rivals = (
        list(np.frombuffer(base64.b64decode(fields[key]), np.uint8).reshape(-1, SIDE, SIDE, 3))
        for key in ("portraits", "rivals")
    )
    if not portraits or not math.isfinite(fields["hue"]):
        raise ValueError("no portrait, or no hue")
    return Looks(fields["hue"], portraits, rivals)
