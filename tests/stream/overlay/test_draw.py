import dataclasses

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate import Focus, Result, draw
from foveate.models.result import Visit
from foveate.overlay.marks import MATCH

LAYERS = ("heat", "boxes", "trail")


def result_for(size_wh, *, target=None, **changes):
    """A focus at the upper left, reached from the lower right."""
    w, h = size_wh
    saliency = np.zeros((30, 40), np.float32)
    saliency[5:10, 8:12] = 1
    foci = [
        Focus(
            w / 4, h / 4, (w // 8, h // 8, max(w // 4, 1), max(h // 4, 1)), 1, "color", 7, target
        ),
        Focus(w / 2, h * 0.75, (w // 2, h // 2, 1, 1), 0.5, "motion", 8),
    ]
    trail = (Visit(1, w * 0.75, h * 0.75, 0.5), Visit(2, w / 4, h / 4, 0))
    maps = {"color": saliency, "intensity": np.zeros((15, 20), np.float32)}
    return dataclasses.replace(Result(saliency, maps, foci, None, size_wh, 1.0, trail), **changes)


def gray(size_wh):
    return np.full((*size_wh[::-1], 3), 110, np.uint8)


def change(layer, result, size_wh=None):
    image = gray(size_wh or result.size_wh)
    picture = draw(image, result, **{name: name == layer for name in LAYERS})
    return cv2.absdiff(picture, image).max(axis=2)


@pytest.mark.parametrize("layout", ["overlay", "panels"])
@pytest.mark.parametrize("size_wh", [(640, 480), (9, 7), (2000, 16), (16, 2000), (1, 1)])
@pytest.mark.parametrize(
    "variant",
    [
        lambda bgr: bgr[..., 0].copy(),
        lambda bgr: bgr[..., :1],
        lambda bgr: cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
        lambda bgr: np.repeat(bgr, 2, axis=1)[:, ::2],
        np.asfortranarray,
        np.copy,
    ],
)
def test_every_kind_of_array_gives_the_same_new_picture(variant, size_wh, layout):
    noise = np.random.default_rng(0).integers(0, 256, size_wh[::-1], np.uint8)
    bgr, result = cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR), result_for(size_wh)
    image = variant(bgr)
    before = image.copy()
    image.flags.writeable = False

    picture = draw(image, result, layout=layout)

    assert np.array_equal(picture, draw(bgr, result, layout=layout))
    assert not np.array_equal(picture, bgr) or size_wh == (1, 1)
    assert np.array_equal(image, before) and not np.shares_memory(picture, image)
    assert picture.flags.c_contiguous and picture.flags.writeable


@given(st.integers(1, 700), st.integers(1, 700), st.text(max_size=60), st.booleans())
def test_any_size_and_any_name_can_be_drawn(width, height, name, still):
    result = result_for((width, height), target=name, time=None if still else 1.0)
    picture = draw(gray((width, height)), result, layout="panels")
    assert picture.shape == (height, width + 2 * max(width // 4, 1), 3)


def test_nothing_is_drawn_when_nothing_stands_out():
    empty = result_for((64, 48), saliency=np.zeros((6, 8), np.float32), foci=[], trail=())
    assert np.array_equal(draw(gray((64, 48)), empty), gray((64, 48)))
    assert not change(None, result_for((64, 48))).any()


def test_heat_lies_on_the_peak_and_lets_the_picture_through():
    result = result_for((640, 480))
    x, y, w, h = cv2.boundingRect(change("heat", result))
    assert (x + w / 2, y + h / 2) == pytest.approx((160, 120), abs=3)
    dark, light = (draw(np.full((480, 640), v, np.uint8), result)[100, 150] for v in (0, 255))
    assert (light.astype(int) - dark).min() > 100


@pytest.mark.parametrize("layer", LAYERS)
def test_marks_scale_with_the_frame_and_follow_a_resized_copy(layer):
    small = change(layer, result_for((1280, 720)))
    for result in (result_for((3840, 2160)), result_for((1280, 720))):
        large = change(layer, result, (3840, 2160))
        assert cv2.boundingRect(large) == pytest.approx(
            np.multiply(cv2.boundingRect(small), 3), abs=12
        )
        assert large.mean() == pytest.approx(small.mean(), rel=0.15)


def test_the_trail_fades_away():
    visits = [(Visit(1, 480, 360, age), Visit(2, 160, 120, 0)) for age in (0.2, 2, 2.8, 3.5)]
    ink = [change("trail", result_for((640, 480), trail=v))[200:].sum() for v in visits]
    assert ink[0] > ink[1] > ink[2] > ink[3] == 0


def test_a_visit_that_has_left_the_frame_is_not_drawn():
    trail = Visit(1, 700, 360, 0.2), Visit(2, 160, 120, 0)
    assert not change("trail", result_for((640, 480), trail=trail))[:, 200:].any()


def test_a_broad_map_tints_only_its_peaks():
    result = result_for((640, 480))
    drawn = change("heat", result_for((640, 480), saliency=0.4 + 0.6 * result.saliency))
    assert drawn[120, 160] > 50 and not drawn[240:].any()


def test_a_still_numbers_every_focus_and_joins_them():
    drawn = change("trail", result_for((640, 480), time=None, trail=()))
    first, second = drawn[112:128, 152:168], drawn[352:368, 312:328]
    assert min(np.mean(first > 30), np.mean(second > 30)) > 0.7 and drawn[240, 240] > 50
    assert cv2.absdiff(first, second).max() > 50


def test_a_match_is_labelled_with_its_name_in_its_own_color():
    plain, red, blue = (
        draw(gray((640, 480)), result_for((640, 480), target=name))
        for name in (None, "red", "blue")
    )
    assert (red == MATCH).all(axis=2).any() and not (plain == MATCH).all(axis=2).any()
    assert not np.array_equal(red, blue)


def test_panels_stand_beside_the_overlay_and_keep_their_size_as_maps_come_and_go():
    image, result = gray((640, 480)), result_for((640, 480))
    panels = draw(image, result, layout="panels")
    assert np.array_equal(panels[:, :640], draw(image, result))
    assert panels[35, 640 + 40].max() > 200 > panels[35, 800 + 40].max()  # attention, intensity
    assert draw(image, result_for((640, 480), maps={}), layout="panels").shape == panels.shape


def test_mistakes_are_named():
    image, result = gray((64, 48)), result_for((64, 48))
    with pytest.raises(ValueError, match="use overlay or panels"):
        draw(image, result, layout="grid")
    with pytest.raises(TypeError, match="uint8"):
        draw(image / 255, result)
    with pytest.raises(TypeError, match="analyze"):
        draw(image, result.saliency)


def test_a_videos_trail_has_no_numbers():
    early, late = (
        change(
            "trail", result_for((640, 480), trail=(Visit(n, 480, 360, 1), Visit(n + 1, 9, 9, 0)))
        )
        for n in (1, 87)
    )
    assert early.any() and np.array_equal(early, late)


@pytest.mark.parametrize("layer", ["boxes", "trail"])
@pytest.mark.parametrize("level", [0, 255])
def test_marks_show_on_white_and_on_black(layer, level):
    image = np.full((720, 1280, 3), level, np.uint8)
    picture = draw(image, result_for((1280, 720)), **{name: name == layer for name in LAYERS})
    assert np.sum(cv2.absdiff(picture, image).min(axis=2) > 170) > 40
