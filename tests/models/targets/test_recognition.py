import pickle
from unittest import mock

import numpy as np
import onnx
import pytest
from support import photos
from support.things import RED, as_jpeg, ball, cone, drum, iou, paste, plain, wall

import foveate
from foveate import Target
from foveate.models.targets import file, looks, recognition

SIZE = 640, 480
LESSON = wall(SIZE)
BOX = paste(LESSON, (320, 240), (80, 120), drum())
DRUM = Target.learn(LESSON, boxes=BOX, name="drum")


def others(seed=1):
    """Things of the drum's own color."""
    image = wall(SIZE, seed)
    for x, draw in enumerate([plain("disc"), plain("box"), plain("triangle"), ball(), cone(RED)]):
        paste(image, (70 + 125 * x, 90), (90, 90) if x in (0, 3) else (70, 105), draw)
    return image


@pytest.mark.parametrize("model", ["default", "classic"])
@pytest.mark.parametrize(
    ("height", "light", "exposure"), [(48, 0.3, 1), (90, -0.6, 0.5), (220, 0, 1)]
)
def test_the_thing_is_found_and_others_of_its_color_are_not(model, height, light, exposure):
    image = others()
    assert not foveate.analyze(image, target=DRUM, model=model).found
    box = paste(image, (400, 330), (height / 1.5, height), drum(light=light))
    foci = foveate.analyze(as_jpeg(np.uint8(image * exposure)), target=DRUM, model=model).foci
    assert [focus.target for focus in foci] == ["drum", None, None]
    assert iou(foci[0].box, box) > 0.8


def test_a_thing_whose_brightest_channel_is_burnt_out_is_not_taken_for_a_flat_patch():
    image, draw = others(), drum((70, 60, 255))

    def burnt(x, y):
        mask, colors = draw(x, y)
        colors[..., 2] = 255
        return mask, colors

    box = paste(image, (400, 330), (60, 90), burnt)
    first = foveate.analyze(image, target=DRUM).foci[0]
    assert first.target == "drum"
    assert iou(first.box, box) > 0.8


def test_a_dull_thing_is_found_where_it_was_taught_and_not_in_other_photos():
    image = wall(SIZE)
    box = paste(image, (320, 240), (80, 120), drum((250, 245, 240)))
    target = Target.learn(image, boxes=box)
    assert target.strictness > 0.1
    assert DRUM.strictness == 0
    first = foveate.analyze(image, target=target).foci[0]
    assert first.target
    assert iou(first.box, box) > 0.8
    for photo in (photos.portrait(), photos.scenery(), photos.scenery("flower.jpg")):
        assert not foveate.analyze(photo, target=target).found


def test_a_color_alone_matches_them_all_and_is_stored_as_version_1():
    color = Target.learn(LESSON, boxes=BOX, color_only=True)
    assert sum(bool(f.target) for f in foveate.analyze(others(), target=color, foci=8).foci) == 5
    for target, version in ((color, "1"), (DRUM, "2")):
        metadata = onnx.load_from_string(target.to_bytes()).metadata_props
        assert {entry.key: entry.value for entry in metadata}["foveate.target.version"] == version


def test_things_of_one_color_each_get_their_own_name():
    image = others()
    paste(image, (400, 330), (60, 90), drum())
    pylon = Target.learn(image, boxes=(530, 33, 80, 115), name="pylon")
    foci = foveate.analyze(image, target=["red", DRUM, pylon], foci=8).foci
    names = {5 * round(focus.x / 5): focus.target for focus in foci if focus.target}
    assert names == {70: "red", 195: "red", 320: "red", 445: "red", 570: "pylon", 400: "drum"}


def test_on_video_it_is_followed_with_few_looks_and_lost_when_it_goes():
    attention, found = foveate.Attention(target=DRUM), []
    with mock.patch.object(looks, "look_of", wraps=looks.look_of) as look_of:
        for index in range(60):
            image = others()
            if 10 <= index < 45:
                paste(image, (100 + 8 * index, 330), (60, 90), drum())
            found.append(attention.update(image, index / 30).found)
    assert found == [10 <= index < 45 for index in range(60)]
    assert look_of.call_count < 60


def test_a_thing_that_takes_its_place_is_soon_found_out():
    attention, swapped = foveate.Attention(target=DRUM), wall(SIZE)
    paste(swapped, (320, 240), (80, 120), plain("triangle"))
    assert attention.update(LESSON, 0).found
    assert not [attention.update(swapped, index / 30).found for index in range(1, 16)][-1]


def test_looks_survive_a_file_and_a_pickle(tmp_path):
    DRUM.save(tmp_path / "drum.onnx")
    for again in (Target.load(tmp_path / "drum.onnx"), pickle.loads(pickle.dumps(DRUM))):
        assert again == DRUM
        assert foveate.analyze(LESSON, target=again).found
        assert not foveate.analyze(others(), target=again).found


def test_many_pictures_fit_in_a_file():
    count = file.MOST_PORTRAITS + 4
    small = LESSON[160:320, 240:400]
    target = Target.learn([small] * count, boxes=[(40, 20, 80, 120)] * count)
    assert len(target.looks.portraits) == file.MOST_PORTRAITS


def test_a_file_with_no_portrait_is_refused():
    net = onnx.load_from_string(DRUM.to_bytes())
    del net.metadata_props[:]
    with pytest.raises(ValueError, match="portraits can't be read"):
        Target(file.pack(net, "drum", "default", looks.Looks(0.0, [])))


def test_a_thing_is_parted_from_its_reflection():
    image = wall(SIZE)
    paste(image, (320, 340), (70, 100), plain("box", (30, 26, 115)))
    box = paste(image, (320, 240), (70, 105), drum())
    first = foveate.analyze(image, target=DRUM).foci[0]
    assert first.target == "drum"
    assert iou(first.box, box) > 0.7


def test_a_near_miss_draws_the_focus_but_is_not_found(monkeypatch):
    monkeypatch.setattr(recognition, "RECOGNIZED", 1.1)
    image = wall(SIZE)
    paste(image, (320, 240), (120, 120), ball((0, 255, 255)))
    paste(image, (560, 400), (40, 60), drum())
    assert foveate.analyze(image).foci[0].x < 400
    result = foveate.analyze(image, target=DRUM)
    assert (result.found, result.foci[0].target, result.foci[0].cause) == (False, None, "top_down")
    assert (result.foci[0].x, result.foci[0].y) == pytest.approx((560, 400), abs=15)
