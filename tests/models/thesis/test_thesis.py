import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.color_scenes import PAINTS, first_focus_on, scene
from support.literal_thesis import LiteralThesis, filter2d, normalise

import foveate
from foveate.kernels.pixels.normalization import promotion
from foveate.models.catalog import PALETTES
from foveate.models.targets.target import as_targets
from foveate.models.thesis.bottom_up import cells, luma_and_opponents
from foveate.models.thesis.top_down import net_inputs

THESIS_NAMES = PALETTES["thesis"].colors
CHANNELS = ["intensity", "color", "orientation", "bottom_up", "R+G-", "R-G+", "B+Y-", "B-Y+"]
HUES = np.arange(0, 360, 15)


def cluttered(seed):
    """Things before a wall that has detail at every scale, as photos do."""
    rng = np.random.default_rng(seed)
    wall = sum(
        cv2.resize(rng.normal(0, 14, (n, n, 1)) + rng.normal(0, 6, (n, n, 3)), (320, 240))
        for n in (4, 12, 40, 120)
    )
    image, _ = scene(list(PAINTS), seed, background=wall + 120)
    return cv2.resize(image, (256, 256), interpolation=cv2.INTER_AREA)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.fixture(scope="module")
def literal():
    return LiteralThesis().maps(cluttered(0))


@pytest.mark.parametrize("name", CHANNELS)
def test_each_map_follows_direct_convolution(literal, name):
    maps = foveate.analyze(cluttered(0), model="thesis").maps
    assert correlation(maps[name], cells(literal[name])) > 0.98


def test_the_top_down_map_follows_direct_convolution(literal):
    inputs = np.dstack(literal["inputs"])
    rows = net_inputs(luma_and_opponents(cluttered(0))[1])
    expected = np.dstack([cells(plane) for plane in literal["inputs"]]).reshape(-1, 12)
    assert np.abs(rows - expected).max() < 0.05 * np.abs(expected).max()
    for target in as_targets(THESIS_NAMES, "thesis"):
        full = target.respond(inputs.reshape(-1, 12)).reshape(256, 256).clip(0)
        top_down = foveate.analyze(cluttered(0), model="thesis", target=target).maps["top_down"]
        assert correlation(top_down, cells(full)) > 0.98


def test_the_benchmarks_peer_is_the_same_model(literal):
    peer = LiteralThesis(filter2d).maps(cluttered(0))
    for name in CHANNELS:
        assert np.abs(peer[name] - literal[name]).max() < 1e-3


@given(st.integers(0, 2**32 - 1), st.integers(0, 40))
def test_normalization_is_the_appendixs(seed, peaks):
    rng, values = np.random.default_rng(seed), np.zeros((256, 256), np.float32)
    values[tuple(rng.integers(256, size=(2, peaks)))] = rng.uniform(0, 0.99, peaks)
    values[100, 100] = 1
    assert promotion(values) == pytest.approx(normalise(values).max(), rel=1e-4)


def test_lateral_inhibition_leaves_a_few_places():
    plain, some, many = (
        foveate.analyze(cluttered(1), model="thesis", lateral_inhibition=n).maps["bottom_up"]
        for n in (0, 3, 9)
    )
    assert np.abs(many - LiteralThesis().inhibit(plain, 9)).max() < 1e-3
    assert (plain > 0.1).mean() > (some > 0.1).mean() > (many > 0.1).mean()
    assert 0 < (many > 0.1).mean() < 0.15


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_flat_frame_of_any_color_gives_empty_maps(color):
    image = np.full((30, 40, 3), color, np.uint8)
    result = foveate.analyze(image, model="thesis", lateral_inhibition=1, target=THESIS_NAMES)
    assert not any(values.any() for values in result.maps.values())
    assert (result.foci, result.found) == ([], False)


def test_maps_are_unit_float32_and_outlive_the_next_frame():
    attention = foveate.Attention(model="thesis", target="red")
    maps = attention.update(cluttered(0), 0).maps
    copies = {name: values.copy() for name, values in maps.items()}
    attention.update(cluttered(1), 0.04)
    assert set(maps) == {*CHANNELS, "top_down"}
    for name, values in maps.items():
        assert values.dtype == np.float32
        assert 0 <= values.min() < values.max() <= 1
        assert np.array_equal(values, copies[name])


@pytest.fixture(scope="module")
def curves():
    """Each net's response to a patch of each pure hue."""
    image = np.zeros((256, 256, 3), np.uint8)
    curves = {name: {} for name in THESIS_NAMES}
    for hue in HUES:
        pure = cv2.cvtColor(np.float32([[[hue, 1, 1]]]), cv2.COLOR_HSV2BGR)
        image[80:176, 80:176] = np.rint(255 * pure)
        for name, curve in curves.items():
            curve[hue] = foveate.analyze(image, model="thesis", target=name).maps["top_down"][
                32, 32
            ]
    return curves


@pytest.mark.parametrize(
    ("name", "hue"), [("red", 0), ("orange", 30), ("yellow", 60), ("green", 120), ("blue", 240)]
)
def test_a_net_answers_to_its_own_hue_and_not_the_opposite(curves, name, hue):
    assert curves[name][hue] > 0.8
    assert curves[name][(hue + 180) % 360] < 0.1


@pytest.mark.parametrize(("one", "other"), [("red", "green"), ("blue", "yellow")])
def test_opponent_colors_exclude_each_other(curves, one, other):
    assert max(min(curves[one][hue], curves[other][hue]) for hue in HUES) < 0.15


def test_orange_lies_between_red_and_yellow(curves):
    for partly in (
        curves["red"][30],
        curves["yellow"][30],
        curves["orange"][0],
        curves["orange"][60],
    ):
        assert 0.1 < partly < 0.5


@pytest.mark.parametrize("name", ["red", "green", "blue", "yellow"])
def test_the_sum_of_both_maps_leads_to_the_target(name):
    image, masks = scene([PAINTS[name][0], *sorted({"red", "green", "blue", "yellow"} - {name})], 2)
    assert first_focus_on(image, masks[0], name, model="thesis")
