"""How the camera's own motion has moved the scene, as a value that moves points and boxes."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from foveate.models.geometry.region import Region

MIDDLE = 0.5 + 0.5j


@dataclass(frozen=True, eq=False, slots=True)
class SceneMotion:
    """A homography from an earlier frame to a later one, in fractions of the frame.

    It is false when nothing moved. Points are x + iy.
    """

    matrix: np.ndarray

    def __bool__(self) -> bool:
        return self is not STILL

    def then(self, later: SceneMotion) -> SceneMotion:
        if self is STILL or later is STILL:
            return later if self is STILL else self
        return SceneMotion(later.matrix @ self.matrix)

    def inverse(self) -> SceneMotion:
        return SceneMotion(cv2.invert(self.matrix)[1]) if self else self

    def point(self, place: complex) -> complex:
        (xx, xy, x0), (yx, yy, y0), (zx, zy, z0) = self.matrix.tolist()
        x, y = place.real, place.imag
        depth = max(zx * x + zy * y + z0, 1e-6)  # what has gone behind the camera is far outside
        return complex(xx * x + xy * y + x0, yx * x + yy * y + y0) / depth

    def region(self, region: Region) -> Region:
        """The box moves with its point, and grows as the scene around that point does."""
        if not self:
            return region
        x, y, left, top, right, bottom, score, target = region
        place = self.point(region.place)
        zoom = abs(self.point(region.place + 0.001 + 0.001j) - place) / abs(0.001 + 0.001j)
        u, v = place.real, place.imag
        left, right = u + zoom * (left - x), u + zoom * (right - x)
        top, bottom = v + zoom * (top - y), v + zoom * (bottom - y)
        return Region(u, v, left, top, right, bottom, score, target)

    def on_grid(self, shape: tuple[int, ...]) -> np.ndarray:
        """The matrix for the cells of a map of this shape."""
        into, out_of = grid_matrices(shape)
        return into @ self.matrix @ out_of

    @classmethod
    def from_grid(cls, matrix: np.ndarray, shape: tuple[int, ...]) -> SceneMotion:
        into, out_of = grid_matrices(shape)
        return cls(out_of @ matrix @ into)

    @property
    def travel(self) -> float:
        """How far the middle of the frame goes."""
        return abs(self.point(MIDDLE) - MIDDLE) if self is not STILL else 0.0


STILL = SceneMotion(np.eye(3))


@lru_cache(maxsize=64)
def grid_matrices(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """From fractions of the frame to the cells of a map, and back."""
    rows, columns = shape
    into = np.array([[columns, 0, -0.5], [0, rows, -0.5], [0, 0, 1]])
    return into, np.linalg.inv(into)
