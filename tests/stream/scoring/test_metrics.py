import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from foveate.scoring import metrics


@given(st.integers(0, 1000), st.sampled_from([2, 5, 1000]))
def test_agreement_is_its_definitions(seed, levels):
    rng = np.random.default_rng(seed)
    saliency = rng.integers(0, levels, (12, 16)).astype(np.float32)
    here, there = rng.random((9, 2)), rng.random((30, 2))
    at_here, at_there = (
        saliency[(p[:, 1] * 12).astype(int), (p[:, 0] * 16).astype(int)] for p in (here, there)
    )
    fixated = metrics.counts(here, saliency.shape)
    blurred = metrics.density(fixated, 1.5)

    def auc(negatives):
        return roc_auc_score([1] * 9 + [0] * len(negatives), [*at_here, *negatives])

    expected = (
        (at_here.mean() - saliency.mean()) / saliency.std(),
        auc(saliency.ravel()),
        auc(at_there),
        np.corrcoef(saliency.ravel(), blurred.ravel())[0, 1],
    )
    elsewhere = metrics.counts(there, saliency.shape)
    assert metrics.agreement(saliency, fixated, blurred, elsewhere) == pytest.approx(
        expected, abs=1e-5
    )


def test_a_flat_map_is_chance_and_one_stimulus_cannot_be_shuffled():
    fixated = metrics.counts(np.array([[0.2, 0.3]]), (8, 8))
    flat = np.full((8, 8), 0.1, np.float32)
    scores = metrics.agreement(flat, fixated, metrics.density(fixated, 1), 0 * fixated)
    assert scores == pytest.approx((0, 0.5, np.nan, 0), nan_ok=True)


def test_f_is_the_maximum_in_the_window_of_a_rectified_map():
    saliency = np.random.default_rng(0).uniform(-0.5, 1, (60, 80)).astype(np.float32)
    pixels = np.array([[40, 30], [0, 0], [79, 12]])
    window = np.array([20.9 / 80, 20.9 / 60])  # touches 21 pixels each way, as in the thesis
    values, mean = metrics.fixated_values(saliency, (pixels + 0.5) / (80, 60), window)
    expected = [saliency[max(y - 10, 0) : y + 11, max(x - 10, 0) : x + 11].max() for x, y in pixels]
    assert values == pytest.approx(expected)
    assert mean == pytest.approx(saliency.clip(0).mean())


def test_the_ratios_of_chapter_6s_example():
    values = np.array([[0.2, 0.65, 0.7, 0.4, 0.45, 0.7, 0.6], [0, 0, 0.8, 0.6, 0, 0, 0]])
    durations = np.array([1, 1, 4, 2, 1, 1, np.nan])
    ratios = metrics.scanpath_ratios(values, np.full_like(values, 0.1), durations)
    plain, by_duration, by_sigma = ratios.T
    assert plain == pytest.approx([37 / 7, 2])
    assert by_duration == pytest.approx([5.6, 4.4])
    assert by_sigma / plain == pytest.approx([0.814, 0.654], abs=1e-3)


@pytest.mark.filterwarnings("error")
def test_an_empty_map_has_no_ratio():
    assert np.isnan(metrics.scanpath_ratios(np.zeros((1, 1)), np.zeros((1, 1)), np.ones(1))).all()
