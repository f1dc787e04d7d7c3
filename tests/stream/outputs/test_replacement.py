"""No command loses a file: not by any of its names, a refusal, a full disk or a shorter run."""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import videos

import foveate
from foveate.cli import main

resource = pytest.importorskip("resource")

SQUARE = """image_width: 100
image_height: 100
camera_matrix: {data: [90, 0, 50, 0, 90, 50, 0, 0, 1]}
distortion_coefficients: {data: [0, 0, 0, 0, 0]}
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    videos.encode(folder / "a.mp4", videos.scene(40), videos.H264)
    (folder / "fr").mkdir()
    for number, image in enumerate(videos.scene(3)):
        cv2.imwrite(str(folder / f"fr/{number}.png"), image)
    (folder / "square.yaml").write_text(SQUARE)
    (folder / "list.ffconcat").write_text("ffconcat version 1.0\nfile 'a.mp4'\n")
    return folder


@pytest.fixture(autouse=True)
def folder(inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def call(words):
    return main(words.replace("PWD", str(Path.cwd())).split())


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextlib.contextmanager
def room_for(size):
    """No file can grow past this size, as on a disk that fills."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run file://PWD/a.mp4 -o a.mp4 --force", "it is an input"),
        ("run FILE://localhostPWD/%61.mp4 -o a.mp4 --force", "it is an input"),
        ("run list.ffconcat -o a.mp4 --force", "it is an input"),
        ("remember fr -o fr/1.png --force", "it is an input"),
        ("remember file://PWD/a.mp4 -o a.mp4 --force", "it is an input"),
        ("run fr -o soft/%d.png --force", "it is an input"),
        ("run fr -o hard/%d.png --force", "it is an input"),
        ("run soft -o fr/%d.png --force", "it is an input"),
        ("run fr -o door/new-%d.png --force", "among the input's frames"),
        ("run a.mp4 -o old.mp4 --maps twin.mp4 --force", "two outputs"),
        ("run a.mp4 -o new.mp4 --maps dangling.mp4", "two outputs"),
        ("run a.mp4 -o hard/%d.png", "add --force"),
        ("run a.mp4 --calibration square.yaml --data old.jsonl -o old.mp4 --force", "100"),
        ("run a.mp4 --calibration square.yaml --data new.csv --maps new.npy", "100"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(capsys, words, message):
    for name in ("soft", "hard"):
        Path(name).mkdir()
    Path("soft/2.png").symlink_to("../fr/1.png")
    Path("hard/2.png").hardlink_to("fr/1.png")
    Path("door").symlink_to("fr")
    Path("dangling.mp4").symlink_to("new.mp4")
    for name in ("old.mp4", "old.jsonl"):
        Path(name).write_text("precious")
    Path("twin.mp4").hardlink_to("old.mp4")
    before = files()
    assert call(words) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert files() == before


def test_standard_output_is_not_appended_to_an_input(monkeypatch):
    before = files()
    with Path("a.mp4").open("a") as file:
        monkeypatch.setattr(sys, "stdout", file)
        assert call("run a.mp4 --data -") == 1
    assert files() == before


def test_an_encoders_refusal_leaves_no_other_output_behind():
    videos.encode(Path("wide.mkv"), np.zeros((9, 2, 16400, 3), np.uint8), "-c:v ffv1")
    before = files()
    assert call("run wide.mkv -o wide-%d.webp --data new.jsonl") == 1
    assert files() == before


@pytest.mark.parametrize(
    "words",
    [
        "remember fr -o old.memory",
        "teach fr/0.png --point 106,120 -o old.onnx",
        "run fr/0.png -o old.png",
        "run a.mp4 -o old.mp4",
        "run a.mp4 -o old.mcap",
        "run a.mp4 -o old-%d.png",
        "run a.mp4 --maps old.npy",
    ],
)
def test_a_full_disk_keeps_the_older_file(capsys, words):
    assert call(words) == 0
    before = files()
    with room_for(500):
        assert call(f"{words} --force") == 1
    assert "cannot write old" in capsys.readouterr().err
    assert {name: data for name, data in files().items() if ".partial." not in name} == before


def test_a_failure_in_mid_run_keeps_both_the_older_and_the_newer(capsys):
    assert call("run a.mp4 --data old.jsonl") == 0
    before = Path("old.jsonl").read_text()
    with room_for(len(before) // 2):
        assert call("run a.mp4 --data old.jsonl --force") == 1
    assert "old.partial.jsonl" in capsys.readouterr().err.splitlines()[-1]
    assert Path("old.jsonl").read_text() == before
    lines = Path("old.partial.jsonl").read_text().splitlines()
    assert [json.loads(line)["frame"] for line in lines][:10] == list(range(10))


def test_the_librarys_saves_are_whole_or_not_at_all():
    memory = foveate.Memory.learn(videos.scene(1)[0])
    Path("old").write_text("precious")
    before = files()
    with room_for(100), pytest.raises(OSError, match="cannot write old"):
        memory.save("old")
    assert files() == before


def test_a_shorter_run_takes_the_place_of_the_whole_earlier_one():
    Path("st").mkdir()
    assert call("run a.mp4 -o st/%03d.png --end 0.3") == 0
    for own in ("7.png", "2024.png", "004.jpg"):
        Path("st", own).write_text("precious")
    assert call("run a.mp4 -o st/%03d.png --end 0.05 --force") == 0
    assert sorted(os.listdir("st")) == ["000.png", "001.png", "004.jpg", "2024.png", "7.png"]  # noqa: PTH208


@pytest.mark.parametrize("words", ["run a.mp4 --data", "remember fr -o"])
def test_a_replaced_file_keeps_its_links_and_permissions(words):
    real = Path("é" * 120 + ".jsonl")
    real.write_text("older")
    real.chmod(0o600)
    Path("link.jsonl").symlink_to(real)
    names = set(files())
    assert call(f"{words} link.jsonl --force") == 0
    assert Path("link.jsonl").is_symlink() and real.stat().st_size > 100
    assert real.stat().st_mode & 0o777 == 0o600
    assert set(files()) == names
