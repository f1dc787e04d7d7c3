import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from sklearn.metrics import roc_auc_score

from foveate.scoring import baselines, metrics

SHAPE = 12, 16


def truth_of(points, others, sigma=1.5):
    elsewhere = metrics.counts(metrics.cells_of(others, SHAPE), SHAPE)
    return metrics.Truth.of(points, sigma, elsewhere, baselines.fitted_center_bias(elsewhere))


def at(values, points):
    return values[(points[:, 1] * 12).astype(int), (points[:, 0] * 16).astype(int)]


def blurred(points, sigma):
    counts = np.histogram2d(points[:, 1], points[:, 0], SHAPE, [(0, 1)] * 2)[0]
    return gaussian_filter(counts, sigma, mode="constant")


def auc(positives, negatives):
    return roc_auc_score([1] * len(positives) + [0] * len(negatives), [*positives, *negatives])


@settings(deadline=None)
@given(st.integers(0, 1000), st.sampled_from([2, 5, 1000]), st.sampled_from([-1, 0, 1]))
def test_agreement_is_its_definitions(seed, levels, lowest):
    rng = np.random.default_rng(seed)
    saliency = rng.integers(0, levels, SHAPE).astype(float)
    saliency += lowest - saliency.min()
    here, there = rng.random((9, 2)), rng.random((30, 2))
    truth, gaze = truth_of(here, there), blurred(here, 1.5)
    ours, gaze = saliency - min(lowest, 0), gaze / gaze.sum()
    ours /= ours.sum()
    chances = ours if lowest > 0 else 0.99 * ours + 0.01 / ours.size
    expected = (
        (at(saliency, here).mean() - saliency.mean()) / saliency.std(),
        auc(at(saliency, here), saliency.ravel()),
        auc(at(saliency, here), at(saliency, there)),
        np.corrcoef(saliency.ravel(), gaze.ravel())[0, 1],
        np.log2(at(chances, here) / at(truth.prior, here)).mean(),
        (gaze * np.log(2.2204e-16 + gaze / (ours + 2.2204e-16))).sum(),
        np.minimum(ours, gaze).sum(),
    )
    assert metrics.agreement(np.float32(saliency), truth) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("level", [0, 0.1, -3])
def test_a_flat_map_is_chance_and_one_stimulus_cannot_be_shuffled(level):
    point = np.array([[0.2, 0.3]])
    truth = truth_of(point, np.zeros((0, 2)))
    scores = metrics.agreement(np.full(SHAPE, level, np.float32), truth)
    gain = -np.log2(truth.prior.size * at(truth.prior, point).item())
    assert scores[:5] == pytest.approx((0, 0.5, np.nan, 0, gain), nan_ok=True, abs=1e-6)


def test_the_ceiling_predicts_each_viewer_from_the_others_alone():
    rng = np.random.default_rng(0)
    points, viewers = rng.beta(4, 4, (40, 2)), np.array(list("pqrs") * 10, object)
    truth, scores = truth_of(points, rng.random((30, 2))), []
    for viewer in "pqrs":
        own = points[viewers == viewer]
        others = blurred(points[viewers != viewer], 0.7 * 1.5) + 15 * truth.prior
        scores.append(
            metrics.agreement(
                np.float32(others),
                truth_of(own, np.zeros((0, 2)))._replace(
                    elsewhere=truth.elsewhere, prior=truth.prior
                ),
            )
        )
    ceiling = baselines.ceiling(truth, viewers)
    for name in "nss", "auc", "shuffled_auc", "ig":
        expected = np.mean([getattr(score, name) for score in scores])
        assert getattr(ceiling, name) == pytest.approx(expected, abs=1e-3)
    odd = np.isin(viewers, ["q", "s"])
    halves = [
        np.corrcoef(
            (blurred(points[a], 1.05) + 15 * truth.prior).ravel(), blurred(points[~a], 1.5).ravel()
        )[0, 1]
        for a in (odd, ~odd)
    ]
    assert ceiling.cc == pytest.approx(np.mean(halves), abs=1e-4)
    assert np.isnan(baselines.ceiling(truth, np.full(40, "p"))).all()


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
    ratios = metrics.scanpath_ratios(values, np.full_like(values, 0.1), durations, [0])[0]
    plain, by_duration, by_sigma = ratios.T
    assert plain == pytest.approx([37 / 7, 2])
    assert by_duration == pytest.approx([5.6, 4.4])
    assert by_sigma / plain == pytest.approx([0.814, 0.654], abs=1e-3)


@pytest.mark.filterwarnings("error")
def test_an_empty_map_has_no_ratio():
    assert np.isnan(
        metrics.scanpath_ratios(np.zeros((1, 1)), np.zeros((1, 1)), np.ones(1), [0])
    ).all()
