"""The part of the frame that must never win: a robot's own body, or black bars."""

from collections.abc import Iterable

import cv2
import numpy as np

from foveate.kernels.pixels.bars import Bars, black_bars
from foveate.kernels.pixels.grids import resampled, value_at
from foveate.models.geometry.region import Region


class IgnoreMask:
    """Masks of any size, each stretched over the frame. Nonzero means ignored."""

    def __init__(self, *masks: np.ndarray) -> None:
        self.masks = [m != 0 if m.ndim == 2 else np.any(m[..., :3], axis=2) for m in masks]
        self._keeps: dict[tuple[int, ...], np.ndarray] = {}
        self._fills: dict[tuple[int, ...], np.ndarray] = {}

    def keep(self, shape: tuple[int, ...]) -> np.ndarray:
        """A float32 map that is 0 on each cell that a mask touches, and 1 elsewhere."""
        if shape not in self._keeps:
            shares = [resampled(mask.astype(np.float32), shape, blend=False) for mask in self.masks]
            self._keeps[shape] = (np.sum(shares, axis=0) == 0).astype(np.float32)
        return self._keeps[shape]

    def outside(self, regions: Iterable[Region]) -> tuple[Region, ...]:
        """The regions whose points are not ignored."""
        return tuple(r for r in regions if not any(value_at(m, r.x, r.y) for m in self.masks))

    def painted_over(self, image: np.ndarray) -> np.ndarray:
        """The picture with each ignored pixel replaced by the nearest other one.

        Masking the maps alone would leave the body's outline, color and stillness under a pan
        to draw attention to the cells beside it.
        """
        shape = image.shape[:2]
        if shape not in self._fills:
            ignored = cv2.dilate(
                (self.keep(shape) == 0).astype(np.uint8), np.ones((3, 3), np.uint8)
            )
            _, nearest = cv2.distanceTransformWithLabels(
                ignored, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
            )
            free = np.flatnonzero(ignored == 0)  # in the order of their labels, from 1
            self._fills[shape] = (
                free[nearest.astype(int) - 1] if free.size else np.zeros(shape, int)
            )
        return image.reshape(-1, 3).take(self._fills[shape], axis=0)


class Surround:
    """Adds one stream's black bars to what the user ignores."""

    def __init__(self) -> None:
        self._bars = Bars()
        self._made_for: tuple | None = None
        self._mask: IgnoreMask | None = None

    def around(
        self, image: np.ndarray, ignored: IgnoreMask | None, *, anew: bool
    ) -> IgnoreMask | None:
        self._bars = bars = black_bars(image, Bars() if anew else self._bars)
        if not any(bars):
            return ignored
        if self._made_for != (made_for := (bars, image.shape, ignored)):
            outside = np.ones(image.shape[:2], bool)
            outside[bars.top : -bars.bottom or None, bars.left : -bars.right or None] = False
            self._made_for = made_for
            self._mask = IgnoreMask(outside, *(ignored.masks if ignored else ()))
        return self._mask
