"""The default model's slow cue: the filter banks, their readout and the blend.

It looks several times a second, and at once when something happens that its map can't follow.
"""

import math

import numpy as np

from foveate.kernels.pixels.gaze import add_doubt, lingered
from foveate.models.catalog import BOTTOM_UP, FLICKER, MOTION, SEMANTIC
from foveate.models.cue import CONTRAST, Percept, Sight
from foveate.models.default.blend import Shares, fitted, gaze, joined, moving_cells, with_change
from foveate.models.default.channels import channels
from foveate.models.default.planes import OnCells
from foveate.models.default.readout import STRIKING, readout
from foveate.models.frame import Frame
from foveate.models.selection.weighting import share_of
from foveate.models.settings import Settings

_AIMING = 7.5, 0.06  # its rate and reach with a camera: on older maps a head turns back more often
_FLAT = 0.01  # with no contrast above this, about three gray levels, nothing stands out
_LINGERING = 0.15  # seconds by which eyes trail what they see. It also evens out the looks.
_DOUBT = 0.08  # lost change, with white on black at 1, that makes it look where attention lies
_BUSY = 75  # cells that move, past which doubt never ends, as on sport, and so goes unheeded
_LOGITS, _CONTRAST, _MOTION, _LOST = range(4)  # what it carries along


class Saliency(OnCells):
    rate = 5.0
    reach = 0.1
    patience = 2.0

    _carried: np.ndarray | None = None
    _gaze: np.ndarray
    _behind: bool
    _time: float
    _shares: Shares
    _settings: Settings

    def look(self, sight: Sight) -> Percept:
        earlier, settings, moving = sight.earlier, sight.settings, sight.time is not None
        aiming = settings.camera or sight.frame.camera
        self.rate, self.reach = _AIMING if aiming else (Saliency.rate, Saliency.reach)
        own = channels(earlier, still=not moving)
        before = None if sight.anew or earlier.cut or earlier.onset else self._carried
        self._behind = False
        self._carried, contrast = None, own.features[CONTRAST]
        if contrast.max() < _FLAT:
            own.maps[BOTTOM_UP] = np.zeros_like(contrast)
            return own
        seen = Percept(earlier.maps | own.maps, earlier.features | own.features)
        own.features[STRIKING] = seen.features[STRIKING] = readout(seen)
        asked = share_of(SEMANTIC, settings.channels)
        logits, self._shares = joined(seen, fitted(moving=moving), asked)
        if sight.time is not None:
            if before is not None and (moved := self._moved(before, earlier)):
                carried, _ = moved
                kept = math.exp((self._time - sight.time) / _LINGERING)
                logits = lingered(logits, carried[_LOGITS], carried[_LOST], kept, _DOUBT)
            self._carried = np.array([logits, contrast, earlier.maps[MOTION], 0 * logits])
            self._time = sight.time
        self._settings = settings
        own.absorb(self._predicted(logits, earlier))
        self._gaze = own.gaze
        return own

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        """The channels' own maps stay as they are, since they only explain."""
        if self._carried is None or earlier.onset or self._behind:
            return None
        self._behind = earlier.news  # it catches up in the next frame, since this one is slow
        if not (moved := self._moved(self._carried, earlier)):
            return None
        carried, doubt = moved
        if doubt > _DOUBT and not self._behind and moving_cells(earlier.maps[MOTION]) < _BUSY:
            return None
        self._carried = carried
        percept = self._predicted(carried[_LOGITS], earlier)
        percept.maps = last.maps | percept.maps
        percept.features[CONTRAST] = carried[_CONTRAST]
        return percept

    def _predicted(self, logits: np.ndarray, earlier: Percept) -> Percept:
        asked = (share_of(name, self._settings.channels) for name in (MOTION, FLICKER))
        logits = with_change(logits, earlier, self._shares, *asked)
        return gaze(logits, self._shares, self._settings.center_bias)

    def _moved(self, carried: np.ndarray, earlier: Percept) -> tuple[np.ndarray, float] | None:
        """In this frame, with how doubtful it has become. None if the frames can't be compared."""
        if not (drift := earlier.drift) or drift.lost.shape != carried.shape[1:]:
            return None
        moved, motion = drift.maps(carried), earlier.maps[MOTION]
        return moved, add_doubt(moved[_LOST], drift.lost, motion, moved[_MOTION], self._gaze)
