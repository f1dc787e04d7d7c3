import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.color_scenes import (
    LIGHTS,
    PAINTS,
    backdrop,
    first_focus_on,
    paint,
    photograph,
    scene,
    search_scene,
)

import foveate
from foveate.models import options
from foveate.models.cue import Percept, Sight
from foveate.models.targets.search import MOST_MATCHES, ColorSearch
from foveate.models.targets.target import NAMES, as_targets

TRIALS = list(enumerate(list(LIGHTS) * 4))


def search(image, targets):
    settings = options.checked(foveate.Attention(target=targets).settings)
    frame = foveate.Frame(image, 0)
    return ColorSearch().look(Sight(image, frame, None, True, settings, Percept()))


@pytest.mark.parametrize("name", NAMES)
def test_each_name_is_found_first_among_the_other_ten_in_any_light(name):
    hits = [first_focus_on(*search_scene(name, seed, light), name) for seed, light in TRIALS]
    assert np.mean(hits) >= 0.9


@pytest.mark.parametrize("name", NAMES)
def test_the_other_ten_seldom_pass_for_it(name):
    images = (search_scene(name, seed, light, present=False)[0] for seed, light in TRIALS)
    assert np.mean([foveate.analyze(image, target=name).found for image in images]) <= 0.05


def test_orange_is_found_first_among_many_red_and_yellow():
    for seed, light in TRIALS:
        image, masks = scene(["orange", *["red", "yellow"] * 5], seed, light)
        assert first_focus_on(image, masks[0], "orange")


def test_a_blue_drum_at_night_is_found_beside_a_lamp():
    for seed in range(10):
        image, masks = scene(["blue", "black", "green", "gray"], seed, "night")
        image[:12, 60:260] = (190, 240, 255)  # so bright that the frame is not brightened
        assert first_focus_on(image, masks[0], "blue")


def test_a_blue_thing_outranks_the_sky():
    sky = backdrop(np.random.default_rng(0))
    sky[:70] = (70, 130, 225)
    mask = paint(sky, PAINTS["blue"][0], (200, 170), 14, "drum", np.random.default_rng(0))
    assert first_focus_on(photograph(sky, "day", np.random.default_rng(0)), mask, "blue")


def test_where_red_meets_yellow_there_is_no_orange():
    image = np.full((480, 640, 3), (20, 20, 220), np.uint8)
    cv2.circle(image, (320, 240), 150, (30, 230, 240), -1, cv2.LINE_AA)
    assert foveate.analyze(image, target="orange").found is False


def test_glare_does_not_break_a_red_thing_up_nor_make_one():
    image = np.full((120, 160, 3), 130, np.uint8)
    image[40:80, 40:120] = (115, 100, 230)
    assert not search(image, as_targets("red", "default")).matches
    image[40:80, 40:55] = image[40:80, 105:120] = (40, 30, 180)
    (car,) = search(image, as_targets("red", "default")).matches
    assert (car.left, car.right) == pytest.approx((0.25, 0.75), abs=0.01)


@pytest.mark.parametrize("wall", [(245, 245, 245), (15, 15, 15)])
def test_a_gray_thing_is_not_taken_for_the_shade_of_its_wall(wall):
    for seed in range(5):
        image, masks = scene(
            ["gray", "yellow", "white"], seed, background=np.full((240, 320, 3), wall)
        )
        assert first_focus_on(image, masks[0], "gray")


@pytest.mark.parametrize("name", ["red", "blue", "orange", "purple", "brown", "white", "black"])
def test_a_value_finds_its_paint(name):
    rgb, others = PAINTS[name][0], [other for other in PAINTS if other != name]
    value = "#" + bytes(rgb).hex()
    for seed, light in enumerate(LIGHTS):
        image, masks = scene([rgb, *others], seed, light)
        assert first_focus_on(image, masks[0], value)


def test_each_focus_says_which_target_it_matches_and_others_rank_after():
    image, masks = scene(["red", "blue", "yellow", "white"], 3)
    foci = foveate.analyze(image, target="red,blue", foci=3).foci
    for focus in foci[:2]:
        assert masks[["red", "blue"].index(focus.target)][round(focus.y), round(focus.x)]
    assert {focus.target for focus in foci[:2]} == {"red", "blue"}
    assert foci[2].target is None


def test_a_thing_that_matches_two_targets_is_one_match():
    image, _ = scene([(200, 30, 35)], 0)
    assert len(search(image, as_targets("red,#c81e23", "default")).matches) == 1


def test_with_no_match_nothing_is_scaled_up_and_attention_is_bottom_up():
    image, _ = scene(["green", "blue", "yellow"], 0)
    result = foveate.analyze(image, target="red")
    assert result.maps["top_down"].max() < 0.25
    assert result.foci == foveate.analyze(image).foci


def test_the_focus_follows_one_red_thing_among_more_striking_ones():
    rng, attention = np.random.default_rng(0), foveate.Attention(target="red")
    wall, followed, ids = backdrop(rng), [], set()
    for frame in range(90):
        canvas, shown = wall.copy(), not 35 <= frame < 55
        paint(canvas, (255, 255, 255), (60 + 2 * frame, 40), 30, "ball", rng)
        paint(canvas, (255, 240, 0) if frame % 6 < 3 else (0, 0, 0), (250, 200), 30, "drum", rng)
        if shown:
            mask = paint(canvas, (150, 40, 45), (280 - 2.5 * frame, 120), 11, "ball", rng)
        result = attention.update(photograph(canvas, "day", rng), frame / 30)
        assert result.found is shown
        if shown:
            followed.append(mask[round(result.foci[0].y), round(result.foci[0].x)])
            ids.add(result.foci[0].id)
    assert np.mean(followed) >= 0.95
    assert len(ids) <= 2  # one for each time that it is in view


@given(st.integers(0, 2**32 - 1), st.integers(1, 90), st.integers(1, 90), st.sampled_from(NAMES))
def test_matches_keep_their_contract_on_any_picture(seed, height, width, name):
    patches = np.random.default_rng(seed).integers(0, 256, (14, 14, 3), np.uint8)
    image = cv2.resize(patches, (width, height), interpolation=cv2.INTER_NEAREST)
    seen = search(image, as_targets([name, "green"], "default"))
    top_down, regions = seen.maps["top_down"], seen.matches
    assert top_down.dtype == np.float32
    assert 0 <= top_down.min() <= top_down.max() <= 1
    assert len(regions) <= MOST_MATCHES
    assert not regions or top_down.max() >= 0.5
    scores = [region.score for region in regions]
    assert scores == sorted(scores, reverse=True)
    for region in regions:
        assert 0.5 <= region.score <= 1
        assert 0 <= region.left < region.x < region.right <= 1
        assert 0 <= region.top < region.y < region.bottom <= 1
