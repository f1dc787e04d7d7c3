import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.pixels.paint import stamp, stroke, tint

PALETTE = np.stack([np.arange(256)] * 3 + [np.arange(256)], axis=1).astype(np.uint8)
PALETTE[:, 0] = 255
PALETTE[:, 1] = 255 - PALETTE[:, 1]


@pytest.mark.parametrize("size_wh", [(640, 480), (1001, 563), (9, 7), (2000, 16), (16, 2000)])
def test_tint_equals_a_literal_alpha_blend(size_wh):
    image = np.random.default_rng(0).integers(0, 256, (*size_wh[::-1], 3), np.uint8)
    y, x = np.mgrid[:30, :40]
    levels = (255 * np.exp(-((x - 28) ** 2 + (y - 9) ** 2) / 40)).astype(np.uint8)
    layer = PALETTE[cv2.resize(levels, size_wh, interpolation=cv2.INTER_CUBIC)].astype(float)
    alpha = layer[..., 3:] / 255
    expected = image * (1 - alpha) + layer[..., :3] * alpha

    painted = image.copy()
    tint(painted, levels, PALETTE, painted.shape[1])

    assert np.abs(painted - expected).max() < 6
    cold = slice(None), slice(size_wh[0] // 5)
    assert np.array_equal(painted[cold], image[cold])


@pytest.mark.parametrize("level", [1, 100, 255])
def test_white_on_white_never_wraps_around(level):
    palette = np.full((256, 4), 255, np.uint8)
    palette[:, 3] = np.arange(256)
    levels = np.array([[level], [255 - level]] * 10, np.uint8)
    image = np.full((500, 40, 3), 255, np.uint8)
    tint(image, levels, palette, image.shape[1])
    assert image.min() >= 252


places = st.tuples(st.floats(-30, 90), st.floats(-30, 70))


@given(places, places, st.floats(0, 15))
def test_a_stroke_covers_what_is_within_its_radius_and_stays_in_the_picture(start, end, radius):
    padded = np.zeros((44, 60, 3), np.uint8)
    stroke(padded[2:-2], start, end, radius, (255, 255, 255))

    y, x = np.mgrid[:40, :60]
    line = np.linspace(complex(*start), complex(*end), 2000)
    distance = np.abs((x + 1j * y)[..., None] - line).min(axis=2)
    assert np.abs(padded[2:-2, :, 0] / 255 - np.clip(radius + 0.5 - distance, 0, 1)).max() < 0.06
    assert not padded[:2].any() and not padded[-2:].any()


@given(st.integers(-10, 30), st.integers(-10, 30))
def test_a_stamp_is_cut_at_the_edges(x, y):
    image = np.zeros((20, 20, 3), np.uint8)
    stamp(image, np.full((5, 7), 255, np.uint8), (x, y), (0, 200, 0), 0.5)
    rows, columns = np.mgrid[:20, :20]
    assert np.array_equal(image[..., 1], 100 * ((abs(rows - y) <= 2) & (abs(columns - x) <= 3)))
