"""What attention reports for one frame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foveate.kernels.pixels.density import as_density

type Box = tuple[int, int, int, int]  # x, y, width, height


@dataclass(frozen=True, slots=True)
class Focus:
    """One place worth looking at, in the pixels of the upright input."""

    x: float
    y: float
    box: tuple[int, int, int, int]  # x, y, width, height; always inside the frame
    score: float  # 0..1, before inhibition of return
    cause: str  # the key in `Result.maps` of the map that won it
    id: int  # stable while it is the same thing
    target: str | None = None  # the name of the target that it matches
    # With a camera: a unit vector in its optical frame, and the turn in radians that centers it.
    ray: tuple[float, float, float] | None = None
    pan: float | None = None
    tilt: float | None = None
    # With a pose as well: the same in the fixed frame, so the angles are the pose that centers it.
    world_ray: tuple[float, float, float] | None = None
    world_pan: float | None = None
    world_tilt: float | None = None

    def crop(self, image: np.ndarray, *, margin: float = 0.0) -> np.ndarray:
        """Copy the box out of the frame, grown on each side by `margin` times its size."""
        x, y, width, height = self.box
        dx, dy = round(margin * width), round(margin * height)
        return image[max(y - dy, 0) : y + height + dy, max(x - dx, 0) : x + width + dx].copy()


class Visit(NamedTuple):
    """A place that has held the focus. It moves on with its object."""

    number: int  # 1 for the stream's first focus, and one more with each shift of attention
    x: float
    y: float
    age: float  # seconds since the focus left; 0 for the current one


@dataclass(frozen=True, slots=True)
class Result:
    """The maps and foci of one frame. Later frames never change it."""

    saliency: np.ndarray  # float32 in 0..1, small, covering exactly the whole frame
    maps: dict[str, np.ndarray]  # its parts, likewise; their sizes may differ
    foci: list[Focus]  # the current focus, then the next winners in order
    found: bool | None  # whether a target is in view; None when none was asked for
    size_wh: tuple[int, int]  # of the frame that the coordinates refer to
    time: float | None = None  # None for a still picture, whose foci are a scanpath
    trail: tuple[Visit, ...] = ()  # on video, the recent visits, oldest first
    cut: bool = False  # whether this frame starts a new shot, after the first
    faces: tuple[tuple[int, int, int, int], ...] = ()  # a box around each head, surest first
    strength: float = 0.0  # 0..1: how much there is to see, on one scale for all frames
    shift: tuple[float, float] = (0.0, 0.0)  # pixels that the camera has just moved the scene by

    def density(self, size_wh: tuple[int, int] | None = None) -> np.ndarray:
        """The chance of a look at each pixel: float32 that is never 0, and sums to 1.

        It has the frame's size, unless another is given.
        """
        width, height = size_wh or self.size_wh
        if min(width, height) < 1:
            raise ValueError(f"size_wh must be a width and a height of 1 or more, not {size_wh}")
        return as_density(self.saliency, (height, width))
