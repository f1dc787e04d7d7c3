"""Reading a camera's numbers from calibration files and ROS's `CameraInfo` messages."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_LARGEST_FILE = 1 << 20  # a calibration is under a kilobyte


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
    try:
        fields: Any = next(filter(None, yaml.load_all(text, yaml.BaseLoader)), {})
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    return _from_fields({name.lower(): value for name, value in fields.items()}, rectified)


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
