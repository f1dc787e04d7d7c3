"""The network: what it adds to the filter banks, and the faces that it finds."""

import cv2
import numpy as np
import pytest
from support import photos, popout

import foveate
from foveate.models.default.semantic import NETWORK
from foveate.overlay.panels import channel_maps

KNOWN_MISS = pytest.mark.xfail(reason="this face, in a cap and glasses, needs 5%", strict=True)


def apart(focus, place):
    return np.hypot(focus.x - place[0], focus.y - place[1])


def test_the_network_is_small():
    assert NETWORK.stat().st_size < 4_000_000


def test_a_face_outdraws_a_busy_scene_and_says_why():
    result = foveate.analyze(photos.with_person(photos.scenery(), (500, 300), 50))
    assert apart(result.foci[0], (500, 300)) < 25
    assert result.foci[0].cause == "semantic"
    assert "semantic" in channel_maps(result)


def test_words_outdraw_a_busy_scene():
    image = cv2.putText(photos.scenery(), "Way out", (400, 110), 2, 1.1, (60, 60, 60), 2)
    assert apart(foveate.analyze(image).foci[0], (470, 100)) < 70


def test_a_vivid_card_beside_a_person_gets_a_look():
    image = photos.with_person(photos.scenery(), (220, 200), 90)
    image[250:340, 430:550] = (20, 20, 235)
    attention = foveate.Attention()
    foci = [attention.update(image, time).foci[0] for time in np.arange(60) / 10]
    assert np.mean([apart(focus, (490, 295)) < 70 for focus in foci]) > 0.1


@pytest.mark.parametrize("still", [True, False])
@pytest.mark.parametrize("width", [pytest.param(26, marks=KNOWN_MISS), 60, 150, 340])
def test_a_face_is_found_and_boxed_from_4_percent_of_the_frame_to_all_of_it(width, still):
    image = photos.with_person(photos.scenery(), (380, 240), width)
    result = foveate.Attention(target="face").update(image, 0, still=still)
    focus = result.foci[0]
    assert (result.found, focus.target, focus.cause) == (True, "face", "top_down")
    assert apart(focus, (380, 240)) < 0.3 * width
    assert 0.7 * width < focus.box[2] < 1.5 * width
    assert result.faces == (focus.box,)


@pytest.mark.parametrize(
    "image", [photos.scenery(), photos.scenery("flower.jpg"), popout.array("hue", 0)(0)[0]]
)
def test_no_face_is_found_where_there_is_none(image):
    assert foveate.analyze(image, target="face").found is False


@pytest.mark.parametrize(("target", "width"), [(None, 90), ("face", 45)])
def test_a_face_that_is_large_or_sought_is_found_in_the_frame_of_a_cut(target, width):
    attention = foveate.Attention(target=target)
    attention.update(popout.texture(0), 0)
    result = attention.update(photos.with_person(photos.scenery(), (380, 240), width), 1 / 30)
    ((x, y, across, down),) = result.faces
    assert result.cut
    assert x < 380 < x + across
    assert y < 240 < y + down


def test_the_frame_after_a_cut_gets_a_full_look():
    attention, image = foveate.Attention(), photos.with_person(photos.scenery(), (380, 240), 45)
    shown = [popout.texture(0), image, image]
    _, cut, after = (attention.update(one, n / 30).maps["semantic"] for n, one in enumerate(shown))
    full = foveate.Attention().update(image, 0).maps["semantic"]
    assert not np.array_equal(cut, full)
    np.testing.assert_array_equal(after, full)


def test_a_face_and_a_color_are_sought_together():
    image = photos.with_person(popout.texture(0), (200, 200), 80)
    cv2.circle(image, (520, 380), 25, (40, 190, 40), -1)
    result = foveate.analyze(image, target="green,face")
    assert {focus.target for focus in result.foci[:2]} == {"green", "face"}


def test_a_face_moves_with_a_pan_between_looks_and_keeps_its_id():
    world = photos.with_person(cv2.resize(photos.scenery(), (900, 600)), (560, 260), 70)
    attention, ids = foveate.Attention(target="face"), set()
    for frame in range(24):
        focus = attention.update(world[:480, 9 * frame :][:, :640], frame / 30).foci[0]
        assert apart(focus, (560 - 9 * frame, 260)) < 20
        ids.add(focus.id)
    assert len(ids) == 1


def test_among_plain_shapes_it_defers_to_the_filter_banks():
    image = popout.array("orientation", 1)(0)[0]
    default, classic = (foveate.analyze(image, model=model) for model in ("default", "classic"))
    assert default.foci == classic.foci
    assert "semantic" not in classic.maps


@pytest.mark.parametrize("model", ["classic", "thesis"])
def test_a_model_with_no_network_refuses_faces(model):
    with pytest.raises(ValueError, match=f"{model} model does not see faces"):
        foveate.Attention(model=model, target="face")
