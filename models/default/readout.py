"""The readout: a small net that turns the filter banks' features into a prediction of gaze."""

from functools import cache

import numpy as np

from foveate.kernels.peaks.twins import level_twins_in_place
from foveate.models.cue import Percept, Sight
from foveate.models.default.change import CHANGE_FEATURES
from foveate.models.default.channels import STILL_FEATURES, OnCells
from foveate.models.runtime import WEIGHTS, Session, open_session

READOUT = WEIGHTS / "readout.onnx"
STRIKING = "striking"  # its log density of gaze, with no center bias


class Readout(OnCells):
    def look(self, sight: Sight) -> Percept:
        features = inputs(sight.earlier)
        (((logits,),),) = _net().run(None, {"features": features[None]})
        level_twins_in_place(logits, features)
        return Percept(features={STRIKING: logits})


def inputs(seen: Percept) -> np.ndarray:
    """The still features, then motion and flicker, which a still picture has none of."""
    still, change = seen.features[STILL_FEATURES], seen.features.get(CHANGE_FEATURES)
    return np.concatenate([still, np.zeros_like(still[:2]) if change is None else change])


@cache
def center_pull() -> tuple[float, float]:
    """The center bias that was fitted along with the net, across and down."""
    fitted = _net().get_modelmeta().custom_metadata_map
    return float(fitted["pull_x"]), float(fitted["pull_y"])


@cache
def _net() -> Session:
    return open_session(READOUT.read_bytes())
