import itertools

import cv2
import numpy as np
import pytest
from support import popout

import foveate
from foveate.models import options
from foveate.models.cue import Percept
from foveate.models.selection.fusion import fuse
from foveate.models.selection.scanpath import scanpath

SIZE = 360, 280
Y, X = np.mgrid[5:280:10, 5:360:10]


def spot(x, y, across=10, down=10):
    return np.exp(-0.5 * (((X - x) / across) ** 2 + ((Y - y) / down) ** 2)).astype(np.float32)


def path_on(values, **given):
    settings = options.checked(foveate.Attention(**given).settings)
    saliency, things = fuse(Percept({"bottom_up": values}), settings, None, still=True)
    return [
        complex(r.x * SIZE[0], r.y * SIZE[1]) for r in scanpath(things, saliency, SIZE, settings)
    ]


def places(result):
    return np.array([complex(focus.x, focus.y) for focus in result.foci])


def discs():
    image = np.full((480, 640, 3), 110, np.uint8)
    reds = [80 + 400j, 560 + 80j, 560 + 400j]
    for place in reds:
        cv2.circle(image, (int(place.real), int(place.imag)), 14, (20, 20, 220), -1)
    for x, color in (250, (255, 255, 255)), (390, (0, 230, 255)):
        cv2.circle(image, (x, 240), 24, color, -1)
    return image, reds


def test_after_the_winner_a_near_thing_comes_before_a_far_one_that_is_a_little_stronger():
    values = spot(85, 145) + 0.6 * spot(145, 145) + 0.65 * spot(335, 145)
    assert path_on(values, foci=9, center_bias=0) == pytest.approx(
        [85 + 145j, 145 + 145j, 335 + 145j], abs=2
    )
    assert path_on(values, model="thesis")[1] == pytest.approx(335 + 145j, abs=2)


def test_a_long_thing_takes_several_looks_and_none_twice():
    path = path_on(spot(185, 145, across=60), foci=4)
    assert np.imag(path) == pytest.approx([145] * 4, abs=1)
    assert min(abs(a - b) for a, b in itertools.combinations(path, 2)) > 0.06 * SIZE[0]


@pytest.mark.parametrize("seed", [None, 1])
def test_a_longer_path_begins_as_a_shorter_one(seed):
    image = popout.texture(3, contrast=50)
    short, long = (foveate.analyze(image, foci=n, seed=seed).foci for n in (3, 20))
    assert short == long[:3]
    assert len({focus.id for focus in long}) == len(long) > 5
    for x, y, (left, top, width, height) in ((f.x, f.y, f.box) for f in long):
        assert 0 <= left <= x < left + width <= 640
        assert 0 <= top <= y < top + height <= 480


def test_viewers_differ_and_each_makes_shorter_jumps_than_the_map_alone_would():
    values = sum(spot(x, y, 25, 25) for x in (70, 180, 290) for y in (70, 210))
    viewers = np.array([path_on(values, seed=seed, foci=10) for seed in range(30)])
    assert len(set(viewers[:, 0])) == 30
    assert path_on(values, seed=0, foci=10) == viewers[0].tolist()
    jumps, strangers = np.diff(viewers, axis=1), np.diff(viewers, axis=0)
    assert np.median(abs(jumps)) < 0.6 * np.median(abs(strangers))
    assert abs(jumps.real).mean() > abs(jumps.imag).mean()
    heights = values[viewers.imag.astype(int) // 10, viewers.real.astype(int) // 10]
    assert heights.mean() > 1.7 * values.mean()


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_matches_come_first(seed):
    image, reds = discs()
    result = foveate.analyze(image, target="red", foci=5, seed=seed)
    assert [focus.target for focus in result.foci[:3]] == ["red"] * 3
    assert all(abs(places(result)[:3] - red).min() < 8 for red in reds)
    assert len(result.foci) == 5


@pytest.mark.parametrize("kind", popout.STILL_KINDS)
def test_a_simulated_viewer_also_finds_the_odd_one_first(kind):
    for trial in range(3):
        image, place = popout.array(kind, trial)(0.6)
        assert abs(places(foveate.analyze(image, seed=trial))[0] - place) < 36


@pytest.mark.parametrize("seed", [None, 0])
def test_no_focus_falls_on_what_is_ignored_or_on_a_blank(seed):
    mask = np.zeros((480, 640), bool)
    mask[:, :333] = True
    result = foveate.analyze(popout.texture(3, contrast=50), ignore=mask, foci=60, seed=seed)
    assert places(result).real.min() > 332
    assert foveate.analyze(np.full((48, 64, 3), 90, np.uint8), seed=seed).foci == []


@pytest.mark.parametrize("seed", [-1, 1.5, "one"])
def test_a_bad_seed_is_named(seed):
    with pytest.raises((TypeError, ValueError), match="seed must be"):
        foveate.Attention(seed=seed)
