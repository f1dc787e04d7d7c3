"""Reading a camera's numbers from calibration files and ROS's `CameraInfo` messages."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_LARGEST_FILE = 1 << 20  # a calibration is under a kilobyte
_USUAL_COEFFICIENTS = 5
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LIST = re.compile(r"\[([^][]*)]|^\s*-\s(.*)", re.MULTILINE)  # in brackets, or one item a line
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+(?:e[-+]?\d+)?", re.IGNORECASE)
_BROKEN_NUMBER = re.compile(r"(?<![\d.])(?:-0,\d+|-?\d+,0\d+)(?![\d.])")  # as -0,2 or 0,05


class Intrinsics(NamedTuple):
    """The arguments of a `Camera`, not yet checked."""

    fx: float
    fy: float
    cx: float
    cy: float
    size_wh: tuple[int, int]
    distortion: tuple[float, ...]
    model: str
    skew: float


def from_info(info: Any, rectified: bool) -> Intrinsics:
    fields = {name.lower(): getattr(info, name) for name in dir(info) if name[0] != "_"}
    window = ("x_offset", "y_offset", "width", "height")
    fields["roi"] = {name: getattr(info.roi, name) for name in window}
    return _from_fields(fields, rectified)


def from_file(path: str | os.PathLike[str], rectified: bool) -> Intrinsics:
    import yaml

    with Path(path).expanduser().open("rb") as file:
        # OpenCV's first line is not YAML. BaseLoader passes over its tags, and builds nothing.
        text = file.read(_LARGEST_FILE).replace(b"%YAML:", b"#")
    _refuse_decimal_commas(text.decode(errors="replace"))
    try:
        fields: Any = next(filter(None, yaml.load_all(text, yaml.BaseLoader)), {})
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    return _from_fields({name.lower(): value for name, value in fields.items()}, rectified)


def _refuse_decimal_commas(text: str) -> None:
    """YAML would take each for two numbers. Rows written as 500,0,320, 0,500,240 are in order."""
    for match in _LIST.finditer(_COMMENT.sub("", text)):
        items = [item.strip("'\",") for item in re.split(r"[;\s]+", match[1] or match[2] or "")]
        suspects = list(filter(_COMMA_NUMBER.fullmatch, items))
        grouped = any("," in item and item not in suspects for item in items)
        found = _BROKEN_NUMBER.findall(match[0]) if grouped else suspects
        if found:
            raise ValueError(f"{found[0]} has a decimal comma: write {found[0].replace(',', '.')}")


@contextlib.contextmanager
def blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn whatever is wrong with a file's contents into one line that names it."""
    try:
        yield
        return
    except KeyError as error:
        cause = f"it has no {error.args[0]}"
    except (ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())
    except AttributeError, TypeError:
        cause = "it is not laid out as one"
    raise ValueError(f"cannot use {path} as a ROS calibration YAML: {cause}") from None


def _from_fields(fields: Mapping[str, Any], rectified: bool) -> Intrinsics:
    def numbers(in_file: str, in_message: str, *counts: int) -> list[float]:
        value = fields[in_message if in_message in fields else in_file]
        array = np.array(value["data"] if isinstance(value, Mapping) else value, float)
        if counts and array.size not in counts:
            raise ValueError(f"{in_file} has {array.size} numbers, not {counts[0]}")
        return array.ravel().tolist()

    if rectified:
        fx, skew, cx, _, _, fy, cy, *_ = numbers("projection_matrix", "p", 12)
        distortion, model = [], "plumb_bob"
    else:
        fx, skew, cx, _, fy, cy, *_ = numbers("camera_matrix", "k", 9)
        distortion = numbers("distortion_coefficients", "d")
        if (
            len(distortion) > _USUAL_COEFFICIENTS
            and any(distortion)
            and all(map(float.is_integer, distortion))
        ):
            raise ValueError(
                "its distortion coefficients are all whole numbers, as when decimal commas have "
                "split them: write 0.2 for 0,2"
            )
        model = fields.get("distortion_model", "")
        if not model and len(distortion) == 4 and any(distortion):
            raise ValueError(
                "four coefficients could be either lens: "
                "set distortion_model to plumb_bob or equidistant"
            )
        model = "equidistant" if model == "fisheye" else model or "plumb_bob"
    (width,), (height,) = (
        numbers("image_width", "width", 1),
        numbers("image_height", "height", 1),
    )
    roi = {name: float(value) for name, value in fields.get("roi", {}).items() if name[0] != "d"}
    if roi.get("width") and roi.get("height"):  # the driver sends a window of the sensor
        cx, cy = cx - roi["x_offset"], cy - roi["y_offset"]
        width, height = roi["width"], roi["height"]
    return Intrinsics(fx, fy, cx, cy, (int(width), int(height)), tuple(distortion), model, skew)
