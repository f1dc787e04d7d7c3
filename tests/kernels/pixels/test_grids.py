import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.grids import (
    blurred,
    log_center_bias,
    resampled,
    smooth_in_place,
    value_at,
)

seeds = st.integers(0, 999).map(np.random.default_rng)


@given(seeds)
def test_smooth_is_the_binomial_blur(random):
    maps = random.random((2, 5, 7), np.float32)
    expected = [cv2.GaussianBlur(m, (3, 3), 0, borderType=cv2.BORDER_REPLICATE) for m in maps]
    smooth_in_place(maps)
    np.testing.assert_allclose(maps, expected, atol=1e-6)


@given(seeds, st.integers(1, 40), st.integers(1, 40))
def test_blurred_is_the_gaussian_blur(random, rows, columns):
    maps = random.random((2, rows, columns), np.float32)
    padded = np.pad(maps, [(0, 0), (10, 10), (10, 10)], mode="symmetric")
    expected = [cv2.GaussianBlur(m, (21, 21), 4)[10:-10, 10:-10] for m in padded]
    np.testing.assert_allclose(blurred(maps, 21, 4), expected, atol=1e-5)


@given(seeds, st.integers(1, 20), st.integers(1, 20))
def test_a_coarser_grid_keeps_the_mean(random, rows, columns):
    values = random.random((21, 30), np.float32)
    assert resampled(values, (rows, columns)).mean() == pytest.approx(values.mean(), abs=1e-3)


@pytest.mark.parametrize(("x", "y", "value"), [(0.4, 0.6, 4), (1, 1, 5), (-0.5, 0, 0), (2, -1, 2)])
def test_a_place_reads_its_cell_or_the_nearest(x, y, value):
    assert value_at(np.arange(6).reshape(2, 3), x, y) == value


def test_the_center_bias_is_a_gaussian_in_fractions_of_each_side():
    np.testing.assert_allclose(log_center_bias((2, 3), 9, 32), [[-3, -2, -3]] * 2, atol=1e-5)
