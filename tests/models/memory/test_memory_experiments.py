"""The experiments of Endoh, Goto and Toriu, each over ten layouts in five fonts."""

import pytest
from support.letters import CELL, CELLS, FONTS, experiments, search_array, standings

import foveate


@pytest.fixture(scope="module", params=FONTS)
def ratios(request):
    return {
        name: standings(foveate.Memory.learn(learned), *items)
        for name, (learned, *items) in experiments(request.param).items()
    }


def test_the_odd_orientation_pops_out(ratios):
    assert ratios["odd orientation"].min() > 2.5


def test_a_reversed_n_among_ns_stands_out_more_than_the_reverse(ratios):
    assert ratios["reversed N among Ns"].min() > 2
    assert ratios["reversed N among Ns"].mean() > 1.3 * ratios["N among reversed Ns"].mean()


def test_an_upright_2_stands_out_more_than_a_rotated_one(ratios):
    assert ratios["2 among 5s"].mean() > ratios["rotated 2 among rotated 5s"].mean()
    assert ratios["2 among 5s"].mean() > 1.4


def test_learning_rotated_2s_makes_the_search_asymmetric(ratios):
    assert ratios["rotated 5 among learned rotated 2s"].min() > 2.5
    assert ratios["learned rotated 2 among rotated 5s"].max() < 1.3


@pytest.mark.parametrize("model", ["default", "thesis"])
def test_with_memory_attention_finds_the_reversed_n(model):
    learned, *items = experiments("DejaVuSerif")["reversed N among Ns"]
    memory = foveate.Memory.learn(learned)
    for seed in range(5):
        picture, place = search_array(*items, seed)
        focus = foveate.analyze(picture, memory=memory, model=model).foci[0]
        assert (focus.y // CELL, focus.x // CELL) == divmod(place, CELLS)
        assert focus.cause == "novelty"
