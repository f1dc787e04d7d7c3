"""Events in drawn scenes, through the real model."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.footage import PALE, SIZE, WIDTH, disc, frames, ground

import foveate
from foveate.models.selection.ignore import IgnoreMask
from foveate.summarizing.events import Events

SCENE = ground()


def events(draw, seconds, rate=10, **options):
    attention, ignore = foveate.Attention(**options), options.get("ignore")
    finder = Events(lambda frame, box: "", None if ignore is None else IgnoreMask(ignore))
    for frame in frames(draw, seconds, rate):
        finder.see(frame, attention.update(frame))
    finder.end_shot(seconds)
    return sorted(finder.found, key=lambda event: event.start)


def spans(found):
    return [(e.cause, pytest.approx((e.start, e.end), abs=0.35)) for e in found]


def traffic(time, scene=SCENE):
    """A pale thing crosses from 1 to 3 s, and a red one from 6 to 8 s."""
    pale = disc(scene, np.interp(time, (1, 3), (-15, WIDTH + 15)), 60, color=PALE)
    return disc(pale, np.interp(time, (6, 8), (WIDTH + 15, -15)), 120)


def noisy(draw, sigma):
    grains = np.random.default_rng(0).normal(0, sigma, (7, *SCENE.shape))
    return lambda time: (draw(time) + grains[round(time * 60) % 7]).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("rate", "sigma"), [(10, 0), (10, 15), (30, 4)])
def test_each_passing_thing_is_one_event_with_a_box_around_it(rate, sigma):
    found = events(noisy(traffic, sigma), 10, rate)
    assert spans(found) == [("moved", (1, 3)), ("moved", (6, 8))]
    x, y, width, height = found[0].box
    assert x < np.interp(found[0].time, (1, 3), (-15, WIDTH + 15)) < x + width < x + 110
    assert y < 60 < y + height < y + 70


ACROSS = np.linspace(0, 1, WIDTH)[:, None]
LIGHTS = {
    "swell": lambda t: SCENE * (1 + 0.7 * np.sin(2 * t)),
    "switch": lambda t: SCENE * (0.3, 1.8)[int(t) % 2],
    "blackout": lambda t: SCENE * (0.03 if 2 < t < 3 else 1),
    "cloud": lambda t: SCENE * (1 - 0.6 * np.exp(-(((ACROSS - t / 4) / 0.2) ** 2))),
    "color": lambda t: SCENE * (1 + 0.3 * np.sin(3 * t) * np.array([1, 0, -1])),
    "glare": lambda t: SCENE + 60 * np.sin(2 * t),
    "gamma": lambda t: 255 * (SCENE / 255) ** (2 ** np.sin(2 * t)),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_a_change_of_light_is_no_event(light):
    assert events(noisy(LIGHTS[light], 2), 5) == []


def test_a_camera_that_pans_and_shakes_is_no_event_but_a_thing_that_crosses_its_view_is():
    wide = ground(1, (640, 360))

    def pan(time):
        shift = np.float32([[1, 0, -20 - 25 * time], [0, 1, -50 - 2 * np.sin(9 * time)]])
        return cv2.warpAffine(wide, shift, SIZE)

    assert spans(events(lambda t: traffic(t, pan(t)), 5)) == [("moved", (1, 3))]


def test_a_slow_walker_is_found():
    found = events(lambda t: disc(SCENE, 100 + 4 * np.clip(t - 1, 0, 5), radius=6), 9)
    assert [event.cause for event in found] == ["moved"]
    assert (found[0].start, found[0].end) == pytest.approx((1, 6), abs=1.2)


def test_things_appear_and_vanish():
    found = events(lambda t: disc(SCENE, 100) if 1 <= t < 4 else SCENE, 6)
    assert spans(found) == [("appeared", (1, 1.1)), ("vanished", (4, 4.1))]


def test_a_clock_in_the_corner_is_one_event_and_joins_no_others():
    def with_clock(time):
        text = f"12:00:{int(time):02}"
        return cv2.putText(traffic(time - 12).copy(), text, (230, 172), 0, 0.55, PALE, 1)

    clock, *things = events(with_clock, 24)
    assert spans(things) == [("moved", (13, 15)), ("moved", (18, 20))]
    assert clock.start < 3 and clock.end > 21 and clock.box[0] > 250


def test_a_match_is_an_event_with_its_target():
    (match,) = [event for event in events(traffic, 9, target="red") if event.cause == "matched"]
    assert (spans([match]), match.target) == ([("matched", (6, 8))], "red")


def test_the_unfamiliar_is_an_event_for_as_long_as_it_stays():
    stripes = np.tile(np.uint8([80] * 6 + [170] * 6)[:, None], (180, 27, 3))[:, :WIDTH].copy()
    memory = foveate.Memory.learn([stripes])
    found = events(
        lambda t: disc(stripes, 99, radius=22) if 1 <= t < 4 else stripes, 5, memory=memory
    )
    assert spans(e for e in found if e.cause == "unfamiliar") == [("unfamiliar", (1, 4))]


def test_what_is_ignored_gives_no_event():
    upper_half = np.array([[1], [0]], np.uint8)
    assert spans(events(traffic, 9, ignore=upper_half)) == [("moved", (6, 8))]


def test_a_thing_goes_on_moving_though_the_model_takes_its_motion_for_the_camera_s():
    bare, attention = np.full_like(SCENE, 90), foveate.Attention()
    finder = Events(lambda frame, box: "", None)
    for frame in frames(lambda t: disc(bare, np.interp(t, (1, 6), (-15, WIDTH + 15))), 8):
        result = attention.update(frame)
        if 2 < frame.time < 5:
            result = replace(result, maps={name: 0 * map for name, map in result.maps.items()})
        finder.see(frame, result)
    finder.end_shot(8)
    assert spans(finder.found) == [("moved", (1, 6))]
