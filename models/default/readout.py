"""The default model: contrast and motion channels, joined by a readout fitted to human gaze."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from foveate.models.default.change import Dynamics
from foveate.models.default.channels import MAPS, channels, working_size
from foveate.models.percept import Percept
from foveate.models.runtime import WEIGHTS, Session, open_session

if TYPE_CHECKING:
    from foveate.models.targets.target import Target

READOUT = WEIGHTS / "readout.onnx"
_FLAT = 0.01  # with no contrast above this, about three gray levels, nothing stands out
# Half of the time, people who watch video rest their eyes near the middle, with little regard for
# what is there. This pull, in units of the center bias, is cross-validated on the training clips.
_RESTING_PULL = 3.0


class GazeModel:
    """Its `bottom_up` map is proportional to the chance that a person looks at each cell."""

    pursues_matches = True
    input_size = staticmethod(working_size)

    def __init__(self, center_bias: float) -> None:
        self._center_bias = center_bias
        self._dynamics = Dynamics()

    def reset(self) -> None:
        self._dynamics = Dynamics()

    def perceive(self, image: np.ndarray, time: float | None, targets: Sequence[Target]) -> Percept:
        seen = channels(image, still=time is None)
        percept = Percept(dict(zip(MAPS, seen.maps, strict=True)))
        if time is not None:
            moving, percept.shift, percept.cut, percept.onset = self._dynamics.see(seen, time)
            percept.maps["motion"], percept.maps["flicker"] = moving
        if seen.contrast.max() < _FLAT:
            percept.maps["bottom_up"] = np.zeros_like(seen.contrast)
        else:
            logits = _readout().run(None, {"features": seen.features[None]})[0][0, 0]
            logits += _center_prior(logits.shape, self._center_bias)
            density = np.exp(logits - logits.max())
            if time is not None and self._center_bias:
                resting = np.sqrt(density) * _resting_bell(density.shape)
                resting *= self._center_bias * density.sum() / resting.sum()
                density += resting
                peak = density.max()
                density, percept.resting = density / peak, resting / peak
            percept.maps["bottom_up"] = density
        if targets:
            from foveate.models.targets.search import search

            percept.maps["top_down"], percept.matches = search(image, targets)
        return percept


@cache
def _readout() -> Session:
    return open_session(READOUT.read_bytes())


@lru_cache(maxsize=64)
def _center_prior(shape: tuple[int, int], strength: float) -> np.ndarray:
    """The log of a Gaussian about the middle, fitted together with the readout."""
    fitted = _readout().get_modelmeta().custom_metadata_map
    y, x = ((np.arange(side) + 0.5) / side - 0.5 for side in shape)
    pull = float(fitted["pull_x"]) * x**2 + float(fitted["pull_y"]) * y[:, None] ** 2
    return (-strength * pull).astype(np.float32)


@lru_cache(maxsize=64)
def _resting_bell(shape: tuple[int, int]) -> np.ndarray:
    return np.exp(_center_prior(shape, _RESTING_PULL))
