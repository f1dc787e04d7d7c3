"""Between two looks: what moves is followed, and what is new is not waited for."""

import numpy as np
import pytest
from support import popout

import foveate
from foveate.models.default.saliency import Saliency


def scene(place, color=(240, 240, 240)):
    image = popout.texture(4)
    popout.paint(image, popout.COMPACT[1] * 18 + place, color)
    return image


@pytest.fixture
def looks(monkeypatch):
    times, look = [], Saliency.look
    monkeypatch.setattr(
        Saliency, "look", lambda cue, sight: times.append(sight.time) or look(cue, sight)
    )
    return times


def errors(speed, color):
    attention, places = foveate.Attention(model="classic", inhibition=0), []
    truths = 80 + 200j + speed * np.arange(15) / 30 * np.exp(0.2j)
    for frame, truth in enumerate(truths):
        focus = attention.update(scene(truth, color), frame / 30).foci[0]
        places.append(complex(focus.x, focus.y))
    return abs(places - truths), places


@pytest.mark.parametrize("color", [(240, 240, 240), (60, 90, 200)], ids=["white", "as light"])
@pytest.mark.parametrize("speed", [60, 200, 450, 900])
def test_a_moving_thing_is_placed_to_a_cell_as_if_each_frame_got_a_look(monkeypatch, speed, color):
    following, _ = errors(speed, color)
    monkeypatch.setattr(Saliency, "rate", 1000)
    looking, _ = errors(speed, color)
    assert (following < looking + 640 / 36).all()


def test_the_focus_on_a_slow_thing_advances_in_every_frame():
    _, places = errors(60, (240, 240, 240))
    assert np.diff(places[2:]).real.min() > 0


def test_a_slow_thing_takes_few_looks_and_a_still_scene_fewer(looks):
    for speed, most in ((60, 10), (0, 4)):
        attention = foveate.Attention(model="classic")
        looks.clear()
        for time in np.arange(30) / 30:
            attention.update(scene(200 + 200j + speed * time), time)
        assert 1 < len(looks) <= most


@pytest.mark.parametrize("ground", [popout.texture(4), np.full((480, 640, 3), 120, np.uint8)])
@pytest.mark.parametrize("frame", [1, 2, 9])
def test_a_thing_is_among_the_foci_in_the_frame_that_it_appears_in(frame, ground):
    attention, shown = foveate.Attention(model="classic"), ground.copy()
    popout.paint(shown, popout.COMPACT[1] * 18 + 500 + 100j, (250, 250, 250))
    for index in range(frame):
        attention.update(ground, index / 30)
    foci = attention.update(shown, frame / 30).foci
    assert min(abs(complex(focus.x, focus.y) - 500 - 100j) for focus in foci) < 18


def test_a_crowd_that_never_rests_takes_no_more_looks_than_the_rate(looks):
    random, attention = np.random.default_rng(0), foveate.Attention(model="classic")
    starts = random.uniform(0, 640, 40) + 1j * random.uniform(0, 480, 40)
    speeds = 250 * np.exp(2j * np.pi * random.random(40))
    for time in np.arange(40) / 30:
        image = popout.texture(4)
        for place in starts + speeds * time:
            popout.paint(
                image,
                popout.COMPACT[1] * 18 + complex(place.real % 640, place.imag % 480),
                (240,) * 3,
            )
        attention.update(image, time)
    assert sum(time > 0.33 for time in looks) <= Saliency.rate + 1


def test_a_new_setting_is_not_waited_for(looks):
    attention = foveate.Attention()
    attention.update(scene(100 + 100j), 0)
    attention.center_bias = 0
    attention.update(scene(100 + 100j), 0.01)
    assert looks == [0, 0.01]
