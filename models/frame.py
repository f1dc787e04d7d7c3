"""The one input: a picture and its time, which makes each size of itself once."""

import math

import numpy as np

from foveate.kernels.pixels.pictures import as_bgr, resize
from foveate.kernels.pixels.sampling import Box, sampled
from foveate.models.geometry.camera import Camera
from foveate.models.geometry.pose import Pose

type Size = tuple[int, int]  # width, height


class Frame:
    """One upright picture and its time. A decoder subclasses it to convert pixels on demand.

    Args:
        image: BGR, BGRA or gray, as uint8.
        time: Seconds since the source's first frame.
        index: Counts from 0, dropped frames included.
        size_wh: The frame's own size, if `image` is a reduced copy of it.
    """

    camera: Camera | None = None  # the intrinsics, where the source knows them
    pose: Pose | None = None  # where the camera pointed, likewise

    def __init__(
        self, image: np.ndarray, time: float, index: int = 0, size_wh: Size | None = None
    ) -> None:
        self._image = image = as_bgr(image)
        self._begin(time, index, size_wh or (image.shape[1], image.shape[0]))

    def _begin(self, time: float, index: int, size_wh: Size) -> None:
        self.time, self.index, self.size_wh = time, index, size_wh
        self._sizes: dict[Size, np.ndarray] = {}

    @property
    def image(self) -> np.ndarray:
        """BGR uint8, as a player shows it."""
        return self._image

    def resized(self, size_wh: Size) -> np.ndarray:
        """The picture at another size. Later callers get the same array: copy it to draw on it."""
        key = size_wh[0], size_wh[1]
        if key not in self._sizes:
            self._sizes[key] = self._resize(key)
        return self._sizes[key]

    def crop(self, box: tuple[int, int, int, int]) -> np.ndarray:
        """The frame's own pixels in a box: x, y, width and height, clipped to the frame."""
        x, y, width, height = box
        across, down = self.image.shape[1] / self.size_wh[0], self.image.shape[0] / self.size_wh[1]
        rows = slice(max(int(y * down), 0), max(math.ceil((y + height) * down), 0))
        columns = slice(max(int(x * across), 0), max(math.ceil((x + width) * across), 0))
        return self.image[rows, columns]

    @property
    def pixels_wh(self) -> Size:
        """The size of `image`: less than `size_wh` if that is a reduced copy."""
        return self._image.shape[1], self._image.shape[0]

    def sampled(self, box: Box, size_wh: Size) -> np.ndarray:
        """Evenly spaced pixels of a box in `image`, not averaged. It may reach past the edge."""
        return sampled(self.image, box, size_wh)

    def _resize(self, size_wh: Size) -> np.ndarray:
        """By the cheapest way that the source has."""
        return resize(self.image, size_wh)
