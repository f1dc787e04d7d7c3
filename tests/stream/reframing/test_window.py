"""Aspects, and the picture inside black bars."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.footage import ground

from foveate import Frame
from foveate.reframing.aspect import ratio
from foveate.reframing.window import Picture

SCENE = ground(size_wh=(1280, 720))


@pytest.mark.parametrize("aspect", ["9:16", "9x16", "9/16", " 4.5 : 8", "0.5625", 0.5625, (9, 16)])
def test_the_ways_to_write_an_aspect(aspect):
    assert ratio(aspect) == 9 / 16


@pytest.mark.parametrize("aspect", ["", "tall", "9:0", "-9:-16", "1:2:3", "nan", "1:999", None, ()])
def test_what_is_no_aspect_is_refused(aspect):
    with pytest.raises(ValueError, match="is not an aspect"):
        ratio(aspect)


def inside(*pictures):
    picture = Picture()
    for image in pictures:
        picture.see(Frame(image, 0))
    return picture.box()


def boxed(x, y):
    image = np.zeros_like(SCENE)
    image[y : 720 - y, x : 1280 - x] = SCENE[y : 720 - y, x : 1280 - x]
    return image


@given(st.just(0) | st.integers(20, 200), st.just(0) | st.integers(20, 130))
def test_bars_are_found_to_the_pixel(x, y):
    assert inside(boxed(x, y)) == (x, y, 1280 - 2 * x, 720 - 2 * y)


def test_a_fade_from_black_keeps_its_bars_and_a_passing_dark_band_is_none():
    assert inside(0 * SCENE, boxed(0, 90) // 8, boxed(0, 90), 0 * SCENE) == (0, 90, 1280, 540)
    assert inside(SCENE, boxed(0, 90)) == (0, 0, 1280, 720)
