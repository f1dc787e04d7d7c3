"""Black bars are outside the picture."""

import cv2
import numpy as np
import pytest
from support import popout

import foveate
from foveate.kernels.pixels.bars import Bars, black_bars


def framed(rows, columns, black=0, time=0):
    image = popout.texture(1, contrast=6)
    cv2.ellipse(image, (round(300 + 60 * time), 280), (14, 30), 0, 0, 360, (60, 60, 60), -1)
    outside = np.ones((480, 640), bool)
    outside[rows : 480 - rows, columns : 640 - columns] = False
    image[outside] = black
    return image


@pytest.mark.parametrize("model", ["default", "thesis"])
@pytest.mark.parametrize(("rows", "columns", "black"), [(61, 0, 0), (0, 185, 16), (50, 70, 0)])
def test_the_focus_keeps_off_bars_and_their_edges(model, rows, columns, black):
    attention = foveate.Attention(model=model, inhibition=0)
    for time in np.arange(10) / 25:
        result = attention.update(framed(rows, columns, black, time), time)
        assert abs(complex(result.foci[0].x, result.foci[0].y) - (300 + 60 * time + 280j)) < 35
        assert result.saliency[0, 0] == 0


def test_a_bar_is_no_black_thing():
    image = popout.texture(1)
    image[:61] = image[-61:] = 0
    assert foveate.analyze(image, target="black").found is False


def test_bars_are_found_under_a_subtitle_and_kept_through_the_dark():
    image = cv2.putText(framed(60, 0), "Hello", (250, 460), 0, 1, (255, 255, 255), 2)
    assert black_bars(image, Bars()) == Bars(top=60, bottom=60)
    assert black_bars(np.zeros_like(image), Bars(60, 60)) == Bars(60, 60)
    assert black_bars(popout.texture(1), Bars(60, 60)) == Bars()


def test_things_on_a_black_ground_make_no_bars():
    image = np.zeros((112, 144, 3), np.uint8)
    image[40:70, 30:110] = 255
    assert black_bars(image, Bars()) == Bars()
    for x in range(10, 130, 20):
        image[10:100, x : x + 10] = 255
    assert black_bars(image, Bars())[:2] == (0, 0)
