import numpy as np
import pytest

from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import STILL, SceneMotion
from foveate.models.selection.tracking import Tracker


def thing(x):
    return Region(x, 0.5, x - 0.02, 0.48, x + 0.02, 0.52, 1)


def test_a_thing_that_comes_to_rest_is_reported_where_it_is():
    tracker = Tracker()
    track = tracker.begin(thing(0.45), 0)
    for frame in range(1, 30):
        tracker.predict(STILL, frame / 30, 1 / 30, 0)
        tracker.associate([thing(0.47)], frame / 30, 1 / 30)
    assert track.region.x == pytest.approx(0.47, abs=2e-5)


def test_a_track_goes_with_the_scene_and_not_to_what_takes_its_place():
    tracker = Tracker()
    track = tracker.begin(thing(0.3), 0)
    tracker.predict(SceneMotion(np.array([[1, 0, 0.3], [0, 1, 0], [0, 0, 1]])), 0.03, 0.03, 0)
    assert tracker.associate([thing(0.3), thing(0.6)], 0.03, 0.03) == {1: track}
