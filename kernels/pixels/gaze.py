"""From a map of logits to the chance that a person looks at each cell."""

import cv2
import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled

_ANYWHERE = 0.3  # how much a change counts where no attention lies
_STIRRING = 0.25  # on the motion map: a thing has begun to move, or has come into view
_NEWS = 2.5  # a difference of logits past which a look has found something else, and not noise
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@compiled
def add_doubt(
    total: np.ndarray, lost: np.ndarray, motion: np.ndarray, seen: np.ndarray, gaze: np.ndarray
) -> float:
    """Add a frame's lost change to `total`, and any `motion` well beyond what was `seen`.

    Returns the most, weighed by the gaze that it gets.
    """
    sums, new, weights, most = total.reshape(-1), lost.reshape(-1), gaze.reshape(-1), f32(0)
    now, then = motion.reshape(-1), seen.reshape(-1)
    for i in range(len(sums)):
        sums[i] += new[i] + f32(now[i] > f32(1.7) * then[i] + f32(_STIRRING))
        most = max(most, sums[i] * max(weights[i], f32(_ANYWHERE)))
    return float(most)


def lingered(
    logits: np.ndarray, before: np.ndarray, lost: np.ndarray, kept: float, doubt: float
) -> np.ndarray:
    """With the share `kept` of the earlier logits, less within a cell of where change was lost."""
    share, step = np.maximum(kept - kept / doubt * cv2.dilate(lost, _CROSS), 0), before - logits
    return logits + share * step / (1 + np.square(step / _NEWS))


@compiled
def biased(
    chances: np.ndarray, center: np.ndarray, bell: np.ndarray, idle: float
) -> tuple[np.ndarray, np.ndarray]:
    """A map under the center bias, and the part of that which is idle gaze. The peak is 1.

    Idle gaze follows the map's root under `bell`, and is `idle` times as much as the rest.
    """
    whole, resting = np.empty_like(chances), np.empty_like(chances)
    plain, pull, rest = chances.reshape(-1), center.reshape(-1), bell.reshape(-1)
    total, part = whole.reshape(-1), resting.reshape(-1)
    mass = resting_mass = peak = f32(0)
    for i in range(len(total)):
        total[i] = plain[i] * pull[i]
        part[i] = np.sqrt(total[i]) * rest[i]
        mass, resting_mass = mass + total[i], resting_mass + part[i]
    scale = f32(idle) * mass / resting_mass
    for i in range(len(total)):
        part[i] *= scale
        total[i] += part[i]
    for i in range(len(total)):
        peak = max(peak, total[i])
    for i in range(len(total)):
        total[i], part[i] = f32(np.float64(total[i]) / peak), part[i] / peak
    return whole, resting
