import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.contrast import opponent_planes

seeds = st.integers(0, 999).map(np.random.default_rng)


@given(seeds)
def test_opponent_planes_follow_their_formulas(random):
    image = random.integers(0, 256, (8, 12, 3), np.uint8)
    luma, half, cells, _ = opponent_planes(image)
    b, g, r = image.transpose(2, 0, 1) / 255
    planes = np.array([0.114 * b + 0.587 * g + 0.299 * r, r - g, b - (r + g) / 2])
    np.testing.assert_allclose(luma, planes[0], atol=1e-5)
    np.testing.assert_allclose(cells, planes.reshape(3, 2, 4, 3, 4).mean((2, 4)), atol=1e-5)
    taps = np.array([1, 7, 21, 35, 35, 21, 7, 1]) / 128
    smooth = cv2.sepFilter2D(luma, -1, taps, taps, anchor=(3, 3), borderType=cv2.BORDER_REFLECT)
    np.testing.assert_allclose(half, smooth[::2, ::2], atol=1e-5)
