"""The default model's slow cue: the filter banks, their readout and the blend.

It looks ten times a second, and at once when something happens that its map can't follow.
"""

import dataclasses
import math

import numpy as np

from foveate.kernels.pixels.gaze import add_doubt, lingered
from foveate.models.catalog import BOTTOM_UP, FLICKER, MOTION, SEMANTIC
from foveate.models.cue import CONTRAST, Percept, Sight
from foveate.models.default.blend import Shares, fitted, gaze, joined
from foveate.models.default.channels import channels
from foveate.models.default.planes import OnCells
from foveate.models.default.readout import STRIKING, readout
from foveate.models.frame import Frame
from foveate.models.selection.weighting import share_of

_FLAT = 0.01  # with no contrast above this, about three gray levels, nothing stands out
_LINGERING = 0.15  # seconds by which eyes trail what they see. It also evens out the looks.
_DOUBT = 0.1  # lost change, with white on black at 1, that makes it look where attention lies
_LOGITS, _CONTRAST, _LOST = range(3)  # what it carries along


class Saliency(OnCells):
    rate = 10.0
    reach = 0.06

    _carried: np.ndarray | None = None
    _time: float
    _shares: Shares
    _center_bias: float

    def look(self, sight: Sight) -> Percept:
        earlier, settings, moving = sight.earlier, sight.settings, sight.time is not None
        own = channels(earlier, still=not moving)
        before = None if sight.anew or earlier.cut or earlier.onset else self._carried
        self._carried, contrast = None, own.features[CONTRAST]
        if contrast.max() < _FLAT:
            own.maps[BOTTOM_UP] = np.zeros_like(contrast)
            return own
        seen = Percept(earlier.maps, earlier.features | own.features)
        own.features[STRIKING] = seen.features[STRIKING] = readout(seen)
        asked = [share_of(name, settings.channels) for name in (SEMANTIC, MOTION, FLICKER)]
        logits, self._shares = joined(seen, fitted(moving=moving), *asked)
        if sight.time is not None:
            if before is not None and earlier.drift and earlier.drift.lost.shape == logits.shape:
                before = earlier.drift.maps(before)
                kept = math.exp((self._time - sight.time) / _LINGERING)
                lost = before[_LOST] + earlier.drift.lost
                logits = lingered(logits, before[_LOGITS], lost, kept, _DOUBT)
            self._carried = np.array([logits, contrast, np.zeros_like(logits)])
            self._time = sight.time
        self._center_bias = settings.center_bias
        own.absorb(gaze(logits, self._shares, settings.center_bias))
        return own

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        """The channels' own maps stay as they are, since they only explain."""
        drift = earlier.drift
        if self._carried is None or drift is None or earlier.onset:
            return None
        if drift.lost.shape != self._carried.shape[1:]:  # the frames could not be compared
            return None
        carried = drift.maps(self._carried)
        if add_doubt(carried[_LOST], drift.lost, last.gaze) > _DOUBT:
            return None
        self._carried = carried
        moved = gaze(carried[_LOGITS], self._shares, self._center_bias)
        features = {CONTRAST: carried[_CONTRAST]}
        return dataclasses.replace(moved, maps=last.maps | moved.maps, features=features)
