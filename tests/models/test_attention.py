import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import popout

import foveate

both_models = pytest.mark.parametrize("model", ["default", "thesis"])


def discs(*placed, ground=110):
    image = np.full((480, 640, 3), ground, np.uint8)
    for place, radius, color in placed:
        cv2.circle(image, place, radius, color, -1, cv2.LINE_AA)
    return image


def near(focus, place, pixels=20):
    return np.hypot(focus.x - place[0], focus.y - place[1]) < pixels


@both_models
@pytest.mark.parametrize("color", [(0, 0, 0), (128, 128, 128), (255, 255, 255), (200, 80, 10)])
def test_a_flat_frame_has_no_focus_and_no_nan(model, color):
    image = np.full((480, 640, 3), color, np.uint8)
    attention = foveate.Attention(model=model)
    for result in (
        foveate.analyze(image, model=model),
        *(attention.update(image, t) for t in (0, 0.1)),
    ):
        assert result.foci == []
        assert not result.saliency.any()
        assert all(np.isfinite(values).all() for values in result.maps.values())


@both_models
@given(st.sampled_from([(7, 9), (16, 2000), (2000, 16), (1, 1), (563, 1001)]), st.integers(0, 99))
def test_any_size_gives_maps_in_range_and_foci_inside_the_frame(model, shape, seed):
    random, attention = np.random.default_rng(seed), foveate.Attention(model=model, target="red")
    for time in (0, 0.03, 0.03):
        blocks = random.integers(0, 256, (7, 9, 3), np.uint8)
        result = attention.update(cv2.resize(blocks, shape[::-1], interpolation=0), time)
        for values in (result.saliency, *result.maps.values()):
            assert values.dtype == np.float32
            assert 0 <= values.min() <= values.max() <= 1
        for focus in result.foci:
            left, top, width, height = focus.box
            assert 0 <= left <= focus.x <= left + width - 1 < shape[1]
            assert 0 <= top <= focus.y <= top + height - 1 < shape[0]
            assert focus.cause in result.maps


@both_models
def test_every_layout_of_one_picture_gives_the_same_foci(model):
    image = discs(((200, 150), 25, (250, 250, 250)), ((450, 330), 15, (10, 10, 10)))
    frozen = image.copy()
    frozen.flags.writeable = False
    layouts = [
        image[..., 0],
        image[..., :1],
        cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        np.asfortranarray(image),
        image.repeat(2, axis=1)[:, ::2],
        frozen,
    ]
    expected = foveate.analyze(image, model=model).foci
    assert len(expected) >= 2
    assert all(foveate.analyze(layout, model=model).foci == expected for layout in layouts)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((9, 9, 3), np.float32), "uint8, not float32"),
        (None, "not NoneType"),
        (np.zeros((0, 9, 3), np.uint8), "at least one pixel"),
        (np.zeros((3, 9, 9), np.uint8), r"shape \(3, 9, 9\)"),
    ],
)
def test_a_bad_image_is_named(image, message):
    with pytest.raises((TypeError, ValueError), match=message):
        foveate.analyze(image)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("model", "itti"),
        ("foci", 0),
        ("foci", 2.5),
        ("weight", 1.5),
        ("dwell", -1),
        ("dwell", "long"),
        ("inhibition", float("nan")),
        ("center_bias", 2),
        ("memory", 3),
        ("camera", 70),
        ("ignore", "body.png"),
        ("dwel", 1),
    ],
)
def test_a_bad_option_is_named_and_changes_nothing(name, value):
    attention = foveate.Attention()
    before = getattr(attention, name, None)
    with pytest.raises((TypeError, ValueError, AttributeError), match=name):
        setattr(attention, name, value)
    assert getattr(attention, name, None) == before


@both_models
def test_a_scanpath_visits_each_thing_once_and_boxes_it(model):
    places = [(120, 100), (500, 130), (330, 380)]
    result = foveate.analyze(discs(*((p, 16, (30, 30, 240)) for p in places)), model=model)
    assert [focus.score for focus in result.foci] == sorted(
        (f.score for f in result.foci), reverse=True
    )
    for place in places:
        (focus,) = (focus for focus in result.foci if near(focus, place))
        assert 20 <= min(focus.box[2:]) <= max(focus.box[2:]) <= 100


@both_models
def test_a_result_outlives_later_frames(model):
    at, attention = popout.five_objects(0), foveate.Attention(model=model, target="red")
    attention.update(at(0)[0], 0)
    result = attention.update(at(0.1)[0], 0.1)
    kept = copy.deepcopy(result)
    attention.update(at(0.6)[0], 0.6)
    assert (result.foci, result.trail) == (kept.foci, kept.trail)
    np.testing.assert_equal((result.saliency, result.maps), (kept.saliency, kept.maps))


