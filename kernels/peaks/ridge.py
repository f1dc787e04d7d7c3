"""The best way through a map of worth over time and place, for something that has inertia."""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

_BARRED = f32(-1e30)
_JUMPED = -1


@compiled
def best_path(
    worth: np.ndarray, opening: np.ndarray, changes: np.ndarray, jumps: np.ndarray, least_jump: int
) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi's algorithm over place and speed: each step's place, and whether it jumped there.

    With n speeds, speed i moves by i − n // 2 places a step. All arrays are float32, and a cost
    of 1e30 bars what it is for.

    Args:
        worth: (step, place): what it earns to be there.
        opening: (speed, place): the cost of beginning so.
        changes: (speed before, speed after): the cost of a step.
        jumps: (step, place): the cost of jumping there, from rest to rest.
        least_jump: The fewest places that a jump covers.
    """
    steps, places = worth.shape
    speeds = len(changes)
    rest = speeds // 2
    came = np.zeros((steps, speeds, places), np.int8)  # the speed before
    origins = np.zeros((steps, places), np.int32)  # of the jumps
    earned = worth[0] - opening
    for step in range(1, steps):
        best = np.full((speeds, places), _BARRED, f32)
        for speed in range(speeds):
            shift = speed - rest
            first, last = max(shift, 0), min(places + shift, places)
            for before in range(speeds if first < last else 0):
                if changes[before, speed] < -_BARRED:
                    _raise_into(
                        best[speed, first:last],
                        came[step, speed, first:last],
                        earned[before, first - shift : last - shift],
                        changes[before, speed],
                        before,
                    )
        for place in range(places):
            for origin in range(places):
                offer = earned[rest, origin] - jumps[step, place]
                if abs(origin - place) >= least_jump and offer > best[rest, place]:
                    best[rest, place], origins[step, place] = offer, origin
                    came[step, rest, place] = _JUMPED
        earned = best + (worth[step] - best.max())  # near zero, where float32 is fine enough

    path, jumped = np.empty(steps, np.int64), np.zeros(steps, np.bool_)
    speed, place = divmod(int(earned.argmax()), places)
    for step in range(steps - 1, -1, -1):
        path[step], before = place, came[step, speed, place]
        if before == _JUMPED:
            jumped[step], place = True, origins[step, place]
        else:
            place, speed = place - (speed - rest), int(before)
    return path, jumped


@compiled
def _raise_into(
    best: np.ndarray, came: np.ndarray, earned: np.ndarray, cost: np.float32, speed: int
) -> None:
    for i in range(len(best)):
        offer = earned[i] - cost
        came[i] = np.int8(speed) if offer > best[i] else came[i]
        best[i] = max(offer, best[i])
