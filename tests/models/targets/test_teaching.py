import cv2
import numpy as np
import pytest
from support.color_scenes import LIGHTS, first_focus_on, scene

import foveate
from foveate import Target
from foveate.models.targets.marks import examples

TEAL = (20, 150, 150)  # a color with no name among the eleven
OTHERS = ["red", "green", "blue", "yellow", "white", "black"]
IMAGE, (MASK, *_) = scene([TEAL, *OTHERS], 100)
MARKS = {
    "masks": MASK,
    "boxes": cv2.boundingRect(np.uint8(MASK)),
    "points": np.argwhere(MASK).mean(axis=0)[::-1],
}


@pytest.mark.parametrize("way", MARKS)
def test_one_picture_teaches_it_for_other_scenes_and_lights(way):
    target = Target.learn(IMAGE, **{way: MARKS[way]}, name="kettle")
    assert target.name == "kettle"
    for seed, light in enumerate(LIGHTS):
        image, masks = scene([TEAL, *OTHERS, "purple", "orange"], seed, light)
        assert first_focus_on(image, masks[0], target)
        absent, _ = scene(["red", "yellow", "white", "purple", "orange", "pink"], seed, light)
        assert not foveate.analyze(absent, target=target).found


@pytest.mark.parametrize("way", MARKS)
@pytest.mark.parametrize("zoom", [1, 5])
def test_every_mark_selects_the_thing_at_any_size(way, zoom):
    image, mask = (array.repeat(zoom, axis=0).repeat(zoom, axis=1) for array in (IMAGE, MASK))
    marks = dict.fromkeys(MARKS) | {way: mask if way == "masks" else zoom * np.array(MARKS[way])}
    ((_, chosen),) = examples(image, **marks)
    chosen = cv2.resize(chosen, MASK.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
    assert (chosen & MASK).sum() / (chosen | MASK).sum() > 0.7


def test_masks_as_people_store_them_teach_the_same_target():
    white = np.uint8(MASK) * 255
    target = Target.learn(IMAGE, MASK)
    for mask in (np.uint8(MASK), np.dstack([white] * 3), white | 3, MASK * 1.0, [MASK], MASK[None]):
        assert Target.learn(IMAGE, mask) == target


def test_a_picture_with_an_empty_mask_teaches_what_it_is_not():
    decoy, _ = scene([(20, 160, 130)] * 12, 1)
    assert foveate.analyze(decoy, target=Target.learn(IMAGE, MASK)).found
    wiser = Target.learn([IMAGE, decoy], [MASK, np.zeros_like(MASK)])
    peaks = [
        foveate.analyze(image, target=wiser).maps["top_down"].max() for image in (decoy, IMAGE)
    ]
    assert peaks[0] < peaks[1] - 0.2


def test_a_swatch_with_no_scene_around_it_will_do():
    target = Target.learn(np.full((20, 20, 3), TEAL[::-1], np.uint8), boxes=(0, 0, 20, 20))
    assert first_focus_on(IMAGE, MASK, target)


def test_the_thesis_model_is_taught_the_same_way():
    image, masks = scene(["purple", *OTHERS], 100)
    target = Target.learn(image, masks[0], name="red", model="thesis")
    for seed in range(3):
        image, masks = scene(["purple", *OTHERS], seed)
        top_down = foveate.analyze(image, target=target, model="thesis").maps["top_down"]
        top_down = cv2.resize(top_down, image.shape[1::-1])
        assert top_down.max() >= 0.5
        assert masks[0].flat[top_down.argmax()]
    with pytest.raises(ValueError, match="works with the thesis model"):  # whatever its name
        foveate.Attention(target=target)


def test_a_thing_like_its_scene_is_reported(caplog):
    image, _ = scene([], 0)
    with pytest.raises(ValueError, match="do not set it apart"):
        Target.learn(image[..., 0], boxes=(100, 100, 40, 40), model="thesis")
    image[:, :120] = TEAL
    Target.learn(image, boxes=(40, 100, 40, 40))
    assert "of the rest of the scene matches too" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "in one way"),
        ({"masks": MASK, "points": (1, 1)}, "in one way"),
        ({"masks": [MASK, MASK]}, "one mark for each picture"),
        ({"masks": MASK.T}, "240 rows and 320 columns"),
        ({"masks": "mask.png"}, "must be an array"),
        ({"masks": np.zeros_like(MASK)}, "nothing is marked"),
        ({"boxes": (400, 0, 10, 10)}, "covers none of the 320×240"),
        ({"boxes": (10, 10, 0, 10)}, "covers none"),
        ({"boxes": (10, 10)}, "x, y, width, height"),
        ({"points": (-1, 5)}, "outside the 320×240"),
        ({"points": (np.nan, 5)}, "the numbers"),
        ({"masks": MASK, "name": "a\nb"}, "one line of text"),
        ({"masks": MASK, "model": "other"}, "unknown model"),
    ],
)
def test_a_bad_mark_names_the_fix(options, message):
    with pytest.raises(ValueError, match=message):
        Target.learn(IMAGE, **options)
