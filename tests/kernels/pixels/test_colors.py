import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from support.color_scenes import scene

from foveate.kernels.pixels.colors import LEVELS, features, look_up, relight, table_colors

pictures = array_shapes(min_dims=2, max_dims=2, max_side=12).flatmap(
    lambda shape: arrays(np.uint8, (*shape, 3))
)


@given(pictures)
def test_a_table_entry_stands_for_a_nearby_color(image):
    tables = np.rint(table_colors()).astype(np.uint8).T.copy()
    assert tables.shape == (3, LEVELS**3)
    back = np.dstack([look_up(image, table) for table in tables])
    assert np.abs(back.astype(int) - image).max() <= 3


def test_shading_changes_lightness_and_not_hue():
    lit, shaded = features(np.array([[30, 110, 240], [15, 55, 120]]))
    assert shaded[0] < lit[0] - 0.5
    assert shaded[2] / shaded[1] == pytest.approx(lit[2] / lit[1])


@pytest.mark.parametrize("light", ["dim", "warm", "cool", "night"])
def test_relighting_undoes_the_light(light):
    names = ["white", "red", "blue", "yellow", "brown"]
    (day, _), (changed, _) = scene(names, 0), scene(names, 0, light)
    before, after = (
        np.abs(relight(day).astype(int) - image).mean() for image in (changed, relight(changed))
    )
    assert after < 0.6 * before


def test_a_vivid_wall_is_not_taken_for_a_cast():
    image = np.full((60, 80, 3), (50, 170, 60), np.uint8)
    assert np.abs(relight(image).astype(int) - image).max() <= 1


def test_a_small_bright_thing_in_the_dark_keeps_its_hue():
    image = np.full((120, 160, 3), 15, np.uint8)
    image[51:54, 51:54] = (20, 120, 240)
    assert relight(image)[52, 52] == pytest.approx([21, 127, 255], abs=2)
