import functools
import itertools
import math

import numpy as np
import pytest

import foveate
from foveate.sources import demo
from foveate.sources.demo import DemoSource


def near(focus, place):
    return math.dist((focus.x, focus.y), place) < 80


def test_a_seed_gives_one_video_of_the_asked_length():
    first, again, other = (list(DemoSource(0.2, seed=seed)) for seed in (1, 1, 2))
    assert [(frame.index, frame.time) for frame in first] == [(n, n / 30) for n in range(6)]
    assert np.array_equal(first[5].image, again[5].image)
    assert not np.array_equal(first[5].image, other[5].image)
    assert not np.array_equal(first[5].image, first[4].image)


def test_it_can_run_for_ever_and_loops_without_a_jump():
    source = DemoSource(None)
    assert source.length is None and next(itertools.islice(source, 500, None)).index == 500
    seam = source.picture(demo.PERIOD - 1 / 30) != source.picture(demo.PERIOD)
    assert seam.mean() < 0.01


@pytest.mark.parametrize("seconds", [0, -1, math.nan, math.inf])
def test_an_impossible_length_is_refused(seconds):
    with pytest.raises(ValueError, match="positive"):
        DemoSource(seconds)


@functools.cache
def watch(**options):
    attention = foveate.Attention(**options)
    return [attention.update(frame.image, frame.time) for frame in DemoSource()]


def test_attention_visits_everything_that_the_scene_plants():
    results = [result for result in watch() if result.foci]

    def visited(place, start, end):
        return any(near(r.foci[0], place(r.time)) for r in results if start <= r.time < end)

    assert visited(lambda _: demo.GOLDEN_PAD, 0, 4)
    assert visited(demo.minnow_position, 5, 8)
    assert visited(lambda _: demo.CROSSED_LEAF, 8, 12)
    assert visited(lambda _: demo.FLOWER, demo.ONSET, demo.ONSET + 0.3)


def test_a_search_for_red_stays_on_the_koi():
    results = watch(target="red")
    assert np.mean([r.found and near(r.foci[0], demo.koi_position(r.time)) for r in results]) > 0.9


def test_it_can_start_anywhere():
    whole, rest = list(DemoSource(0.3)), list(DemoSource(0.3, start=0.2))
    assert [frame.index for frame in rest] == [6, 7, 8]
    assert np.array_equal(rest[0].image, whole[6].image)


def test_a_live_memory_does_not_cut_the_dwell_short():
    results = watch(memory=foveate.LiveMemory())
    shifts = [
        now.time for last, now in itertools.pairwise(results) if now.foci[0].id != last.foci[0].id
    ]
    early = [then for first, then in itertools.pairwise(shifts) if then - first < 0.35]
    assert len(shifts) > 10 and all(demo.ONSET <= time < demo.ONSET + 0.3 for time in early)


def test_a_things_cause_does_not_change_by_turns():
    foci = [result.foci[0] for result in watch()]
    changes = sum(a.id == b.id and a.cause != b.cause for a, b in itertools.pairwise(foci))
    assert changes < demo.PERIOD / 2
