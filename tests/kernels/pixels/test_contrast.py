import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.fft.filters import blurred
from foveate.kernels.peaks.regions import regions
from foveate.kernels.pixels.contrast import opponent_planes, smooth, whiten

seeds = st.integers(0, 999).map(np.random.default_rng)


@given(seeds)
def test_opponent_planes_follow_their_formulas(random):
    image = random.integers(0, 256, (8, 12, 3), np.uint8)
    luma, cells = np.empty((8, 12), np.float32), np.empty((3, 2, 3), np.float32)
    opponent_planes(image, luma, cells)
    b, g, r = image.transpose(2, 0, 1) / 255
    planes = np.array([0.114 * b + 0.587 * g + 0.299 * r, r - g, b - (r + g) / 2])
    np.testing.assert_allclose(luma, planes[0], atol=1e-5)
    np.testing.assert_allclose(cells, planes.reshape(3, 2, 4, 3, 4).mean((2, 4)), atol=1e-5)


@given(seeds)
def test_whitened_length_is_the_mahalanobis_distance(random):
    values = (random.normal(size=(4, 4)) @ random.normal(size=(4, 200))).astype(np.float32)
    centered, covariance = values - values.mean(axis=1, keepdims=True), np.cov(values, bias=True)
    covariance += (0.1**2 + 0.002 * np.trace(covariance) / 4) * np.eye(4)
    whiten(values, 0.1)
    expected = (centered * np.linalg.solve(covariance, centered)).sum(axis=0)
    np.testing.assert_allclose((values**2).sum(axis=0), expected, rtol=1e-3)


@given(seeds)
def test_smooth_is_the_binomial_blur(random):
    maps = random.random((2, 5, 7), np.float32)
    expected = [cv2.GaussianBlur(m, (3, 3), 0, borderType=cv2.BORDER_REPLICATE) for m in maps]
    smooth(maps)
    np.testing.assert_allclose(maps, expected, atol=1e-6)


@given(st.floats(8, 14), st.floats(8, 20))
def test_regions_recover_planted_peaks_and_their_shapes(x0, y0):
    y, x = np.mgrid[:30, :40] + 0.5
    tall = np.exp(-(((x - x0) / 1.5) ** 2 + ((y - y0) / 3) ** 2) / 2)
    faint = 0.3 * np.exp(-((x - 30.5) ** 2 + (y - 10.5) ** 2) / 4)
    first, second = regions((tall + faint).astype(np.float32), 0.01, 5)[:, :6] * ((40, 30) * 3)
    reach = np.sqrt(-2 * np.log(0.4)) * np.array([1.5, 3])
    np.testing.assert_allclose(first[:2], (x0, y0), atol=0.1)
    np.testing.assert_allclose(first[2:], np.tile((x0, y0), 2) + np.r_[-reach, reach], atol=0.3)
    np.testing.assert_allclose(second[:2], (30.5, 10.5), atol=0.01)


@given(seeds, st.integers(1, 40), st.integers(1, 40))
def test_blurred_is_the_gaussian_blur(random, rows, columns):
    maps = random.random((2, rows, columns), np.float32)
    padded = np.pad(maps, [(0, 0), (10, 10), (10, 10)], mode="symmetric")
    expected = [cv2.GaussianBlur(m, (21, 21), 4)[10:-10, 10:-10] for m in padded]
    np.testing.assert_allclose(blurred(maps, 21, 4), expected, atol=1e-5)


def test_a_rippled_plateau_is_one_region():
    values = np.zeros((20, 20), np.float32)
    values[4:16, 6:12] = np.random.default_rng(0).uniform(0.9, 1, (12, 6))
    ((x, y, *_),) = regions(values, 0.01, 5)
    np.testing.assert_allclose((x * 20, y * 20), (9, 10), atol=0.2)
