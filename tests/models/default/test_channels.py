import cv2
import numpy as np
import pytest

from foveate.kernels.pixels.features import FEATURES
from foveate.models.default.channels import STILL_FEATURES, channels
from foveate.models.default.planes import planes


def feature(image, name):
    return channels(planes(image)).features[STILL_FEATURES][FEATURES.index(name)]


@pytest.mark.parametrize("degrees", [0, 45, 90, 135])
@pytest.mark.parametrize(("scale", "wavelength"), [("fine", 4), ("broad", 8)])
def test_a_grating_excites_the_feature_that_is_named_for_it(degrees, scale, wavelength):
    y, x = np.mgrid[:112, :144]
    along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    image = np.dstack([128 + 80 * np.sin(2 * np.pi * along / wavelength)] * 3).astype(np.uint8)
    energies = {name: feature(image, name).mean() for name in FEATURES if "energy_" in name}
    assert max(energies, key=energies.get) == f"energy_{scale}_{degrees}"


@pytest.mark.parametrize(
    ("color", "name"),
    [
        ((90, 60, 160), "R+G-"),
        ((90, 120, 40), "R-G+"),
        ((200, 90, 90), "B+Y-"),
        ((0, 90, 90), "B-Y+"),
    ],
)
def test_a_colored_spot_shows_in_its_opponent_map(color, name):
    image = cv2.circle(np.full((112, 144, 3), 90, np.uint8), (42, 62), 6, color, -1)
    maps = channels(planes(image)).maps
    assert max(("R+G-", "R-G+", "B+Y-", "B-Y+"), key=lambda key: maps[key][15, 10]) == name
    assert feature(image, "rare_color")[15, 10] > 10 * feature(image, "rare_color")[3, 30]
