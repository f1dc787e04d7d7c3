import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels import yuv

sides = st.integers(1, 40)


@given(small=st.tuples(sides, sides), extra=st.tuples(st.integers(0, 300), st.integers(0, 300)))
def test_shrinking_is_an_area_average_that_ignores_the_padding(small, extra):
    width, height = small[0] + extra[0], small[1] + extra[1]
    luma = np.random.default_rng(0).integers(0, 256, (height, width + 5), np.uint8)
    gray = np.full_like(luma, 128)
    got = yuv.small_bgr([luma, gray, gray], [width] * 3, small, luma=yuv.BT601, full_range=True)
    wanted = cv2.resize(luma[:, :width], small, interpolation=cv2.INTER_AREA)
    assert np.abs(got.astype(int) - wanted[..., None]).max() <= 4


def test_the_primaries_get_the_codes_of_bt709():
    codes = {
        (0, 0, 0): (16, 128, 128),
        (255, 255, 255): (235, 128, 128),
        (0, 0, 255): (63, 102, 240),
        (0, 255, 0): (173, 42, 26),
        (255, 0, 0): (32, 240, 118),
    }
    for color, (y, u, v) in codes.items():
        planes = yuv.to_i420(np.full((2, 2, 3), color, np.uint8))
        assert planes.ravel().tolist() == [y, y, y, y, u, v]


@given(color=st.tuples(*[st.integers(0, 255)] * 3))
def test_a_color_survives_the_round_trip(color):
    y, u, v = np.split(yuv.to_i420(np.full((4, 4, 3), color, np.uint8)).ravel(), [16, 20])
    planes = [y.reshape(4, 4), u.reshape(2, 2), v.reshape(2, 2)]
    back = yuv.small_bgr(planes, [4, 2, 2], (1, 1), luma=yuv.BT709, full_range=False)
    assert np.abs(back[0, 0].astype(int) - color).max() <= 2
