"""A place and its extent, apart from any picture's size."""

import math
from typing import NamedTuple


class Region(NamedTuple):
    """Something that can take the focus. Places are fractions of the frame, 0..1 edge to edge."""

    x: float  # a point on the thing itself
    y: float
    left: float
    top: float
    right: float
    bottom: float
    score: float
    target: str | None = None

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)

    def scored(self, score: float) -> Region:
        return Region(
            self.x, self.y, self.left, self.top, self.right, self.bottom, score, self.target
        )

    def at(self, place: complex) -> Region:
        """The same, with its point and its box moved."""
        x, y, left, top, right, bottom, score, target = self
        dx, dy = place.real - x, place.imag - y
        return Region(x + dx, y + dy, left + dx, top + dy, right + dx, bottom + dy, score, target)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def in_pixels(self, size_wh: tuple[int, int]) -> tuple[float, float, tuple[int, int, int, int]]:
        """The point, and a box that holds that point and lies inside the frame."""
        width, height = size_wh
        x = min(max(self.x * width - 0.5, 0.0), width - 1.0)
        y = min(max(self.y * height - 0.5, 0.0), height - 1.0)
        left = max(min(round(self.left * width), int(x)), 0)
        top = max(min(round(self.top * height), int(y)), 0)
        right = min(max(round(self.right * width), math.ceil(x) + 1), width)
        bottom = min(max(round(self.bottom * height), math.ceil(y) + 1), height)
        return x, y, (left, top, right - left, bottom - top)
