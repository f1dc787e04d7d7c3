import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.contrast import fill_opponent_planes

seeds = st.integers(0, 999).map(np.random.default_rng)


@given(seeds)
def test_opponent_planes_follow_their_formulas(random):
    image = random.integers(0, 256, (8, 12, 3), np.uint8)
    luma, cells = np.empty((8, 12), np.float32), np.empty((3, 2, 3), np.float32)
    fill_opponent_planes(image, luma, cells)
    b, g, r = image.transpose(2, 0, 1) / 255
    planes = np.array([0.114 * b + 0.587 * g + 0.299 * r, r - g, b - (r + g) / 2])
    np.testing.assert_allclose(luma, planes[0], atol=1e-5)
    np.testing.assert_allclose(cells, planes.reshape(3, 2, 4, 3, 4).mean((2, 4)), atol=1e-5)
