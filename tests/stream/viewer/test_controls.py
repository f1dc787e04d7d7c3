import pytest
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
