import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.peaks import blobs as kernel


def blobs(match):
    return kernel.blobs(match, kernel.JOINED)[0]


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.integers(1, 40), st.floats(0, 1))
def test_blobs_are_opencvs_connected_components(seed, height, width, density):
    match = np.uint8(np.random.default_rng(seed).random((height, width)) < density) * 255
    _, labels, stats, _ = cv2.connectedComponentsWithStats(match, connectivity=4)
    found = blobs(match)
    assert len(found) == len(stats) - 1
    for x, y, left, top, right, bottom, area, mean, *_ in found:
        label = labels[int(y), int(x)]
        assert label > 0
        assert [left, top, right - left, bottom - top, area] == stats[label].tolist()
        assert mean == pytest.approx(1)


def test_the_point_is_the_centroid_of_a_solid_thing():
    match = np.zeros((40, 60), np.uint8)
    match[10:20, 30:45] = 200
    assert blobs(match)[0, :2] == pytest.approx([37.5, 15])


def test_the_point_of_a_ring_is_deep_in_the_ring_and_not_on_what_it_holds():
    match = cv2.circle(np.zeros((80, 80), np.uint8), (40, 40), 28, 255, 9)
    cv2.circle(match, (40, 40), 12, 255, -1)
    radii = sorted(np.hypot(x - 40.5, y - 40.5) for x, y in blobs(match)[:, :2])
    assert radii == pytest.approx([0, 28], abs=2)


def test_weak_pixels_join_a_thing_but_make_none():
    match = np.zeros((20, 40), np.uint8)
    match[5:15, 5:35] = 120
    assert len(blobs(match)) == 0
    match[5:15, 5:10] = match[5:15, 30:35] = 140
    assert len(blobs(match)) == 1


def test_a_thing_keeps_its_own_box_against_a_weakly_matching_wall():
    match = np.full((40, 60), 140, np.uint8)
    match[5:15, 40:50] = 250
    assert blobs(match)[:, 2:6].tolist() == [[40, 5, 50, 15]]


def test_a_stricter_join_parts_things_that_weak_pixels_hold_together():
    match = np.full((20, 40), 140, np.uint8)
    match[5:15, 5:10] = match[5:15, 30:35] = 250
    found, cores = kernel.blobs(match, 200)
    assert len(blobs(match)) == 1
    assert sorted(found[:, 2]) == [5, 30]
    assert [np.count_nonzero(cores == number) for number in (1, 2)] == [50, 50]
