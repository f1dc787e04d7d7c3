import itertools
import signal

import cv2
import numpy as np
import pytest
from support.gaze import write_clip
from support.letters import scenery

import foveate
from foveate.cli import main
from foveate.models.frame import Frame
from foveate.sources.source import Source

PICTURES = list(scenery(3))


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for number, picture in enumerate(PICTURES):
        cv2.imwrite(f"photos/{number}.png", picture)


@pytest.mark.parametrize("sources", [["photos"], [f"photos/{n}.png" for n in range(3)]])
def test_it_learns_what_python_does(sources):
    assert main(["remember", *sources, "-o", "m", "--lag", "4", "--window", "9"]) == 0
    expected = foveate.Memory.learn(PICTURES, lag=4, window=9).novelty(PICTURES[0])
    assert np.array_equal(foveate.Memory.load("m").novelty(PICTURES[0]), expected)


def test_it_watches_each_video_for_so_long(tmp_path, capsys):
    write_clip(tmp_path / "clip.mp4")
    assert main(["remember", "clip.mp4", "photos", "--seconds", "0.95", "-o", "m"]) == 0
    assert "Pictures seen: 13." in capsys.readouterr().err
    assert main(["run", "clip.mp4", "--memory", "m", "--data", "foci.jsonl"]) == 0


def test_ctrl_c_ends_a_live_source_and_saves(monkeypatch):
    class Endless(Source):
        name, live = "camera", True

        def __iter__(self):
            for index in itertools.count():
                if index == 20:
                    signal.raise_signal(signal.SIGINT)
                yield Frame(PICTURES[index % 3], index / 30, index)

    monkeypatch.setattr(foveate, "open", lambda name: Endless())
    assert main(["remember", "0", "-o", "m"]) == 0
    assert len(foveate.Memory.load("m").basis.axes) > 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["photos", "-o", "old"], "--force"),
        (["photos/0.png", "-o", "photos/0.png", "--force"], "is an input"),
        (["photos", "gone.mp4", "-o", "old", "--force"], "no file or folder"),
        (["photos", "--lag", "99", "-o", "old", "--force"], "from 1 to 12"),
    ],
)
def test_a_mistake_loses_nothing(tmp_path, capsys, words, message):
    (tmp_path / "old").write_text("kept")
    assert main(["remember", *words]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "old").read_text() == "kept"
