"""The camera work that is planned for known maps."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.footage import HEIGHT, WIDTH, disc, ground, hardest_change, middles, seen

from foveate import Attention, Frame
from foveate.reframing import plan
from foveate.reframing.plan import Plan

HALF = 51 / WIDTH  # of a 9:16 crop


def planned(shown, aspect=9 / 16):
    made = Plan(aspect)
    for frame, result in shown:
        made.write(frame, result)
    made.close()
    return [crop.box for crop in made]


def test_it_holds_still_on_a_subject_that_only_sways():
    places = middles(planned(seen(lambda t: [(0.3 + 0.03 * np.sin(3 * t), 1)], 10)))
    assert np.ptp(places) == 0
    assert places[0] == pytest.approx(0.3, abs=0.02)


def test_a_brief_distraction_does_not_move_it():
    places = middles(planned(seen(lambda t: [(0.8 if 4 < t < 4.5 else 0.3, 1)], 10)))
    assert np.ptp(places) == 0


def dash(time):
    return np.interp(time, (4, 5), (0.2, 0.8))


@pytest.mark.parametrize("rate", [10, 60])
def test_a_pan_is_smooth_and_starts_ahead_of_the_action(rate):
    places = middles(planned(seen(lambda t: [(dash(t), 1)], 10, rate)))
    times = np.arange(len(places)) / rate
    assert np.abs(places - dash(times)).max() < HALF
    assert np.ptp(places[times < 2]) == np.ptp(places[times > 7]) == 0
    assert places[4 * rate] > places[0] + 0.02
    assert (np.diff(places) >= 0).all()
    assert hardest_change(places, rate) < 0.15


def test_it_jumps_at_a_cut_and_does_not_glide_across_it():
    places = middles(planned(seen(lambda t: [(0.3 if t < 3.1 else 0.4, 1)], 6, cuts=[3.1])))
    assert np.flatnonzero(np.diff(places)).tolist() == [30]


def test_it_cuts_between_speakers_who_do_not_fit_together():
    def talk(time):
        return [(0.2, 0.3), (0.8, 1)] if 4 <= time < 8 else [(0.2, 1), (0.8, 0.3)]

    places = middles(planned(seen(talk, 12, faces=(0.2, 0.8))))
    assert np.flatnonzero(np.diff(places)) == pytest.approx([39, 79], abs=3)
    assert places[[0, 60, -1]] == pytest.approx([0.2, 0.8, 0.2], abs=0.03)


def test_speakers_who_fit_together_share_one_still_crop():
    places = middles(planned(seen(lambda t: [(0.3 + 0.15 * (t > 4), 1)], 8, faces=(0.3, 0.45))))
    assert np.ptp(places) == 0
    assert places[0] == pytest.approx(0.375, abs=0.03)


@pytest.mark.parametrize("face", [0.34, 0.37, 0.63, 0.66])
def test_no_face_is_halved(face):
    def shown(faces):
        middle = middles(planned(seen(lambda t: [(0.5, 1)], 2, faces=faces)))[0]
        assert abs(middle - 0.5) < HALF
        return np.clip((HALF - abs(face - middle)) / 0.1 + 0.5, 0, 1)

    assert 0.1 < shown([]) < 0.9
    assert shown([face]) in (0, 1)


def test_a_target_outranks_attention_and_is_waited_for():
    shown = seen(lambda t: [(0.2, 1)], 8, matches=lambda t: [] if 3 < t < 5 else [0.8])
    assert middles(planned(shown)) == pytest.approx(0.8, abs=0.02)


def test_over_an_empty_scene_it_waits_where_something_will_be():
    shown = seen(
        lambda t: [(0.3 if 8 < t < 10 else 0.8, 1)],
        12,
        strength=lambda t: 0.8 if 8 < t < 10 else 0.15,
    )
    assert middles(planned(shown)) == pytest.approx(0.3, abs=0.03)


def test_a_long_shot_planned_in_stretches_is_as_if_planned_whole(monkeypatch):
    shown = list(seen(lambda t: [(0.5 + 0.3 * np.sin(t / 2), 1)], 40))
    whole = middles(planned(shown))
    monkeypatch.setattr(plan, "_STRETCH", 23)
    monkeypatch.setattr(plan, "_AHEAD", 40)
    assert np.ptp(whole) > 0.4
    assert middles(planned(shown)) == pytest.approx(whole, abs=0.01)


@given(
    st.lists(st.floats(0, 1), min_size=4, max_size=4),
    st.sampled_from([0.7, 2, 24]),
    st.integers(1, 40),
    st.floats(0.01, 100),
)
def test_every_frame_gets_a_crop_of_one_size_inside_it(stops, rate, count, aspect):
    shown = seen(lambda t: [(stops[int(t) % 4], 1)], count / rate, rate)
    x, y, width, height = np.array(planned(shown, aspect)).T
    assert len(x) == count
    assert len({*width}) == len({*height}) == 1
    assert width[0] == WIDTH or height[0] == HEIGHT
    assert abs(width[0] - aspect * height[0]) <= 2 * max(aspect, 1)
    assert ((x >= 0) & (x + width <= WIDTH) & (y >= 0) & (y + height <= HEIGHT)).all()


def test_of_two_faces_with_equal_attention_it_shows_the_one_whose_mouth_moves():
    def talking(frame):
        x = 64 if frame.time < 4 else 256
        mouth = disc(frame.image, x, 98, 2 + 3 * (frame.index % 2), (20, 20, 20))
        return Frame(mouth, frame.time, frame.index)

    shown = seen(lambda t: [(0.2, 1), (0.8, 1)], 8, faces=(0.2, 0.8))
    places = middles(planned((talking(frame), result) for frame, result in shown))
    assert np.flatnonzero(np.diff(places)) == pytest.approx([40], abs=3)
    assert places[[0, -1]] == pytest.approx([0.2, 0.8], abs=0.03)


@pytest.mark.parametrize("way", [-1, 1])
def test_it_leaves_room_ahead_of_a_pan(way):
    shown = seen(lambda t: [(0.5, 1)], 6)
    panning = ((frame, replace(result, shift=(-3.2 * way, 0))) for frame, result in shown)
    assert middles(planned(panning)) == pytest.approx(0.5 + 0.05 * way, abs=0.015)


def test_a_result_tells_how_far_a_pan_has_moved_the_scene():
    wide, attention = ground(size_wh=(2 * WIDTH, HEIGHT), contrast=30), Attention()
    views = (wide[:, 3 * step : 3 * step + WIDTH].copy() for step in range(10))
    shifts = np.array([attention.update(view, step / 30).shift for step, view in enumerate(views)])
    assert shifts[0].tolist() == [0, 0]
    assert shifts[1:].mean(axis=0) == pytest.approx([-3, 0], abs=0.3)
