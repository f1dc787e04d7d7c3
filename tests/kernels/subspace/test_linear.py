import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.subspace.linear import whiten_in_place

seeds = st.integers(0, 999).map(np.random.default_rng)


@given(seeds)
def test_whitened_length_is_the_mahalanobis_distance(random):
    values = (random.normal(size=(4, 4)) @ random.normal(size=(4, 200))).astype(np.float32)
    centered, covariance = values - values.mean(axis=1, keepdims=True), np.cov(values, bias=True)
    covariance += (0.1**2 + 0.002 * np.trace(covariance) / 4) * np.eye(4)
    whiten_in_place(values, 0.1)
    expected = (centered * np.linalg.solve(covariance, centered)).sum(axis=0)
    np.testing.assert_allclose((values**2).sum(axis=0), expected, rtol=1e-3)
