"""Attention over time."""

import numpy as np
import pytest
from support import popout

import foveate


def test_five_moving_things_under_a_pan_are_all_visited_before_any_again():
    assert np.mean([popout.visits_all_five(seed) for seed in range(20)]) >= 0.9


@pytest.mark.parametrize("model", ["default", "thesis"])
@pytest.mark.parametrize("rate", [15, 30, 60])
def test_the_dwell_is_in_seconds(model, rate):
    stays = popout.visits(popout.five_objects(1), 3, rate, dwell=0.4, model=model)
    assert np.median(np.diff([began for _, _, began in stays])) == pytest.approx(0.4, abs=0.02)


def test_the_focus_returns_to_a_thing_under_its_old_id():
    stays = popout.visits(popout.five_objects(2), 5)
    ids = [[id for which, id, _ in stays if which == thing] for thing in range(5)]
    assert all(len(each) >= 2 and len(set(each)) == 1 for each in ids)


def test_without_inhibition_the_focus_rides_on_the_winner():
    at = popout.array("hue", 3)
    image, place = at(0.6)

    def panned(time):
        step = round(60 * time) * (1 if place.real < 320 else -1)
        return np.roll(image, step, axis=1), np.array([place + step])

    assert [stay[0] for stay in popout.visits(panned, 2, inhibition=0)] == [0]


@pytest.mark.parametrize("color", [(255, 255, 255), (0, 0, 0), (40, 40, 255), (40, 160, 40)])
def test_an_onset_takes_the_focus_at_once_and_keeps_it(color):
    image, attention = popout.five_objects(4)(0)[0], foveate.Attention(dwell=2)
    for frame in range(15):
        attention.update(image, frame / 30)
    popout.paint(image, popout.COMPACT[1] * 24 + 320 + 60j, color)
    for frame in range(15, 30):
        focus = attention.update(image, frame / 30).foci[0]
        assert abs(complex(focus.x, focus.y) - (320 + 60j)) < 30


@pytest.mark.parametrize("break_", ["cut", "size", "forward", "backward", "reset"])
def test_a_break_starts_afresh(break_):
    at, attention = popout.five_objects(5), foveate.Attention()
    before = [attention.update(at(time)[0], time) for time in np.arange(30) / 30]
    image = popout.array("size", 0)(0)[0] if break_ == "cut" else at(1)[0]
    image = image[:400] if break_ == "size" else image
    if break_ == "reset":
        attention.reset()
    result = attention.update(image, {"forward": 9, "backward": 0.2}.get(break_, 1))
    fresh = foveate.Attention().update(image, 0)
    assert [focus.box for focus in result.foci] == [f.box for f in fresh.foci]
    assert len(result.trail) == 1
    assert not any(old.cut for old in before)
    assert result.cut == (break_ != "reset")
    assert not result.maps["motion"].any()
    assert not {f.id for f in result.foci} & {f.id for old in before for f in old.foci}


def test_the_trail_moves_on_with_its_things():
    at, attention = popout.five_objects(6), foveate.Attention()
    for time in np.arange(45) / 30:
        image, places = at(time)
        trail = attention.update(image, time).trail
    assert [visit.number for visit in trail] == [1, 2, 3, 4]
    assert [round(visit.age, 1) for visit in trail] == [1.1, 0.7, 0.3, 0]
    assert all(np.abs(places - complex(visit.x, visit.y)).min() < 25 for visit in trail)


def test_inhibition_cycles_among_matches_alone_and_follows_a_new_target():
    image = np.full((480, 640, 3), 90, np.uint8)
    places = np.array([100 + 100j, 540 + 380j, 320 + 240j])
    for place, color in zip(places, [(30, 30, 200), (30, 30, 200), (0, 240, 240)], strict=True):
        popout.paint(image, popout.COMPACT[1] * 22 + place, color)
    stays = popout.visits(lambda _: (image, places), 1.6, target="red")
    assert [which for which, _, _ in stays] in ([0, 1, 0, 1], [1, 0, 1, 0])

    attention = foveate.Attention(target="red")
    attention.update(image, 0)
    attention.target = "yellow"
    assert attention.update(image, 0.03).foci[0].target == "yellow"
