import numpy as np
import pytest

from foveate.kernels.motion import change
from foveate.kernels.motion.warp import WARP, gradients


def bump(x, height):
    rows, columns = np.mgrid[:32, :32]
    return (0.3 + height * np.exp(-((columns - x) ** 2 + (rows - 16) ** 2) / 12)).astype(np.float32)


def parts(then, now):
    gray = np.zeros((2, 16, 16), np.float32)
    return change.motion_and_flicker(now, then, gradients(now), gray, gray, np.zeros(WARP))


def test_a_shift_is_motion_and_a_change_in_place_is_flicker():
    motion, flicker = parts(bump(15, 0.5), bump(16, 0.5)).sum(axis=(1, 2))
    assert motion > 5 * flicker
    lamp = np.pad(np.ones((12, 12), np.float32), 10)
    motion, flicker = parts(0.3 + 0.1 * lamp, 0.3 + 0.5 * lamp).sum(axis=(1, 2))
    assert flicker > motion
    assert not parts(bump(16, 0.5), bump(16, 0.5)).any()


def test_change_builds_up_alike_at_any_frame_rate():
    new = parts(bump(15, 0.5), bump(16, 0.5))
    once, thrice = np.zeros((2, 3, 16, 16), np.float32)
    change.accumulate_into(once, new, 0.09, -1)
    for _ in range(3):
        change.accumulate_into(thrice, new, 0.03, -1)
    assert once.max() > 0.01
    assert thrice == pytest.approx(once, abs=1e-6)
