"""Holding a thing, dismissing one, and weighting the channels."""

import cv2
import numpy as np
import pytest
from support import popout, worlds

import foveate
from foveate.cli import main

PLACES = [(80, 60), (240, 70), (160, 180)]


def discs(*colors, shift=0):
    image = np.full((240, 320, 3), 110, np.uint8)
    for (x, y), color in zip(PLACES, colors, strict=False):
        cv2.circle(image, (x + shift * (y == 180), y), 11, color, -1, cv2.LINE_AA)
    return image


def which(focus):
    return int(np.linalg.norm(np.subtract(PLACES, (focus.x, focus.y)), axis=1).argmin())


WHITE, RED, DULL = (250, 250, 250), (30, 30, 210), (150, 150, 150)


def test_a_held_thing_keeps_the_focus_through_dwell_onset_and_a_blink_until_let_go():
    attention, image = foveate.Attention(explore=1), discs(WHITE, WHITE)
    _, second, *_ = attention.update(image, 0).foci
    assert attention.hold(second.id)
    blink = cv2.circle(image.copy(), PLACES[which(second)], 15, (110, 110, 110), -1)
    for n, seen in enumerate([image] * 20 + [blink] * 5 + [discs(WHITE, WHITE, RED)] * 20, 1):
        assert attention.update(seen, n / 30).foci[0].id == second.id
    assert attention.hold(None)
    assert attention.update(image, 1.6).foci[0].id != second.id


def test_a_held_thing_has_the_focus_again_when_the_head_turns_back():
    head = worlds.Head(worlds.mosaic(worlds.pictures(2)))
    held = head.look().foci[1].id
    head.attention.hold(held)
    assert all(head.look((2, 0)).foci[0].id != held for _ in range(15))
    assert all(head.look((0, 0)).foci[0].id == held for _ in range(15))


def test_a_dismissed_match_is_neither_a_focus_nor_found_until_it_is_held():
    attention = foveate.Attention(target="red", explore=1)
    match = attention.update(discs(WHITE, WHITE, RED), 0).foci[0]
    assert match.target and attention.dismiss(match.id)
    for n in range(1, 40):
        result = attention.update(discs(WHITE, WHITE, RED, shift=n), n / 10)
        assert not result.found and {which(focus) for focus in result.foci} == {0, 1}
    attention.hold(match.id)
    result = attention.update(discs(WHITE, WHITE, RED, shift=40), 4)
    assert result.found and result.foci[0].id == match.id


def test_an_unknown_id_changes_nothing():
    attention = foveate.Attention()
    _, second, *_ = attention.update(discs(WHITE, WHITE), 0).foci
    attention.hold(second.id)
    assert not attention.hold(99) and not attention.dismiss(99)
    assert attention.update(discs(WHITE, WHITE), 0.03).foci[0].id == second.id
    with pytest.raises(TypeError, match="id must be"):
        attention.dismiss(second)


def test_a_weight_makes_it_look_at_what_moves_or_not(monkeypatch):
    # Each map is then of its own frame alone, as a picture's is.
    monkeypatch.setattr("foveate.models.default.saliency.Saliency.rate", 1000)
    monkeypatch.setattr("foveate.models.default.saliency._LINGERING", 1e-6)
    images = [discs(RED, WHITE, DULL, shift=n) for n in range(20)]

    def watch(**channels):
        attention = foveate.Attention(
            model="classic", inhibition=0, dwell=0, channels=channels, center_bias=0
        )
        return [attention.update(image, n / 30) for n, image in enumerate(images)][10:]

    assert {(which(r.foci[0]), r.foci[0].cause) for r in watch(motion=3)} == {(2, "motion")}
    still = foveate.analyze(images[-1], model="classic", center_bias=0).saliency
    assert abs(watch()[-1].saliency - still).max() > 0.1
    np.testing.assert_allclose(watch(motion=0, flicker=0)[-1].saliency, still, atol=1e-3)


@pytest.mark.parametrize("model", ["default", "classic", "thesis"])
def test_a_weight_moves_between_color_and_intensity(model):
    image = discs((60, 80, 190), WHITE)
    for name, other, winner in (("color", "intensity", 0), ("intensity", "color", 1)):
        first = foveate.analyze(image, model=model, channels={name: 3, other: 0}).foci[0]
        assert which(first) == winner and first.cause != other


def test_weights_of_one_change_nothing():
    image = popout.five_objects(0)(0)[0]
    plain, weighted = (
        foveate.analyze(image, channels=c) for c in ({}, {"color": 1, "semantic": 1})
    )
    np.testing.assert_allclose(plain.saliency, weighted.saliency, atol=1e-4)


@pytest.mark.parametrize("word", ["smell=1", "motion", "motion=-1", "motion=nan"])
def test_a_bad_channel_is_one_line(tmp_path, capsys, word):
    cv2.imwrite(photo := str(tmp_path / "photo.png"), discs(WHITE))
    assert main(["run", photo, "--data", "-", "--channel", word]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert word.partition("=")[0] in line


def test_without_its_semantic_channel_the_default_model_is_the_classic_one(monkeypatch):
    monkeypatch.setattr("foveate.models.default.blend.trust", lambda _: 1.0)  # as for a photo
    image = popout.five_objects(0)(0)[0]
    classic = foveate.analyze(image, model="classic").saliency
    assert abs(foveate.analyze(image).saliency - classic).max() > 0.05
    without = foveate.analyze(image, channels={"semantic": 0}).saliency
    np.testing.assert_allclose(without, classic, atol=1e-3)
