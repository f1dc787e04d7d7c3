"""What reads as motion, and what as the camera's own."""

import cv2
import numpy as np
import pytest
from support import popout

import foveate
from foveate.kernels.pixels.pictures import resize
from foveate.models.default.change import Change
from foveate.models.default.planes import planes
from foveate.models.geometry.scene_motion import STILL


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


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_the_scenes_motion_follows_a_roll_and_a_zoom(rate):
    world, cue, motion = popout.texture(3, contrast=40), Change(), STILL
    for time in np.arange(rate + 1) / rate:
        view = cv2.getRotationMatrix2D((319.5, 239.5), 15 * time, 1 + 0.3 * time)
        image = cv2.warpAffine(world, view, (640, 480), borderMode=cv2.BORDER_REFLECT)
        seen = planes(resize(image, (144, 112)))
        motion = motion.then(cue.take(seen, time, anew=not time).motion)
    x, y = view @ (480, 120, 1) / (640, 480)
    assert abs(complex(x, y) - (0.75 + 0.25j)) > 0.1
    assert abs(motion.point(0.75 + 0.25j) - complex(x, y)) < 0.025
