"""What users stored with the first release opens whole. These files are never made again."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import foveate
from foveate.cli import main

V1 = Path(__file__).parent / "v1"
ANSWERS = dict(np.load(V1 / "answers.npz"))
LATER = cv2.imread(V1 / "inputs/later.png")
MUG, CARD = (150, 130), (118, 38)  # where they are in that picture


@pytest.mark.parametrize("model", ["default", "thesis"])
def test_a_target_gives_the_same_answers_and_finds_its_mug(model, tmp_path):
    file = V1 / f"mug-{model}.onnx"
    target = foveate.Target.load(file)
    assert (target.name, target.model) == ("mug", model)
    match = target.respond(ANSWERS[f"{model}_rows"])
    np.testing.assert_allclose(match, ANSWERS[f"{model}_match"], atol=1e-4)

    result = foveate.analyze(LATER, model=model, target=file)
    assert result.found
    assert [focus.target for focus in result.foci].count("mug") == 1
    assert (result.foci[0].x, result.foci[0].y) == pytest.approx(MUG, abs=2)

    target.save(tmp_path / "again.onnx")
    assert (tmp_path / "again.onnx").read_bytes() == file.read_bytes()


def test_a_memory_gives_the_same_novelty(tmp_path):
    memory = foveate.Memory.load(V1 / "table.memory")
    np.testing.assert_allclose(memory.novelty(LATER), ANSWERS["novelty"], atol=0.01)
    first = foveate.analyze(LATER, memory=memory).foci[0]
    assert first.cause == "novelty"
    assert (first.x, first.y) == pytest.approx(CARD, abs=8)

    memory.save(tmp_path / "again.memory")
    assert (tmp_path / "again.memory").read_bytes() == (V1 / "table.memory").read_bytes()


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("batch", "--target mug-default.onnx --memory table.memory --maps npy"),
        ("batch-csv", "--data csv"),
    ],
)
def test_a_finished_batch_is_still_finished(folder, options, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(V1, tmp_path / "moved"))
    assert main(["batch", "inputs", "-o", folder, "--workers", "1", *options.split()]) == 0
    assert ["skipped", "2", "7"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    for output in (V1 / folder).glob("[!.]*"):
        assert Path(folder, output.name).read_bytes() == output.read_bytes()
