import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.things import RED, as_jpeg, ball, cone, drum, iou, paste, plain, wall

import foveate
from foveate.cli import main

HD = wall((1920, 1080))
TINTS = {
    "green": (-12, 25, -12),
    "red": (-15, -15, 30),
    "blue": (35, -5, -15),
    "purple": (30, -12, 15),
}


def matches(image, target="red", **options):
    return [f for f in foveate.analyze(image, target=target, foci=8, **options).foci if f.target]


@given(st.floats(40, 280), st.floats(40, 200), st.integers(6, 60))
def test_a_shiny_ball_is_placed_and_boxed_whatever_its_size(x, y, side):
    image = wall((320, 240))
    box = paste(image, (x, y), (side, side), ball())
    (match,) = matches(image, min_size=6)
    assert (match.x, match.y) == pytest.approx((x, y), abs=0.75)
    assert side < 24 or iou(match.box, box) > 0.85


@pytest.mark.parametrize(("side", "min_size"), [(6, 6), (9, 6), (20, None), (48, None), (400, 6)])
def test_a_ball_is_placed_in_a_1080p_jpeg(side, min_size):
    for center in np.random.default_rng(side).uniform(300, 700, (3, 2)):
        image = HD.copy()
        paste(image, center, (side, side), ball())
        (match,) = matches(as_jpeg(image), min_size=min_size)
        assert (match.x, match.y) == pytest.approx(center, abs=1.5)


def test_what_is_well_under_min_size_is_not_found():
    image = HD.copy()
    paste(image, (900, 500), (10, 10), ball())
    assert not matches(image)
    assert not matches(image, min_size=30)
    assert matches(image, min_size=10)


@pytest.mark.parametrize("value", [3, -1, np.nan])
def test_a_min_size_below_four_is_refused(value):
    with pytest.raises(ValueError, match="min_size must be a finite number from 4"):
        foveate.Attention(min_size=value)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("height", [60, 160])
def test_a_striped_cone_is_one_match(turns, height):
    image = wall((640, 480))
    paste(image, (320, 240), (0.55 * height, height), cone())
    image = np.rot90(image, turns)
    (match,) = matches(image, "orange")
    assert iou(match.box, cv2.boundingRect(np.uint8(np.ptp(image, axis=2) > 60))) > 0.85


def test_a_rail_does_not_divide_a_drum():
    image = wall((640, 480))
    box = paste(image, (320, 240), (80, 120), drum())
    (match,) = matches(cv2.line(image, (0, 170), (640, 270), (30, 30, 30), 9))
    assert iou(match.box, box) > 0.85


@pytest.mark.parametrize("draw", [ball(), plain("box")])
def test_two_things_with_their_backdrop_between_them_stay_two(draw):
    image = wall((640, 480))
    for x in (290, 350):
        paste(image, (x, 240), (48, 48), draw)
    assert sorted(match.x for match in matches(image)) == pytest.approx([290, 350], abs=1)


def test_the_point_of_a_ring_is_on_the_ring():
    image = cv2.circle(wall((640, 480)), (320, 240), 80, RED, 20)
    (match,) = matches(image)
    assert tuple(image[round(match.y), round(match.x)]) == RED


def test_an_ignored_thing_does_not_join_the_one_beside_it():
    image, body = wall((640, 480)), np.zeros((480, 640), bool)
    image[400:], body[400:] = RED, True
    paste(image, (320, 372), (60, 60), ball())
    (match,) = matches(image, ignore=body)
    assert (match.x, match.y) == pytest.approx((320, 372), abs=12)
    assert match.box[2] < 100


@pytest.mark.parametrize("name", TINTS)
def test_noise_in_the_dark_has_no_color_but_a_dim_thing_has(name):
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        night = 25 + cv2.resize(rng.normal(0, 7, (60, 80, 3)), (320, 240))
        found.append(foveate.analyze(np.uint8(night.clip(0)), target=name).found)
    assert sum(found) <= 1
    night[100:130, 100:130] += TINTS[name]
    assert matches(np.uint8(night.clip(0)), name)[0].x == pytest.approx(114.5, abs=3)


def test_noise_that_a_codec_has_thinned_has_no_color_either(tmp_path):
    rng, path = np.random.default_rng(1), str(tmp_path / "night.mp4")
    with av.open(path, "w") as clip:
        stream = clip.add_stream("libx264", 25, width=320, height=240)
        for _ in range(25):
            night = 25 + cv2.resize(rng.normal(0, 7, (60, 80, 3)), (320, 240))
            clip.mux(stream.encode(av.VideoFrame.from_ndarray(np.uint8(night.clip(0)), "bgr24")))
        clip.mux(stream.encode())
    attention = foveate.Attention(target="green")
    with foveate.open(path) as frames:
        assert sum(attention.update(frame).found for frame in frames) <= 1


def test_a_ball_that_comes_to_rest_is_reported_where_it_is():
    attention = foveate.Attention(target="red")
    for index in range(45):
        image = HD.copy()
        paste(image, (min(900 + 3 * index, 930), 500), (48, 48), ball())
        focus = attention.update(image, index / 30).foci[0]
    assert (focus.x, focus.y) == pytest.approx((930, 500), abs=0.3)


def test_a_reduced_picture_is_searched_in_the_frames_coordinates():
    image, attention = HD.copy(), foveate.Attention(target="red")
    paste(image, (900, 500), (60, 60), ball())
    assert attention.input_size((1920, 1080)) == (1920, 1080)
    small = cv2.resize(image, foveate.Attention().input_size((1920, 1080)), None, 0, 0, 3)
    focus = attention.update(small, 0, size_wh=(1920, 1080)).foci[0]
    assert focus.target == "red"
    assert (focus.x, focus.y) == pytest.approx((900, 500), abs=6)


def test_the_command_takes_min_size(tmp_path, capsys):
    image = HD.copy()
    paste(image, (900, 500), (8, 8), ball())
    cv2.imwrite(path := str(tmp_path / "ball.png"), image)
    for words, found in (([], "false"), (["--min-size", "6"], "true")):
        assert main(["run", path, "--target", "red", "--data", "-", *words]) == 0
        assert f'"found":{found}' in capsys.readouterr().out.replace(" ", "")
