"""Cuts, and what only looks like one: changes of light, and far turns."""

import math

import cv2
import numpy as np
import pytest
from support import popout, worlds

import foveate
from foveate.kernels.pixels.pictures import resize
from foveate.models.default.change import Change
from foveate.models.default.planes import planes

LINES = np.arange(240)[:, None, None] / 240
LIGHTS = {
    "bands": lambda image, n: image * (1 + 0.1 * np.sin(6 * np.pi * LINES + 2.094 * n)),
    "slow bands": lambda image, n: image * (1 + 0.15 * np.sin(4 * np.pi * LINES + 0.9 * n)),
    "upright bands": lambda image, n: image * (1 + 0.1 * np.sin(np.arange(320)[:, None] / 17 + n)),
    "brighter": lambda image, n: image * (2.5 if n >= 8 else 1),
    "darker": lambda image, n: image * (0.4 if n >= 8 else 1),
    "flash": lambda image, n: image * 1.6 + 90 if n == 8 else image,
    "half a flash": lambda image, n: image + (n == 8) * (LINES < 0.5) * (image + 60),
    "whiteout": lambda image, n: image + 255 * (n in (8, 9)),
    "blackout": lambda image, n: image * (n not in (8, 9)),
}


def room(seed):
    image = popout.texture(seed, (320, 240), level=70, contrast=12)
    return cv2.rectangle(image, (190, 110), (215, 150), (15, 15, 95), -1).astype(float)


def watch(images, **options):
    attention = foveate.Attention(**options)
    return [attention.update(i.clip(0, 255).astype(np.uint8), n / 30) for n, i in enumerate(images)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("light", LIGHTS)
def test_a_change_of_light_is_no_cut_and_no_motion(light, seed):
    results = watch([LIGHTS[light](room(seed), n) for n in range(18)], inhibition=0)
    assert not any(result.cut for result in results)
    assert len({result.foci[0].id for result in results if result.foci}) == 1
    assert (
        max(result.maps[name].max() for result in results for name in ("motion", "flicker")) < 0.1
    )


def test_a_thing_that_moves_under_bands_is_still_seen():
    images = [cv2.circle(room(0), (60 + 2 * n, 60), 9, (130,) * 3, -1) for n in range(12)]
    last = watch([LIGHTS["slow bands"](image, n) for n, image in enumerate(images)])[-1]
    assert last.maps["motion"][:12, :14].max() > 0.5


@pytest.mark.parametrize("light", ["bands", "slow bands", "brighter", "darker", "flash"])
def test_a_cut_is_found_in_any_light(light):
    results = watch([LIGHTS[light](room(n >= 8), n) for n in range(14)])
    assert [n for n, result in enumerate(results) if result.cut] == [8]


def test_another_scene_after_the_dark_is_one_cut():
    results = watch([LIGHTS["blackout"](room(n >= 8), n) for n in range(14)])
    assert [n for n, result in enumerate(results) if result.cut] == [10]


@pytest.mark.parametrize("knows_lens", [False, True])
@pytest.mark.parametrize("degrees", [(10, 0), (-20, 12), (35, -10), (-48, 0), (0, 30)])
def test_without_a_pose_a_turn_is_followed_as_far_as_the_pictures_overlap(degrees, knows_lens):
    world, cue, size = worlds.mosaic(worlds.pictures(0)), Change(), worlds.SIZE_WH
    lens = worlds.CAMERA.pinhole(size) if knows_lens else None
    poses = [np.array([1, 0.15]), np.add(np.radians(degrees), (1, 0.15))]
    for n, pose in enumerate([poses[0]] * 4 + [poses[1]]):
        seen = planes(resize(worlds.photograph(world, *pose), (144, 112)))
        percept = cue.take(seen, n / 30, anew=not n, lens=lens)
    assert not percept.cut

    half = np.tan(np.radians(degrees) / 2) * worlds.FOCAL / size  # seen in both
    before = complex(0.5 - half[0], 0.5 + half[1])
    places = [(p.real * size[0], p.imag * size[1]) for p in (before, percept.motion.point(before))]
    rays = [aim.ray for aim in worlds.CAMERA.aim(places, size)]
    assert worlds.apart(*map(worlds.angles, rays, *np.transpose(poses), strict=True)) < 1


def test_a_turn_past_any_overlap_is_a_cut():
    world = worlds.mosaic(worlds.pictures(0))
    assert watch([worlds.photograph(world, pan, 0) for pan in (0, 0, math.pi / 2)])[-1].cut
