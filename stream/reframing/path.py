"""A shot's camera work: holds, pans and cuts, chosen together to keep the most that is worth it."""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np

from foveate.kernels.peaks.ridge import best_path
from foveate.reframing.evidence import Evidence
from foveate.reframing.window import CELLS, Window

STEP = 0.25  # seconds between the places that are planned
_UNIT = 1 / CELLS / STEP  # the least speed, in frames a second
FASTEST = 0.7  # frames a second
HARDEST = 0.5  # frames a second, gained or lost in a second
_REST = round(FASTEST / _UNIT)  # its number among the speeds
LEAST_CUT = 0.6  # of the crop's length: a shorter jump would look like a fault

# What each move costs, in seconds of all attention kept.
_SETTING_OFF = 0.025
_MOVING = 0.005  # a second
_SPEEDING = 0.15  # for a change of one frame a second
_STRAIN = 0.5  # for a second at an acceleration of one, and by its square
_CUT_TO_FACE = 0.3
_CUT = 2.0  # to anything else
_BARRED = 1e30

_EASING = 0.9  # seconds over which each change of speed is spread
_FINE = 8  # points to a step, in the eased path


class Path:
    """The places of one shot, a step apart. A long shot is planned a stretch at a time."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self._places: list[int] = []
        self._cuts: list[int] = []  # the steps that begin a new take

    def __len__(self) -> int:
        return len(self._places)

    def extend(self, steps: Sequence[Sequence[Evidence]], keep: int) -> None:
        """Plan these steps, and settle the first `keep`. The rest were only to look ahead.

        After the first call, the steps begin with the last one that is settled.
        """
        window, begun = self.window, bool(self._places)
        searching = any(len(seen.matches) for step in steps for seen in step)
        peak = max(seen.strength for step in steps for seen in step)
        worth = [
            np.mean([seen.worth(window, peak, searching=searching) for seen in step], axis=0)
            for step in steps
        ]
        cuts = [np.where(step[-1].frames_a_face(window), _CUT_TO_FACE, _CUT) for step in steps]
        places, jumped = best_path(
            STEP * np.array(worth, np.float32),
            self._opening(),
            _changes(),
            np.array(cuts, np.float32),
            max(round(LEAST_CUT * window.length * CELLS), 1),
        )
        self._cuts += (np.flatnonzero(jumped[:keep]) + len(self) - begun).tolist()
        self._places += places[begun:keep].tolist()

    def boxes(self, times: np.ndarray) -> np.ndarray:
        """The crop at each of these times, which count from the shot's start."""
        steps, places = times / STEP, np.empty(len(times))
        bounds = [0, *self._cuts, len(self)]
        firsts = [0, *np.searchsorted(steps, np.array(self._cuts) - 0.5), len(steps)]
        for (start, end), (first, last) in zip(
            itertools.pairwise(bounds), itertools.pairwise(firsts), strict=True
        ):
            places[first:last] = _eased(self._places[start:end], steps[first:last] - start)
        return self.window.boxes(places)

    def _opening(self) -> np.ndarray:
        """A shot may open anywhere, even on the move. A later stretch goes on from the last."""
        costs = np.full((2 * _REST + 1, self.window.places), _BARRED, np.float32)
        if not self._places:
            speeds = np.abs(np.arange(-_REST, _REST + 1))[:, None]
            costs[:] = _SETTING_OFF * (speeds > 0) + _SPEEDING * _UNIT * speeds
        else:
            just_cut = self._cuts[-1:] == [len(self) - 1]
            speed = 0 if just_cut else self._places[-1] - self._places[-2]
            costs[_REST + speed, self._places[-1]] = 0
        return costs


@cache
def _changes() -> np.ndarray:
    after = _UNIT * np.arange(-_REST, _REST + 1)
    before = after[:, None]
    change = np.abs(after - before)
    costs = _SPEEDING * change + _STRAIN * STEP * (change / STEP) ** 2
    costs += (after != 0) * (_MOVING * STEP + _SETTING_OFF * (before * after <= 0))
    return np.where(change / STEP > HARDEST + 1e-6, _BARRED, costs).astype(np.float32)


def _eased(places: list[int], steps: np.ndarray) -> np.ndarray:
    """A take's places between the steps, with its corners rounded. A hold stays exactly still."""
    reach = round(_EASING / STEP * _FINE / 2)
    margin = reach // _FINE + 2
    padded = np.pad(np.array(places, float), margin, "reflect", reflect_type="odd")
    fine = np.arange((len(padded) - 1) * _FINE + 1) / _FINE
    weights = np.hanning(2 * reach + 1)
    line = np.interp(fine, np.arange(len(padded)), padded)
    return np.interp(steps + margin, fine, np.convolve(line, weights / weights.sum(), "same"))
