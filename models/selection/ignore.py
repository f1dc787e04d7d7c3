"""The part of the frame that must never win, such as a robot's own body."""

import cv2
import numpy as np


class IgnoreMask:
    """A mask of any size, stretched over the frame. Nonzero means ignored."""

    def __init__(self, mask: np.ndarray) -> None:
        mask = np.asarray(mask)
        if mask.ndim not in (2, 3) or not mask.size or mask.dtype.kind not in "buif":
            raise ValueError("ignore must be a 2-D array that is nonzero where nothing may win")
        self.mask = np.asarray(mask != 0 if mask.ndim == 2 else mask[..., :3].any(axis=2))
        self._keeps: dict[tuple[int, ...], np.ndarray] = {}
        self._fills: dict[tuple[int, ...], np.ndarray] = {}

    def keep(self, shape: tuple[int, ...]) -> np.ndarray:
        """A float32 map that is 0 on each cell that the mask touches, and 1 elsewhere."""
        if shape not in self._keeps:
            share = cv2.resize(
                self.mask.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA
            )
            self._keeps[shape] = (share == 0).astype(np.float32)
        return self._keeps[shape]

    def covers(self, x: float, y: float) -> bool:
        rows, columns = self.mask.shape
        return self.mask.item(min(int(y * rows), rows - 1), min(int(x * columns), columns - 1))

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
