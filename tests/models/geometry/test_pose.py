"""A head that moves fast, in a mosaic all the way round."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import worlds

import foveate
from foveate.models.geometry.pose import rotation_of

HEADS = {
    "jumps": {},
    "jumps, told late": {"noise": 0.5, "late": True},
    "turns": {"speed": 300, "noise": 0.5},
}
each_head = pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)


@pytest.fixture(scope="module")
def world():
    return worlds.mosaic(worlds.pictures(1))


@each_head
def test_a_head_that_goes_to_each_focus_explores(world, head):
    places, back = worlds.Head(world, inhibition=30, **head).explore(30)
    assert back <= 0.05
    assert 45 <= places <= 80  # more than one for each dwell would be dithering


@each_head
def test_an_id_survives_a_look_away_and_back(world, head):
    homes = [(pan, 0.3 * math.sin(5 * pan)) for pan in range(5)]
    robot = worlds.Head(world, **head)
    assert all(robot.keeps_its_id(home, np.add(home, (math.pi / 3, 0))) for home in homes)


@given(st.floats(-3, 3), st.floats(-1.2, 1.2), st.booleans())
def test_a_focus_says_which_pose_centers_it(pan, tilt, as_matrix):
    image = np.full((240, 320, 3), 90, np.uint8)
    image[50:70, 240:260] = 250
    pose = rotation_of((pan, tilt)).tolist() if as_matrix else (pan, tilt)
    focus = foveate.Attention(camera=worlds.CAMERA).update(image, 0, pose=pose).foci[0]
    expected = worlds.angles(focus.ray, pan, tilt)
    assert worlds.apart((focus.world_pan, focus.world_tilt), expected) < 1e-4
    assert focus.world_ray == pytest.approx(worlds.towards(*expected))


@pytest.mark.parametrize("speed", [300, math.inf])
def test_the_pictures_correct_a_late_and_noisy_pose(world, speed):
    head, errors = worlds.Head(world, speed=speed, noise=0.5, late=True), []
    for goal in [(0, 0)] * 10 + [(0.6, 0.2)] * 8 + [(0.1, -0.1)] * 8:
        result = head.look(goal)
        focus = result.foci[0]
        truth = worlds.angles(focus.ray, *head.pose)
        errors.append(worlds.apart((focus.world_pan, focus.world_tilt), truth))
        assert not result.cut
    assert max(errors) < 2 and np.mean(errors) < 0.7


def test_with_a_pose_a_cut_is_known_a_frame_later(world):
    attention = foveate.Attention(camera=worlds.CAMERA)
    images = [worlds.photograph(world, 0 if n < 4 else 3, 0) for n in range(7)]
    results = [attention.update(image, n / 30, pose=(0, 0)) for n, image in enumerate(images)]
    assert [n for n, result in enumerate(results) if not result.foci] == [4]
    assert [n for n, result in enumerate(results) if result.cut] == [5]


@pytest.mark.parametrize("model", ["default", "thesis"])
def test_before_a_blank_wall_the_pose_alone_carries_a_thing(model):
    world = np.full((800, 1600, 3), 90, np.uint8)
    world[390:410, 1540:1560] = 250
    head = worlds.Head(world, speed=200, model=model)
    results = [head.look(goal) for goal in [(0, 0)] * 5 + [(1.5, 0)] * 15 + [(0, 0)] * 15]
    assert results[0].foci[0].id == results[-1].foci[0].id
    assert not any(f.cause == "motion" for result in results for f in result.foci)


def test_a_frame_without_a_pose_loses_nothing(world):
    attention = foveate.Attention(camera=worlds.CAMERA, inhibition=0)
    pans = [0, 0, 0.2, 2, 2, 0, 0]
    results = [
        attention.update(
            worlds.photograph(world, pan, 0), n / 30, pose=None if n == 2 else (pan, 0)
        )
        for n, pan in enumerate(pans)
    ]
    assert results[2].foci[0].world_ray is None
    assert results[0].foci[0].id == results[-1].foci[0].id


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        ((1, 2, 3), "pan, tilt"),
        ((0, math.nan), "finite"),
        ("left", "pan, tilt"),
        (np.eye(4), "3×3"),
        (2 * np.eye(3), "not a rotation"),
        (-np.eye(3), "reflection"),
    ],
)
def test_a_bad_pose_is_named(pose, cause):
    with pytest.raises(ValueError, match=cause):
        foveate.Attention(camera=worlds.CAMERA).update(np.zeros((9, 9), np.uint8), 0, pose=pose)


def test_a_pose_needs_a_camera():
    with pytest.raises(ValueError, match="needs a camera"):
        foveate.Attention().update(np.zeros((9, 9), np.uint8), 0, pose=(0, 0))
