import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from support.literal_memory import autocorrelation

from foveate.kernels.subspace.autocorrelation import STEP, lags, local_autocorrelation


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 4), st.integers(1, 20))
@example(192, 256, 6, 12)
@example(9, 20, 12, 64)
def test_it_is_equation_1_at_the_grid_points(height, width, lag, window):
    plane = np.random.default_rng(0).normal(size=(height, width)).astype(np.float32)
    fast = local_autocorrelation(plane, lag=lag, window=window)
    y, x = (
        (side - STEP * (cells - 1)) // 2 + STEP * np.arange(cells)
        for side, cells in zip(plane.shape, fast.shape[1:], strict=True)
    )
    for (a, b), values in zip(lags(lag).tolist(), fast, strict=True):
        literal, margin = autocorrelation(plane, a, b, window)
        expected = literal[np.ix_(margin + y - b // 2, margin + x - a // 2)]
        np.testing.assert_allclose(values, expected, atol=1e-5)


def test_the_lags_and_their_opposites_are_all_lags():
    half = {(a, b) for a, b in lags(3).tolist()}
    assert len(half) == 25
    assert len(half | {(-a, -b) for a, b in half}) == 49
