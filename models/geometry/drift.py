"""How all in a frame has moved since the one before: with the camera, and on its own."""

import numpy as np

from foveate.kernels.motion.flow import LOST, gathered, origins
from foveate.kernels.motion.warp import ACROSS, DOWN
from foveate.kernels.pixels.grids import value_at
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import SceneMotion

_NO_FLOW = np.zeros((LOST + 1, 1, 1), np.float32)


class Drift:
    """It carries evidence from frame to frame. Without a `flow`, only the camera moved.

    `lost` maps the change that it can't follow, as of a thing that appears, blinks or darts. It is
    `calm` if nothing at all has changed.
    """

    __slots__ = "_flow", "_motion", "_origins", "_still", "calm", "lost"

    def __init__(
        self, motion: SceneMotion, flow: np.ndarray = _NO_FLOW, *, calm: bool = False
    ) -> None:
        self._motion, self._flow, self.calm = motion, flow, calm
        self._still = calm or (flow is _NO_FLOW and not motion)
        self._origins: dict[tuple[int, ...], np.ndarray] = {}
        self.lost = flow[LOST]

    def map(self, values: np.ndarray) -> np.ndarray:
        """A float32 map that covers the frame. What comes into view continues its edge."""
        return values if self._still else self.maps(values[None])[0]

    def maps(self, stack: np.ndarray) -> np.ndarray:
        if self._still:
            return stack
        if (grid := stack.shape[1:]) not in self._origins:
            self._origins[grid] = origins(self._motion.inverse().matrix, self._flow, *grid)
        return gathered(stack, self._origins[grid])

    def region(self, region: Region) -> Region:
        if self._still:
            return region
        x, y, *_ = region = self._motion.region(region)
        across, down = (value_at(self._flow[axis], x, y) for axis in (ACROSS, DOWN))
        return region.at(complex(x + across, y + down))
