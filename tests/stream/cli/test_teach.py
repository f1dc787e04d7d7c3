import cv2
import numpy as np
import pytest
from support.color_scenes import first_focus_on, scene

from foveate import Target
from foveate.cli import main

SCENES = [scene([(20, 150, 150), "red", "yellow"], seed) for seed in range(3)]
BOX = cv2.boundingRect(np.uint8(SCENES[0][1][0]))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pictures", "masks"):
        (tmp_path / name).mkdir()
    for index, (image, masks) in enumerate(SCENES[:2]):
        cv2.imwrite(f"pictures/{index}.jpg", image)
        cv2.imwrite(f"masks/{index}.png", np.uint8(masks[0]) * 255)
    return tmp_path


@pytest.mark.parametrize(
    "words",
    [
        "pictures/0.jpg --box {},{},{},{}".format(*BOX),
        f"pictures/0.jpg --point {BOX[0] + BOX[2] / 2},{BOX[1] + BOX[3] / 2}",
        "pictures/0.jpg pictures/1.jpg --mask masks/0.png masks/1.png",
        "pictures --mask masks",
    ],
)
def test_a_taught_file_finds_the_color_elsewhere(words, capsys):
    assert main(["teach", *words.split(), "--color-only", "-o", "kettle.onnx"]) == 0
    assert "--target kettle.onnx" in capsys.readouterr().err
    assert Target.load("kettle.onnx").name == "kettle"
    image, masks = SCENES[2]
    assert first_focus_on(image, masks[0], "kettle.onnx")


def test_a_thing_is_taught_with_its_looks_and_a_refused_lesson_keeps_the_file(folder, capsys):
    assert main(["teach", "pictures", "--mask", "masks"]) == 0
    before = Target.load("target.onnx")
    assert before.looks
    capsys.readouterr()
    assert main(["teach", "pictures/0.jpg", "--box", "0,0,320,240", "--force"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "whole picture" in line
    assert Target.load("target.onnx") == before


def test_the_name_and_model_are_kept_and_a_file_is_replaced_only_by_force(folder):
    words = ["teach", "pictures", "--mask", "masks", "--name", "mug", "--model", "thesis"]
    (folder / "mug.onnx").write_text("precious")
    assert main(words) == 1
    assert (folder / "mug.onnx").read_text() == "precious"
    assert main([*words, "--force"]) == 0
    target = Target.load("mug.onnx")
    assert (target.name, target.model) == ("mug", "thesis")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent.jpg --point 1,1", "absent.jpg"),
        ("pictures --point 1,1", "one mark for each picture"),
        ("pictures/0.jpg --box 1,2,3", "x, y, width, height"),
        ("pictures --mask .", "no mask for 0.jpg"),
        ("pictures --mask masks -o masks/0.png --force", "it is an input"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(words, message, capsys, folder):
    assert main(["teach", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(folder.glob("*.onnx"))
