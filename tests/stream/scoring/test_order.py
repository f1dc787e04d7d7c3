import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foveate.scoring.order import compare

SIZE, DEGREE = (800, 600), 25


def paths(seed, *lengths):
    random = np.random.default_rng(seed)
    return [random.uniform(0, 400, n) + 1j * random.uniform(0, 300, n) for n in lengths]


def against(a, b):
    return compare(a, [b], ["p"], SIZE, DEGREE)[0]


def best_alignment(a, b, gain):
    return max(
        sum(map(gain, ours, theirs))
        for count in range(min(len(a), len(b)) + 1)
        for ours in itertools.combinations(a, count)
        for theirs in itertools.combinations(b, count)
    )


def multimatch(a, b):
    u, v, diagonal = np.diff(a), np.diff(b), 1000

    @cache
    def cheapest(i, j):
        before = [(k, m) for k, m in [(i - 1, j), (i, j - 1), (i - 1, j - 1)] if min(k, m) >= 0]
        cost, pairs = min((cheapest(*pair) for pair in before), default=(0, ()))
        return cost + abs(u[i] - v[j]), (*pairs, (i, j))

    i, j = np.transpose(cheapest(len(u) - 1, len(v) - 1)[1])
    differences = (
        abs(u[i] - v[j]) / (2 * diagonal),
        abs(np.angle(u[i] / v[j])) / np.pi,
        abs(abs(u[i]) - abs(v[j])) / diagonal,
        abs(a[i] - b[j]) / diagonal,
    )
    return 1 - np.median(differences, axis=1)


@settings(deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(3, 6), st.integers(3, 6))
def test_the_measures_are_their_papers(seed, ours, theirs):
    a, b = paths(seed, ours, theirs)
    bins = [
        np.floor((p.real + 0.5) * 0.015) + 1j * np.floor((p.imag + 0.5) * 0.015) for p in (a, b)
    ]
    scanmatch = best_alignment(*bins, lambda p, q: 3.5 - abs(p - q)) / (3.5 * max(ours, theirs))
    order = against(a, b)
    assert order.scanmatch == pytest.approx(scanmatch)
    assert order[2:6] == pytest.approx(multimatch(a, b))
    assert order.jump == pytest.approx(np.median(abs(np.diff(a))) / DEGREE)


def test_places_count_in_order_and_staring_earns_nothing():
    line = np.arange(7) * 100 + 50j
    assert against(line, line)[:6] == pytest.approx([5, 1, 1, 1, 1, 1])
    assert against(line[4::-1], line).in_common == 1
    assert against(line[[0, 2, 1, 4]] + 49, line).in_common == 3
    assert against(line[[1, 1, 1, 1]], line[[1, 1, 1, 1]]).in_common == 1


@pytest.mark.filterwarnings("error")
def test_a_viewer_is_not_compared_with_themself_nor_a_single_look_by_its_saccades():
    a, b, c = paths(0, 4, 4, 1)
    model, people = compare(None, [a, a, b], "ppq", SIZE, DEGREE)
    assert np.isnan(model).all()
    assert people[:6] == pytest.approx(against(a, b)[:6])
    assert np.isnan(against(c, a)).tolist() == [False] * 2 + [True] * 5
