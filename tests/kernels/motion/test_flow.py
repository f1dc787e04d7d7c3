import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.motion.flow import LOST, own_flow

steps = st.floats(-1.2, 1.2)
CHANGED = np.full((2, 28, 36), 0.1, np.float32)


def blob(x, y):
    rows, columns = np.indices((56, 72))
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 12).astype(np.float32)


@given(steps, steps)
def test_a_planted_step_is_recovered(dx, dy):
    across, down, _ = own_flow(
        blob(30.5 + dx / 2, 20.5 + dy / 2), blob(30.5 - dx / 2, 20.5 - dy / 2), CHANGED
    )
    assert (72 * across[10, 15], 56 * down[10, 15]) == pytest.approx((dx, dy), abs=0.15)


def test_what_appears_is_lost_and_what_moves_is_not():
    assert own_flow(blob(30.5, 20.5), 0 * blob(0, 0), CHANGED)[LOST, 10, 15] > 0.15
    assert own_flow(blob(30.5, 20.5), blob(30, 20.5), CHANGED)[LOST, 10, 15] == 0
