import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.pictures import resize

sides = st.integers(1, 200)


@given(sides, sides, st.floats(1, 9), st.floats(1, 9))
def test_shrinking_is_the_area_average(width, height, across, down):
    shape = round(height * down), round(width * across), 3
    image = np.random.default_rng(width).integers(0, 256, shape, np.uint8)
    expected = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    assert np.abs(resize(image, (width, height)).astype(int) - expected).max() <= 2
    assert image.flags.writeable


@given(sides, sides, sides, sides, st.tuples(*[st.sampled_from([0, 1, 128, 255])] * 3))
def test_a_flat_picture_keeps_its_color_at_any_size(width, height, new_width, new_height, color):
    result = resize(np.full((height, width, 3), color, np.uint8), (new_width, new_height))
    assert result.shape == (new_height, new_width, 3)
    assert (result == color).all()