@both_models
def test_two_threads_get_what_each_gets_alone(model):
    def watch(seed):
        at, attention = popout.five_objects(seed), foveate.Attention(model=model, target="blue")
        return [attention.update(at(t)[0], t).foci for t in np.arange(25) / 30]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(watch, (1, 2))) == [watch(1), watch(2)]


def test_gaze_rests_near_the_middle_of_video_but_no_focus_does():
    image = discs(((560, 400), 20, (240, 240, 240)))
    biased, plain = (foveate.Attention(center_bias=bias).update(image, 0) for bias in (1, 0))
    assert biased.saliency[14, 18] > 0.01 > plain.saliency[14, 18]
    assert [near(focus, (560, 400)) for focus in biased.foci] == [True]


def test_the_center_bias_can_be_turned_off():
    image = discs(
        *(((x, y), 14, (240, 240, 240)) for x in range(64, 640, 128) for y in (80, 240, 400))
    )

    def corner_to_middle(center_bias):
        saliency = cv2.resize(foveate.analyze(image, center_bias=center_bias).saliency, (640, 480))
        corners = [saliency[y, x] for x in (64, 576) for y in (80, 400)]
        return np.mean(corners) / saliency[240, 320]

    assert corner_to_middle(1) < 0.4
    assert 0.85 < corner_to_middle(0) < 1.15


@both_models
def test_an_ignored_body_never_wins_or_matches(model):
    image = discs(((320, 420), 70, (20, 20, 230)), ((120, 100), 14, (170, 170, 170)))
    mask = np.zeros((48, 64), bool)
    mask[34:, 24:40] = True
    result = foveate.analyze(image, model=model, ignore=mask, target="red", foci=10)
    assert near(result.foci[0], (120, 100))
    assert result.found is False
    assert not any(mask[int(focus.y / 10), int(focus.x / 10)] for focus in result.foci)
    assert foveate.analyze(image, model=model, ignore=np.ones((4, 4))).foci == []


def test_the_weight_moves_between_the_striking_and_the_target():
    image = discs(((320, 240), 30, (0, 255, 255)), ((560, 400), 12, (130, 60, 30)), ground=70)
    sought = foveate.analyze(image, target="blue")
    assert near(sought.foci[0], (560, 400))
    assert (sought.foci[0].target, sought.foci[0].cause) == ("blue", "top_down")
    assert near(sought.foci[1], (320, 240))
    assert sought.foci[1].target is None
    for weight in (0, 0.1):
        assert near(foveate.analyze(image, target="blue", weight=weight).foci[0], (320, 240))


def test_an_absent_target_leaves_attention_bottom_up():
    image = discs(((320, 240), 30, (0, 255, 255)))
    plain, sought = foveate.analyze(image), foveate.analyze(image, target="red")
    assert (plain.found, sought.found) == (None, False)
    assert sought.foci == plain.foci
    np.testing.assert_array_equal(sought.saliency, plain.saliency)


@pytest.mark.parametrize(("name", "value"), [("center_bias", 0.5), ("model", "default")])
def test_setting_an_option_keeps_the_tracks(name, value):
    at, attention = popout.five_objects(0), foveate.Attention(dwell=5)
    before = [attention.update(at(time)[0], time) for time in np.arange(10) / 30][-1]
    setattr(attention, name, value)
    after = attention.update(at(1 / 3)[0], 1 / 3)
    assert (after.foci[0].id, after.cut) == (before.foci[0].id, False)
    assert after.maps["motion"].max() > 0.3


def test_a_reset_empties_a_live_memory():
    attention = foveate.Attention(memory=foveate.LiveMemory())
    changed = popout.array("size", 0)(0)[0]
    attention.update(popout.texture(0), 0)
    assert attention.update(changed, 0.1).maps["novelty"].max() > 0.5
    attention.reset()
    assert attention.update(changed, 0.2).maps["novelty"].max() == 0


def test_a_pickle_has_the_options_and_a_stream_of_its_own():
    attention = foveate.Attention(
        target=["red", "#ff8000"],
        memory=foveate.LiveMemory(),
        channels={"motion": 2},
        camera=foveate.Camera.from_fov(60),
        ignore=np.eye(4),
        foci=5,
    )
    image = popout.five_objects(0)(0)[0]
    first = attention.update(image, 0)
    again = pickle.loads(pickle.dumps(attention))
    again.reset()
    assert again.update(image, 0).foci == first.foci
    assert (again.foci, again.channels) == (5, {"motion": 2})


@pytest.mark.parametrize(
    ("times", "warnings"), [(range(0, 300, 33), 1), ((0, 5, 5.1, 9, 9.1, 20), 0)]
)
def test_times_that_reset_every_frame_are_reported_once(caplog, times, warnings):
    attention = foveate.Attention()
    for time in times:
        attention.update(discs(), time)
    assert caplog.text.count("times must be in seconds") == warnings
