import numpy as np
import pytest

import foveate
from foveate.models import options
from foveate.models.cue import Percept
from foveate.models.geometry.region import Region
from foveate.models.selection.fusion import cause, fuse

SETTINGS = options.checked(foveate.Attention().settings)


def spot(x, height=1.0, cells=20):
    rows, columns = (np.mgrid[:cells, :cells] + 0.5) / cells
    return (height * np.exp(-150 * ((columns - x) ** 2 + (rows - 0.525) ** 2))).astype(np.float32)


def test_the_weakest_match_outranks_the_strongest_distractor():
    match = Region(0.775, 0.525, 0.7, 0.4, 0.9, 0.6, 0.5, "red")
    maps = {"bottom_up": spot(0.225), "color": spot(0.225), "top_down": spot(0.775, cells=60)}
    percept = Percept(maps, matches=(match,))
    _, regions = fuse(percept, SETTINGS, None)
    assert [region.score for region in regions] == pytest.approx([0.4, 0.2])
    assert [cause(region, percept, SETTINGS) for region in regions] == ["top_down", "color"]
    np.testing.assert_array_equal(maps["bottom_up"], spot(0.225))


def test_a_pull_competes_under_its_own_name():
    maps = {"bottom_up": spot(0.225), "motion": spot(0.225)}
    percept = Percept(maps, pulls={"smell": spot(0.775, 2)})
    saliency, regions = fuse(percept, SETTINGS, None)
    assert saliency.max() == 1
    assert [region.score for region in regions] == pytest.approx([1, 0.5])
    assert [cause(region, percept, SETTINGS) for region in regions] == ["smell", "motion"]
