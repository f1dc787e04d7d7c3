"""Reading a camera's numbers from calibration files and ROS's `CameraInfo` messages."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

_WINDOW = ("x_offset", "y_offset", "width", "height")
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
    fields["roi"] = {name: getattr(info.roi, name) for name in _WINDOW}
    fields["roi"]["do_rectify"] = getattr(info.roi, "do_rectify", False)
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
    roi = fields.get("roi", {})
    left, top, *extent = (float(roi.get(name, 0)) for name in _WINDOW)
    if all(extent):  # the driver sends a window of the sensor
        if rectified and str(roi.get("do_rectify")).lower() == "true":
            lens = (
                np.reshape(numbers("camera_matrix", "k", 9), (3, 3)),
                np.array(numbers("distortion_coefficients", "d") or [0.0] * 4),
                np.reshape(numbers("rectification_matrix", "r", 9), (3, 3)),
                np.reshape(numbers("projection_matrix", "p", 12), (3, 4)),
            )
            fisheye = fields.get("distortion_model") in ("equidistant", "fisheye")
            left, top, *extent = _rectified_window((left, top), extent, lens, fisheye=fisheye)
        cx, cy = cx - left, cy - top
        width, height = extent
    # A binned pixel's center is in the middle of those that it joins.
    across, down = (max(int(fields.get(name, 1)), 1) for name in ("binning_x", "binning_y"))
    fx, skew, cx = fx / across, skew / across, (cx + 0.5) / across - 0.5
    fy, cy = fy / down, (cy + 0.5) / down - 0.5
    size_wh = int(width) // across, int(height) // down
    return Intrinsics(fx, fy, cx, cy, size_wh, tuple(distortion), model, skew)


def _rectified_window(
    corner: Sequence[float], extent: Sequence[float], lens: Sequence[np.ndarray], *, fisheye: bool
) -> list[float]:
    """Where a window of the raw picture lies in the rectified one, as image_geometry has it.

    That is the box around its four corners. `lens` is K, D, R and P.
    """
    camera, distortion, turn, projection = lens
    corners = np.array([[(0, 0), (1, 0), (0, 1), (1, 1)]]) * np.array(extent, float) + corner
    if distortion.any():
        undistort = cv2.fisheye.undistortPoints if fisheye else cv2.undistortPoints
        try:
            corners = undistort(corners, camera, distortion, R=turn, P=projection)
        except cv2.error:
            raise ValueError("its distortion coefficients don't suit its lens model") from None
    corners = corners.reshape(-1, 2)
    if not np.isfinite(corners).all():
        raise ValueError("its region of interest can't be rectified")
    first, last = np.ceil(corners.min(axis=0)), np.floor(corners.max(axis=0))
    return [*first.tolist(), *(last - first).tolist()]
