"""Pictures of more than 8 bits, whose numbers may be a sensor's counts and not a brightness."""

from typing import NamedTuple

import numpy as np

_SAMPLES = 256  # along each side: enough to find the levels in use
_OUTLIERS = 0.1  # percent at each end, for dead and hot pixels
_SENSOR_BITS = 14  # thermal and machine-vision cameras put up to this many into 16
_NARROW = 2**13  # a narrower band anywhere in 16 bits is a measurement, as hundredths of a kelvin
_HEADROOM = 0.1  # of the band, on each side, so that a sequence seldom has to widen it


class Window(NamedTuple):
    """The levels that are shown as black and as white."""

    black: float
    white: float

    def apply(self, levels: np.ndarray) -> np.ndarray:
        scaled = (levels.astype(np.float32) - self.black) * (255 / (self.white - self.black))
        return np.rint(np.nan_to_num(scaled).clip(0, 255)).astype(np.uint8)


class Levels:
    """The window for one sequence. It only ever widens, so a still scene does not flicker."""

    def __init__(self) -> None:
        self._window: Window | None = None

    def window(self, levels: np.ndarray) -> Window:
        """The type's own range for an ordinary picture, and else the band that is in use."""
        sample = levels[:: len(levels) // _SAMPLES + 1, :: levels.shape[1] // _SAMPLES + 1]
        sample = sample[np.isfinite(sample)]
        low, high = np.percentile(sample, [_OUTLIERS, 100 - _OUTLIERS]) if sample.size else (0, 0)
        known = self._window
        if known is None or low < known.black or high > known.white:
            new = _window_for(float(low), float(high), counts=levels.dtype.kind != "f")
            known = known or new
            self._window = known = Window(min(known.black, new.black), max(known.white, new.white))
        return known


def _window_for(low: float, high: float, *, counts: bool) -> Window:
    if counts and low >= 0 and 2**_SENSOR_BITS <= high < 2**16 and high - low >= _NARROW:
        return Window(0, 2**16 - 1)
    if not counts and low >= 0 and high <= 1:
        return Window(0, 1)
    # A count gets one level at most, or the noise of a blank wall would stand out.
    width = max((high - low) * (1 + 2 * _HEADROOM), 255 if counts or high == low else 0)
    black = (low + high - width) / 2
    black = max(black, 0) if low >= 0 else black
    return Window(black, black + width)
