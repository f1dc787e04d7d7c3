"""The default model: what pops out, and what does not read as motion."""

import cv2
import numpy as np
import pytest
from support import popout

import foveate
from foveate.models.default.readout import READOUT


@pytest.mark.parametrize("kind", popout.STILL_KINDS + popout.MOVING_KINDS)
def test_the_odd_one_pops_out(kind):
    assert np.mean([popout.finds_the_odd_one(kind, seed) for seed in range(100)]) >= 0.9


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


def spoiled(image, time, random):
    """With sensor noise, a hunting exposure and heavy compression."""
    noisy = image * (1 + 0.2 * np.sin(5 * time)) + 6 * random.standard_normal(
        image.shape, np.float32
    )
    jpeg = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 40])
    return cv2.imdecode(jpeg[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize("seed", range(3))
def test_a_poor_camera_on_a_still_scene_shows_no_motion_and_no_jitter(seed):
    image, random = popout.five_objects(seed)(0)[0], np.random.default_rng(seed)
    attention = foveate.Attention(inhibition=0)
    results = [attention.update(spoiled(image, t, random), t) for t in np.arange(45) / 30]
    assert (
        max(result.maps[name].max() for result in results for name in ("motion", "flicker")) < 0.1
    )
    assert len({result.foci[0].id for result in results}) == 1
    assert np.ptp([(result.foci[0].x, result.foci[0].y) for result in results], axis=0).max() < 3


@pytest.mark.parametrize(
    "flow",
    [
        [[0, 0, 20], [0, 0, 0], [0, 0, 0]],
        [[0, 0, -400], [0, 0, 150], [0, 0, 0]],
        [[0.3, 0, 0], [0, 0.3, 0], [0, 0, 0]],
        [[0, -0.3, 0], [0.3, 0, 0], [0, 0, 0]],
        [[0, 0, 200], [0, 0, 0], [-0.001, 0, 0]],
    ],
    ids=["creep", "sweep", "zoom", "roll", "turn of a wide lens"],
)
def test_the_cameras_own_motion_is_not_motion(flow):
    world, attention = popout.texture(3, (1600, 1200), contrast=40), foveate.Attention()
    for time in np.arange(15) / 30:
        view = np.array([[1, 0, 320], [0, 1, 240], [0, 0, 1]]) @ (np.eye(3) + np.array(flow) * time)
        view = view @ [[1, 0, -800], [0, 1, -600], [0, 0, 1]]
        result = attention.update(cv2.warpPerspective(world, view, (640, 480)), time)
        assert max(result.maps["motion"].max(), result.maps["flicker"].max()) < 0.15


def test_one_thing_before_a_blank_wall_is_not_taken_for_a_pan():
    attention = foveate.Attention()
    for time in np.arange(15) / 30:
        image = np.full((480, 640, 3), 90, np.uint8)
        popout.paint(image, popout.COMPACT[1] * 50 + 200 + 240j + 90 * time, (220, 220, 220))
        result = attention.update(image, time)
    assert result.maps["motion"].max() > 0.5
