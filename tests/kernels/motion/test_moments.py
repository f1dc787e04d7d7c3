import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.motion.moments import local_moments


@given(st.integers(0, 2**32 - 1), st.integers(8, 21), st.integers(8, 21))
def test_each_window_has_its_own_variances_and_correlation(seed, height, width):
    one, noise = np.random.default_rng(seed).integers(0, 256, (2, height, width, 3), np.uint8)
    other = one // 2 + noise // 2
    moments = local_moments(one, other)
    assert moments[0].shape == (height // 4 - 1, width // 4 - 1)
    for y, x in np.ndindex(moments[0].shape):
        a, b = (p[4 * y : 4 * y + 8, 4 * x : 4 * x + 8].reshape(-1, 3) for p in (one, other))
        a, b = (a - a.mean(axis=0)).ravel(), (b - b.mean(axis=0)).ravel()
        expected = a.var(), b.var(), np.corrcoef(a, b)[0, 1]
        np.testing.assert_allclose([moment[y, x] for moment in moments], expected, rtol=1e-3)
