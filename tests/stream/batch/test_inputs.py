import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.batch.inputs import find
from foveate.batch.plan import Settings, plan


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        *("a/x.mp4", "a/x.MOV", "a/notes.txt", "a/._x.mp4", "a/deep/p.jpg", "a/.hidden/h.mp4"),
        *("b [1]/x.mp4", "b [1]/y [2].mp4", "b [1]/odd.xyz"),
        *("bags/one.mcap", "bags/two/metadata.yaml", "bags/two/two_0.db3"),
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    return lambda *words, out="out": {name.as_posix() for name in find(words, tmp_path / out)}


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["a"], {"x.mp4", "x.MOV", "deep/p.jpg"}),
        (["a/*"], {"x.mp4", "x.MOV", "deep/p.jpg"}),
        (["a", "a/x.mp4", "a/deep/"], {"x.mp4", "x.MOV", "deep/p.jpg"}),
        (["a/x.mp4", "b [1]/x.mp4"], {"a/x.mp4", "b [1]/x.mp4"}),
        (["**/x.mp4"], {"a/x.mp4", "b [1]/x.mp4"}),
        (["b [1]/y [2].mp4"], {"y [2].mp4"}),
        (["b [1]/*.xyz"], {"odd.xyz"}),
        (["bags"], {"one.mcap", "two"}),
        (["bags/**/*"], {"one.mcap", "two"}),
        (["bags/two"], {"two"}),
    ],
)
def test_what_words_stand_for(tree, words, names):
    assert tree(*words) == names


def test_links_are_followed_but_not_in_circles(tree):
    Path("a/deep/up").symlink_to("..")
    Path("a/more").symlink_to("../bags")
    assert tree("a") == {"x.mp4", "x.MOV", "deep/p.jpg", "more/one.mcap", "more/two"}


def test_the_output_folder_is_not_entered(tree):
    assert tree("a", out="a/deep") == {"x.mp4", "x.MOV"}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("c", "nothing is named 'c'"),
        ("", "nothing is named ''"),
        ("a/*.avi", "nothing matches"),
        ("a/note*", "found no video"),
        ("rtsp://admin:pw@127.0.0.1/x", "not URLs"),
    ],
)
def test_words_that_stand_for_nothing(tree, word, message):
    with pytest.raises((OSError, ValueError), match=message):
        tree(word)


PARTS = st.lists(st.sampled_from([".mp4", ".overlay", ".maps", ".png", ".jsonl"]), max_size=3)


NAMES = st.builds(
    "{}/x{}{}".format, st.sampled_from("ab"), PARTS.map("".join), st.sampled_from([".mp4", ".png"])
)


@given(st.sets(NAMES, min_size=1))
def test_no_two_outputs_share_a_name(names):
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            Path(folder, "in", name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, "in", name).touch()
        with plan([f"{folder}/in"], f"{folder}/out", Settings(overlay="mp4", maps="mp4")) as tasks:
            outputs = {path for task in tasks for path in task.job.outputs.values()}
    assert len(outputs) == 3 * len(names)
