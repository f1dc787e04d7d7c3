"""Following with no look ahead."""

import numpy as np
import pytest
from support.footage import disc, ground, hardest_change, middles, seen

import foveate


def followed(shown):
    reframer = foveate.Reframer("9:16")
    return middles([reframer.update(frame, result) for frame, result in shown])


def test_it_starts_on_the_subject_and_holds_still_while_that_sways():
    places = followed(seen(lambda t: [(0.3 + 0.03 * np.sin(3 * t), 1)], 10))
    assert np.ptp(places) == 0
    assert places[0] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("rate", [10, 60])
def test_it_follows_smoothly_and_comes_to_rest(rate):
    def walk(time):
        return np.interp(time, (2, 8), (0.2, 0.8))

    places = followed(seen(lambda t: [(walk(t), 1)], 13, rate))
    assert np.abs(places - walk(np.arange(len(places)) / rate)).max() < 0.16
    assert hardest_change(places, rate) < 0.15
    assert (np.diff(places) >= 0).all()
    assert np.ptp(places[11 * rate :]) == 0
    assert places[-1] == pytest.approx(0.8, abs=0.03)


def test_it_cuts_to_the_next_speaker_but_not_for_a_word():
    def talk(time):
        return [(0.8 if 3 < time < 3.3 or time >= 6 else 0.2, 1)]

    places = followed(seen(talk, 9, faces=(0.2, 0.8)))
    (cut,) = np.flatnonzero(np.diff(places))
    assert 60 <= cut < 72


def test_it_jumps_at_a_cut():
    places = followed(seen(lambda t: [(0.3 if t < 2 else 0.7, 1)], 4, cuts=[2]))
    assert np.flatnonzero(np.diff(places)).tolist() == [19]


def test_it_takes_plain_pictures():
    picture = disc(ground(), 250)
    x, _, width, height = foveate.Reframer(1).update(picture, foveate.analyze(picture))
    assert (width, height) == (180, 180)
    assert x < 236 < 264 < x + width
