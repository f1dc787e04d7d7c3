import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.models.geometry.drift import Drift
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import STILL, SceneMotion

motions = st.integers(0, 999).map(
    lambda seed: SceneMotion(np.eye(3) + np.random.default_rng(seed).uniform(-0.06, 0.06, (3, 3)))
)


@given(motions, motions)
def test_motions_chain_and_undo(first, second):
    assert first.then(second).point(0.3j) == pytest.approx(second.point(first.point(0.3j)))
    assert first.inverse().point(first.point(0.3j)) == pytest.approx(0.3j)
    assert STILL.then(first) is first.then(STILL) is first


@given(motions)
def test_a_peak_on_a_map_goes_where_its_point_does(motion):
    y, x = (np.mgrid[:30, :40] + 0.5) / [[[30]], [[40]]]
    moved = Drift(motion).map(np.exp(-400 * ((x - 0.4) ** 2 + (y - 0.6) ** 2)).astype(np.float32))
    assert ((x + 1j * y) * moved).sum() / moved.sum() == pytest.approx(
        motion.point(0.4 + 0.6j), abs=0.002
    )


def test_a_box_grows_with_a_zoom():
    zoomed = SceneMotion(np.diag([2.0, 2, 1])).region(
        Region(0.2, 0.3, 0.1, 0.2, 0.3, 0.5, 1, "red")
    )
    assert zoomed == pytest.approx((0.4, 0.6, 0.2, 0.4, 0.6, 1, 1, "red"))
