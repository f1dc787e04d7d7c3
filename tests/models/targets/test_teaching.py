import cv2
import numpy as np
import pytest
from support.color_scenes import LIGHTS, first_focus_on, scene

import foveate
from foveate import Target
from foveate.models.targets.marks import examples
from foveate.sources.demo import GOLDEN_PAD, DemoSource

TEAL = (20, 150, 150)  # a color with no name among the eleven
OTHERS = ["red", "green", "blue", "yellow", "white", "black"]
IMAGE, (MASK, *_) = scene([TEAL, *OTHERS], 100)
MARKS = {
    "masks": MASK,
    "boxes": cv2.boundingRect(np.uint8(MASK)),
    "points": np.argwhere(MASK).mean(axis=0)[::-1],
}
POND, WATER = DemoSource().picture(1), (640, 380)


@pytest.mark.parametrize("way", MARKS)
def test_one_picture_teaches_a_color_for_other_scenes_and_lights(way):
    target = Target.learn(IMAGE, **{way: MARKS[way]}, name="kettle", color_only=True)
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


@pytest.mark.parametrize("color_only", [False, True])
def test_a_decoy_of_a_nearby_color_is_not_found(color_only):
    decoy, _ = scene([(20, 160, 115)] * 12, 1)
    target = Target.learn(IMAGE, MASK, color_only=color_only)
    assert first_focus_on(IMAGE, MASK, target)
    assert not foveate.analyze(decoy, target=target).found


def test_a_picture_with_an_empty_mask_teaches_what_it_is_not():
    decoy, _ = scene([(20, 155, 140)] * 12, 1)
    assert foveate.analyze(decoy, target=Target.learn(IMAGE, MASK)).found
    wiser = Target.learn([IMAGE, decoy], [MASK, np.zeros_like(MASK)])
    assert first_focus_on(IMAGE, MASK, wiser)
    assert not foveate.analyze(decoy, target=wiser).found


def test_a_swatch_with_no_scene_around_it_teaches_a_color_but_no_thing():
    swatch = np.full((20, 20, 3), TEAL[::-1], np.uint8)
    assert first_focus_on(IMAGE, MASK, Target.learn(swatch, boxes=(0, 0, 20, 20), color_only=True))
    with pytest.raises(ValueError, match="whole picture"):
        Target.learn(swatch, boxes=(0, 0, 20, 20))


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


def test_a_thing_like_much_of_its_scene_is_refused():
    image, _ = scene([], 0)
    image[:, :120] = image[100:140, 200:240] = TEAL
    with pytest.raises(ValueError, match="of the rest of the scene has the marked thing's colors"):
        Target.learn(image, boxes=(195, 95, 50, 50))


@pytest.mark.parametrize("options", [{}, {"color_only": True}, {"model": "thesis"}])
@pytest.mark.parametrize(
    ("mark", "reason"),
    [
        ({"points": WATER}, "background|stands out"),
        ({"boxes": (*WATER, 60, 40)}, "stands out|too small"),
        ({"boxes": (*GOLDEN_PAD, 6, 4)}, "too small"),
        ({"boxes": (0, 0, 1280, 720)}, "whole picture"),
        ({"masks": np.ones((720, 1280))}, "whole picture"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_reason(mark, reason, options):
    with pytest.raises(ValueError, match=reason):
        Target.learn(POND, **mark, **options)


def test_a_bad_mark_among_several_is_named():
    with pytest.raises(ValueError, match="in picture 2, the marked thing is too small"):
        Target.learn([IMAGE, IMAGE], boxes=[MARKS["boxes"], (5, 5, 6, 4)])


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
