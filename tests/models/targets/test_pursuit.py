"""Matches between two surveys."""

import numpy as np
import pytest
from support import popout

import foveate

BALL = np.exp(2j * np.pi * np.arange(32) / 32)


def scene(*places, radius=12):
    image = popout.texture(5)
    for place in places:
        popout.paint(image, radius * BALL + place, (30, 30, 215))
    return image


@pytest.mark.parametrize("radius", [5, 20])
@pytest.mark.parametrize("speed", [0, 70, 300, 900])
def test_a_match_is_placed_in_every_frame(speed, radius):
    attention = foveate.Attention(model="classic", target="red")
    for time in np.arange(16) / 30:
        place = 100 + 150j + speed * time * np.exp(0.3j)
        result = attention.update(scene(place, radius=radius), time)
        focus, shown = result.foci[0], result.maps["top_down"]
        assert abs(complex(focus.x, focus.y) - place) < 4.5  # the tracker steadies it by up to 4
        row, column = np.argwhere(shown >= 0.5).mean(axis=0) + 0.5
        assert abs(complex(column * 640 / shown.shape[1], row * 480 / len(shown)) - place) < 8


def test_found_is_right_in_the_very_frame_in_which_a_match_comes_or_goes():
    attention = foveate.Attention(model="classic", target="red")
    present = [False, True, True, False, True, False, False, True]
    results = [attention.update(scene(*[300 + 200j] * on), n / 30) for n, on in enumerate(present)]
    assert [result.found for result in results] == present


def test_a_lesser_match_that_goes_is_dropped_at_once():
    attention = foveate.Attention(model="classic", target="red")
    both, one = scene(300 + 200j, radius=25), scene(300 + 200j, radius=25)
    popout.paint(both, 6 * BALL + 500 + 400j, (30, 30, 215))
    results = [attention.update(image, n / 30) for n, image in enumerate([both, both, one])]
    assert [sum(bool(focus.target) for focus in r.foci) for r in results] == [2, 2, 1]
