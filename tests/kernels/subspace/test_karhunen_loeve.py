import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.literal_memory import karhunen_loeve

from foveate.kernels.subspace.karhunen_loeve import Basis, Moments


def cloud(size, count, seed=0):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(size, size)) * 0.8 ** np.arange(size)
    return (mixing @ rng.normal(size=(size, count)) + 1).astype(np.float32)


@given(st.integers(2, 90), st.integers(3, 300), st.sampled_from([0.9, 0.98, 0.995]))
def test_the_basis_is_lapacks(size, count, contribution):
    vectors = cloud(size, count)
    basis = Basis.principal(Moments.of(vectors), contribution)
    mean, axes = karhunen_loeve(vectors.T.astype(float), contribution)
    np.testing.assert_allclose(basis.axes.T @ basis.axes, axes @ axes.T, atol=5e-3)

    centered = vectors.T - mean
    errors = np.square(centered - centered @ axes @ axes.T).sum(axis=1)
    np.testing.assert_allclose(
        basis.expand(vectors)[1], errors, atol=1e-3 * np.square(centered).max() * size
    )


def test_blended_moments_are_those_of_the_union():
    first, second = cloud(5, 300), cloud(5, 100, seed=1) + 3
    blend = Moments.of(first).blend(Moments.of(second), 0.25)
    union = np.hstack([first, second])
    np.testing.assert_allclose(blend.mean[:, 0], union.mean(axis=1), atol=1e-5)
    np.testing.assert_allclose(blend.covariance, np.cov(union, bias=True), atol=1e-4)


def test_equal_vectors_span_nothing():
    basis = Basis.principal(Moments.of(np.ones((4, 8), np.float32)), 0.98)
    coefficients, errors = basis.expand(np.full((4, 2), 3, np.float32))
    assert coefficients.shape == (0, 2)
    assert errors.tolist() == [16, 16]
