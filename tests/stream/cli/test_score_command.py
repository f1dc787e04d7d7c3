import json

import pytest
from support.gaze import write_pictures

import foveate
from foveate.cli import main


@pytest.fixture
def study(tmp_path):
    write_pictures(tmp_path)
    return tmp_path


def test_it_prints_what_python_gives(study, capsys):
    report = foveate.score(study, model="thesis", target="red", pixels_per_degree=5)
    command = ["score", str(study), "--model=thesis", "--target=red", "--pixels-per-degree=5"]
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == report.summary()
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert all(
        f"{value:.3f}" in printed for value in (*report.model, *report.ceiling, *report.order)
    )


def test_it_writes_tables_and_figures_and_replaces_none(study, capsys):
    command = ["score", str(study), "-o", str(study / "out"), "--plot", "b.*"]
    assert main(command) == 0
    assert {path.name for path in (study / "out").iterdir()} == {
        *("stimuli.csv", "scanpaths.csv", "per-fixation.csv", "summary.png"),
        *("scanpaths-b-1.png", "order-b-1.png"),
    }
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "no file or folder"),
        (["images"], "holds no .csv"),
        (["images/a.png"], "not UTF-8"),
        ([".", "--column", "eye=x"], "no column can be the 'eye'"),
        ([".", "--column", "subject=who"], "no column 'who'"),
        ([".", "--encoding", "morse"], "unknown encoding"),
        ([".", "--pixels-per-degree", "0"], "from 1 to 1000"),
        ([".", "--maps", "nowhere"], "no folder of maps"),
        ([".", "--maps", "images"], "no picture or clip"),
        ([".", "--maps", ".", "--center-bias", "0"], "leave out --center-bias"),
        ([".", "--unscaled"], "needs the screen"),
        ([".", "--plot", "a.png"], "add -o"),
        ([".", "-o", "fixations.csv", "--force"], "is a file"),
    ],
)
def test_a_mistake_gets_one_line(study, monkeypatch, capsys, words, message):
    monkeypatch.chdir(study)
    assert main(["score", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
