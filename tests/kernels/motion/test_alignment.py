import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import popout

from foveate.kernels.motion.alignment import align
from foveate.kernels.motion.warp import GAIN, WARP, gradients, homography

WORLD = popout.texture(1, contrast=40)[..., 0].astype(np.float32) / 255


def seen(shift=(0, 0)):
    moved = cv2.warpAffine(
        WORLD, np.c_[np.eye(2), shift], (640, 480), borderMode=cv2.BORDER_REFLECT
    )
    return cv2.GaussianBlur(cv2.resize(moved, (80, 60), interpolation=cv2.INTER_AREA), (0, 0), 0.8)


@given(st.integers(3, 12), st.integers(-12, 12))
def test_a_planted_pan_is_recovered(dx, dy):
    now = seen((dx, dy))
    warp = align(seen(), now, gradients(now), np.zeros(WARP), steps=8).warp
    x, y, depth = homography(warp, now.shape) @ (0.5, 0.5, 1)
    assert (320 - 640 * x / depth, 240 - 480 * y / depth) == pytest.approx((dx, dy), abs=1)


def test_a_change_of_exposure_moves_nothing_and_changes_no_input():
    then, guess = seen(), np.zeros(WARP)
    now = 1.1 * then
    found = align(then, now, gradients(now), guess, steps=8)
    assert not found.warp[:GAIN].any()
    np.testing.assert_allclose(found.predicted, now, atol=0.02)
    assert not guess.any()
    np.testing.assert_array_equal(then, seen())
