"""The default model's readout, which joins its cues into a prediction of human gaze."""

from functools import cache

import numpy as np

from foveate.kernels.pixels.grids import log_center_bias
from foveate.models.catalog import BOTTOM_UP
from foveate.models.cue import Percept, Sight
from foveate.models.default.change import CHANGE_FEATURES
from foveate.models.default.channels import CONTRAST, STILL_FEATURES, OnCells
from foveate.models.runtime import WEIGHTS, Session, open_session

READOUT = WEIGHTS / "readout.onnx"
_FLAT = 0.01  # with no contrast above this, about three gray levels, nothing stands out
# Half of the time, people who watch video rest their eyes near the middle, with little regard for
# what is there. This pull, in units of the center bias, is cross-validated on the training clips.
_RESTING_PULL = 3.0


class Readout(OnCells):
    """Its `bottom_up` map is proportional to the chance that a person looks at each cell."""

    def look(self, sight: Sight) -> Percept:
        contrast, bias = sight.earlier.features[CONTRAST], sight.settings.center_bias
        if contrast.max() < _FLAT:
            return Percept({BOTTOM_UP: np.zeros_like(contrast)})
        logits = _net().run(None, {"features": inputs(sight.earlier)[None]})[0][0, 0]
        logits += _center_prior(logits.shape, bias)
        density = np.exp(logits - logits.max())
        if sight.time is None or not bias:
            return Percept({BOTTOM_UP: density})
        resting = np.sqrt(density) * np.exp(_center_prior(density.shape, _RESTING_PULL))
        resting *= bias * density.sum() / resting.sum()
        density += resting
        peak = density.max()
        return Percept({BOTTOM_UP: density / peak}, resting=resting / peak)


def inputs(seen: Percept) -> np.ndarray:
    """The still features, then motion and flicker, which a still picture has none of."""
    still, change = seen.features[STILL_FEATURES], seen.features.get(CHANGE_FEATURES)
    return np.concatenate([still, np.zeros_like(still[:2]) if change is None else change])


@cache
def _net() -> Session:
    return open_session(READOUT.read_bytes())


@cache
def _pulls() -> tuple[float, float]:
    fitted = _net().get_modelmeta().custom_metadata_map
    return float(fitted["pull_x"]), float(fitted["pull_y"])


def _center_prior(shape: tuple[int, ...], strength: float) -> np.ndarray:
    pull_x, pull_y = _pulls()
    return log_center_bias(shape, strength * pull_x, strength * pull_y)
