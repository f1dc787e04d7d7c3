"""Driving at a meter a second through a still world."""

import numpy as np
import pytest
from support import worlds

import foveate

each_drive = pytest.mark.parametrize(
    ("indoors", "pan", "speed"),
    [(True, 0, 1), (False, 0, 1), (True, 0.3, 1), (True, 0, -1)],
    ids=["corridor", "outdoors", "looking aside", "backward"],
)


def drive(indoors, pan, speed, walker=lambda _: None):
    street, attention = (
        worlds.Street(worlds.pictures(3), 3, indoors=indoors),
        foveate.Attention(explore=1),
    )
    for time in np.arange(24) / 15:
        image, place = street.photograph(1 + speed * time, pan, walker=walker(time))
        yield attention.update(image, time), place


@each_drive
def test_the_flow_of_a_still_world_is_not_motion(indoors, pan, speed):
    results = [result for result, _ in drive(indoors, pan, speed)]
    assert np.mean([r.foci[0].cause in ("motion", "flicker") for r in results]) <= 0.05
    assert np.median([result.maps["motion"].max() for result in results]) < 0.15
    assert not any(result.cut for result in results)


@each_drive
def test_a_thing_that_crosses_the_path_is_attended(indoors, pan, speed):
    seen = list(drive(indoors, pan, speed, lambda time: (time - 1, 5)))
    causes = [
        r.foci[0].cause
        for r, (x, y) in seen
        if abs(r.foci[0].x - x) < 22 and abs(r.foci[0].y - y) < 55
    ]
    assert "motion" in causes
    # It comes from behind a board, and its motion trails it by up to three frames.
    for (_, (was, _)), (result, (x, _)) in zip(seen[5:17], seen[8:20], strict=True):
        motion = result.maps["motion"]
        peak = (motion.max(axis=0).argmax() + 0.5) / motion.shape[1] * 320
        assert motion.max() > 0.25 and was - 20 < peak < x + 20
