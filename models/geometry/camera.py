"""Where a pixel is in the world: a camera's intrinsics, and the rays and turns that they give."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from foveate.models.geometry import calibration

# How many coefficients each of ROS's lens models reads. The first two are one formula.
_COEFFICIENTS = {"plumb_bob": 8, "rational_polynomial": 8, "equidistant": 4}
_SAME_SHAPE = 0.02  # scaled sizes get rounded, as 848×480 is from 1280×720


class Aim(NamedTuple):
    """A direction from the camera. Signs follow ROS's REP 103."""

    ray: tuple[float, float, float]  # unit length; x right, y down, z forward
    pan: float  # radians, positive to the left
    tilt: float  # radians, positive down, applied after the pan


@dataclass(frozen=True)
class Camera:
    """A camera's intrinsics, in the pixels of a frame of `size_wh`, whose centers are integers.

    They serve for any frame of the same shape. With no size they are in frame widths from the
    frame's center, and serve for every frame.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    size_wh: tuple[int, int] | None
    distortion: tuple[float, ...] = ()  # in the order of OpenCV and ROS
    model: str = "plumb_bob"
    skew: float = 0.0

    def __post_init__(self) -> None:
        numbers = (self.fx, self.fy, self.cx, self.cy, self.skew, *self.distortion)
        if not all(map(math.isfinite, numbers)) or min(self.fx, self.fy, *self.size_wh or ()) <= 0:
            raise ValueError(
                "the camera is not calibrated: its focal lengths and size must be above 0, "
                "and all its numbers finite"
            )
        if self.model not in _COEFFICIENTS:
            raise ValueError(
                f"the distortion model {self.model!r} is not one of {', '.join(_COEFFICIENTS)}"
            )
        count = _COEFFICIENTS[self.model]
        if any(self.distortion[count:]):
            raise ValueError(
                f"{self.model} has at most {count} coefficients, not {len(self.distortion)}"
            )
        padded = tuple(map(float, (*self.distortion, *[0] * count)))[:count]
        object.__setattr__(self, "distortion", padded)
        object.__setattr__(self, "size_wh", self.size_wh and tuple(self.size_wh))  # to be hashed

    @classmethod
    def from_fov(cls, degrees: float) -> Camera:
        """An ideal pinhole that sees this many degrees from the frame's left edge to its right."""
        if not 0 < degrees < 180:
            raise ValueError(f"the field of view must be between 0 and 180 degrees, not {degrees}")
        focal = 0.5 / math.tan(math.radians(degrees) / 2)
        return cls(focal, focal, 0.0, 0.0, None)

    @classmethod
    def from_info(cls, info: Any, *, rectified: bool = False) -> Camera:
        """Read a ROS 1 or ROS 2 `CameraInfo`, for its raw pictures or for the rectified ones."""
        return cls(*calibration.from_info(info, rectified))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, rectified: bool = False) -> Camera:
        """Read a calibration YAML from ROS or OpenCV, or a `CameraInfo` saved by `topic echo`."""
        with calibration.blaming(path):
            return cls(*calibration.from_file(path, rectified))

    def check(self, size_wh: tuple[int, int]) -> None:
        """Refuse a frame of another shape: nothing says whether it was cropped or stretched."""
        if self.size_wh is None:
            return
        (width, height), (own_width, own_height) = size_wh, self.size_wh
        if abs(width * own_height / (height * own_width) - 1) > _SAME_SHAPE:
            raise ValueError(
                f"the calibration is for {own_width}×{own_height}, and a {width}×{height} frame "
                "has another shape: calibrate the camera in this mode, or give a field of view"
            )

    def aim(self, points_xy: Iterable[Iterable[float]], size_wh: tuple[int, int]) -> list[Aim]:
        """The direction of each pixel of a frame of this size."""
        self.check(size_wh)
        width, height = size_wh
        aims = []
        for x, y in points_xy:
            across, down = (float(x) + 0.5) / width, (float(y) + 0.5) / height
            if self.size_wh is None:
                u, v = across - 0.5, (down - 0.5) * height / width
            else:
                u, v = across * self.size_wh[0] - 0.5, down * self.size_wh[1] - 0.5
            v = (v - self.cy) / self.fy
            point = self._undistort(complex((u - self.cx - self.skew * v) / self.fx, v))
            radius = abs(point)
            angle = radius if self.model == "equidistant" else math.atan(radius)
            side, z = point * math.sin(angle) / (radius or 1), math.cos(angle)
            ray = (side.real, side.imag, z)
            aims.append(Aim(ray, math.atan2(-side.real, z), math.asin(side.imag)))
        return aims

    def places(self, rays: np.ndarray, size_wh: tuple[int, int]) -> dict[int, complex]:
        """Where those unit rays meet the frame that do, as x + iy in fractions of it, by index."""
        found = {}
        # Further out than the corners, a lens's polynomial may fold back into the frame.
        for index in (rays[:, 2] >= _corner_cosine(self, size_wh)).nonzero()[0].tolist():
            right, below, ahead = rays[index].tolist()
            side = complex(right, below)
            if self.model == "equidistant":
                point = self._distort(side * math.atan2(abs(side), ahead) / (abs(side) or 1))
            else:
                point = self._distort(side / ahead)
            u = self.fx * point.real + self.skew * point.imag + self.cx
            v = self.fy * point.imag + self.cy
            if self.size_wh is None:
                x, y = u + 0.5, v * size_wh[0] / size_wh[1] + 0.5
            else:
                x, y = (u + 0.5) / self.size_wh[0], (v + 0.5) / self.size_wh[1]
            if 0 <= x <= 1 and 0 <= y <= 1:
                found[index] = complex(x, y)
        return found

    def pinhole(self, size_wh: tuple[int, int]) -> np.ndarray:
        """The matrix from a ray to fractions of the frame, for the ideal lens most like it."""
        return _pinhole(self, size_wh)

    def _distort(self, point: complex) -> complex:
        """The lens, on x + iy. A fisheye's radius is the angle off the axis, not its tangent."""
        r2 = point.real * point.real + point.imag * point.imag
        if self.model == "equidistant":
            k1, k2, k3, k4 = self.distortion
            return point * (1 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))))
        k1, k2, p1, p2, k3, k4, k5, k6 = self.distortion
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        return point * (radial + 2 * (p2 * point.real + p1 * point.imag)) + r2 * complex(p2, p1)

    def _undistort(self, seen: complex) -> complex:
        """Invert the lens by Newton's method, outward from the center.

        OpenCV's fixed-point iteration misses by pixels in a wide lens's corners, and its fisheye
        stops at 90°. Where a fitted polynomial folds back short of `seen`, this stops at the fold.
        """
        best, least, step, h = 0j, abs(seen), seen, 1e-6
        for _ in range(30):
            trial = best + step
            at = self._distort(trial)
            miss = seen - at
            if abs(miss) < 1e-7:
                return trial
            dx, dy = (self._distort(trial + h) - at) / h, (self._distort(trial + h * 1j) - at) / h
            determinant = _cross(dx, dy)
            if determinant > 0 and abs(miss) < least:
                best, least = trial, abs(miss)
                step = complex(_cross(miss, dy), _cross(dx, miss)) / determinant
            else:
                step /= 2
        return best


@lru_cache(maxsize=16)
def _corner_cosine(camera: Camera, size_wh: tuple[int, int]) -> float:
    corners = [(x - 0.5, y - 0.5) for x in (0, size_wh[0]) for y in (0, size_wh[1])]
    return min(ahead for (_, _, ahead), _, _ in camera.aim(corners, size_wh))


@lru_cache(maxsize=16)
def _pinhole(camera: Camera, size_wh: tuple[int, int]) -> np.ndarray:
    near, far = 0.25, 0.75  # the two agree here, so distortion errs as much inside as outside
    places = np.array([(near, 0.5), (far, 0.5), (0.5, near), (0.5, far)])
    rays = np.array([aim.ray for aim in camera.aim(places * size_wh - 0.5, size_wh)])
    (left, _), (right, _), (_, top), (_, bottom) = rays[:, :2] / rays[:, 2:]
    fx, fy = (far - near) / (right - left), (far - near) / (bottom - top)
    return np.array([[fx, 0, near - fx * left], [0, fy, near - fy * top], [0, 0, 1]])


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
