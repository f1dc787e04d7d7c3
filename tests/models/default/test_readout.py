"""The default model: what pops out."""

import numpy as np
import pytest
from support import popout

import foveate
from foveate.models.default.readout import READOUT

with_and_without_network = pytest.mark.parametrize("model", ["default", "classic"])


@with_and_without_network
@pytest.mark.parametrize("kind", popout.STILL_KINDS + popout.MOVING_KINDS)
def test_the_odd_one_pops_out(kind, model):
    hits = [popout.finds_the_odd_one(kind, seed, model=model) for seed in range(100)]
    assert np.mean(hits) >= 0.95


@with_and_without_network
def test_a_bar_of_another_brightness_pops_out(model):
    assert np.mean([popout.finds_the_odd_bar(seed, model=model) for seed in range(100)]) >= 0.95


@with_and_without_network
def test_equal_things_score_alike_anywhere(model):
    assert min(popout.equal_things(seed, model=model) for seed in range(40)) >= 0.85


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("gray", "color"),
        ("orientation", "orientation"),
        ("motion", "motion"),
        ("flicker", "flicker"),
    ],
)
def test_the_cause_is_the_channel_in_which_it_is_odd(kind, cause):
    causes = []
    for seed in range(10):
        at, attention = popout.array(kind, seed), foveate.Attention(dwell=0, inhibition=0)
        results = [attention.update(at(time)[0], time) for time in np.arange(10) / 15]
        causes.append(results[-1].foci[0].cause)
    assert causes.count(cause) >= 8


def test_the_readout_is_small():
    assert READOUT.stat().st_size < 500_000


@pytest.mark.parametrize("size_wh", [(640, 480), (1920, 1080), (720, 1280), (500, 500), (600, 400)])
def test_the_map_keeps_the_frames_aspect(size_wh):
    rows, columns = foveate.analyze(popout.texture(0, size_wh)).saliency.shape
    assert columns / rows == pytest.approx(size_wh[0] / size_wh[1], rel=0.04)
