import dataclasses

import pytest
from support.table import DULL, table
from support.things import drum, paste, wall

import foveate
from foveate.viewer.controls import Controls


def test_a_refused_lesson_keeps_the_target_and_the_model():
    image, attention = wall((640, 480)), foveate.Attention(target="red")
    paste(image, (320, 240), (80, 120), drum((250, 250, 250)))
    controls, frame = Controls(attention), foveate.Frame(image, 0)
    with pytest.raises(ValueError, match="whole picture"):
        controls.teach(frame, [0, 0, 1, 1])
    assert controls.state()["targets"] == ["red"]

    assert controls.teach(frame, [0.42, 0.36, 0.58, 0.64]) == "Searching for object-1."
    with pytest.raises(ValueError, match="do not set it apart"):  # that model has no white
        controls.set("model", "thesis")
    assert (attention.model, controls.state()["targets"]) == ("default", ["object-1"])


def test_a_target_from_a_file_is_kept_when_a_color_is_picked_and_keeps_its_looks_when_renamed():
    image = table()
    mug = foveate.Target.learn(image, points=[DULL], name="mug")
    attention = foveate.Attention(target=mug)
    controls = Controls(attention)
    controls.set("target", "red")
    controls.combine(1)
    for name in "", "red", "#123456", "two\nlines", "x" * 33:
        with pytest.raises(ValueError, match="name"):
            controls.rename(1, name)
    controls.rename(1, " cup ")

    assert controls.state()["targets"] == ["red", "cup"]
    before, after = (foveate.analyze(image, target=t).foci[0] for t in (mug, attention.target[1]))
    assert dataclasses.replace(before, target="cup") == after
    assert "can't search for cup" in controls.set("model", "thesis")
    assert controls.state()["targets"] == ["red"] and not controls.state()["shelf"][0]["usable"]
