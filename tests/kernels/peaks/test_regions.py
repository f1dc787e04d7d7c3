import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.peaks.regions import regions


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


def test_a_rippled_plateau_is_one_region():
    values = np.zeros((20, 20), np.float32)
    values[4:16, 6:12] = np.random.default_rng(0).uniform(0.9, 1, (12, 6))
    ((x, y, *_),) = regions(values, 0.01, 5)
    np.testing.assert_allclose((x * 20, y * 20), (9, 10), atol=0.2)
