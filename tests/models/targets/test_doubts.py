import cv2
import numpy as np
import pytest
from support.things import ball, paste, plain, wall

import foveate

# RGB, from pale and flushed to dark.
TONES = [(240, 195, 185), (232, 170, 160), (225, 160, 120), (190, 120, 85), (125, 70, 50)]


def person(tone):
    """A face with redder lips, and a neck in its shadow."""
    image, skin = wall((640, 480)), np.array(tone[::-1])
    paste(image, (320, 290), (70, 90), plain("box", skin * (0.55, 0.6, 0.72)))
    paste(image, (320, 190), (140, 180), ball(skin, glare=20))
    paste(image, (320, 235), (44, 16), plain("disc", skin * (0.78, 0.7, 0.88)))
    return cv2.GaussianBlur(image, (0, 0), 1)


@pytest.mark.parametrize("tone", TONES)
def test_skin_is_not_pink_red_or_orange(tone):
    assert not foveate.analyze(person(tone), target="pink,red,orange").found


@pytest.mark.parametrize("tone", TONES)
@pytest.mark.parametrize("blouse", [(245, 130, 175), (240, 175, 200)])
def test_a_pink_blouse_beside_it_is_pink(tone, blouse):
    image = person(tone)
    image[320:, 210:430] = blouse[::-1]
    (match,) = (focus for focus in foveate.analyze(image, target="pink").foci if focus.target)
    assert match.box == pytest.approx((210, 320, 220, 160), abs=8)


@pytest.mark.parametrize(
    ("name", "rgb"), [("red", (200, 30, 35)), ("orange", (250, 110, 30)), ("pink", (250, 105, 170))]
)
def test_a_ball_before_skin_keeps_its_color(name, rgb):
    image = person(TONES[2])
    paste(image, (320, 180), (36, 36), ball(rgb[::-1]))
    first = foveate.analyze(image, target=name).foci[0]
    assert first.target == name
    assert (first.x, first.y) == pytest.approx((320, 180), abs=3)


@pytest.mark.parametrize("bgr", [(30, 22, 100), (20, 20, 100)])
def test_a_dark_red_thing_before_a_beige_wall_is_no_shadow_on_skin(bgr):
    image = np.full((480, 640, 3), (140, 175, 205), np.uint8)
    paste(image, (320, 240), (40, 60), plain("box", bgr))
    assert foveate.analyze(image, target="red").found
