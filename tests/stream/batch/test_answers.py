"""Crops and summaries in a batch."""

from pathlib import Path

import pytest
from support.batches import clip, contents

import foveate
from foveate.batch.plan import Settings, plan
from foveate.batch.task import process
from foveate.cli import main

LOGO = {"logo": (0, 0, 40, 40)}


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clip(Path("in/a.mp4"))


def statuses(out="out", **settings):
    with plan(["in"], out, Settings(**settings)) as tasks:
        return [process(task).status for task in tasks]


def test_a_batch_gives_what_the_functions_do(source):
    words = "batch in -o out --reframe 1:1 --summarize --region logo=0,0,40,40 --workers 1"
    assert main(words.split()) == 0
    Path("alone").mkdir()
    foveate.reframe(source, aspect=1, data="alone/a.mp4.crops.jsonl")
    foveate.summarize(source, "alone/a.mp4.summary", regions=LOGO)
    batch = contents(Path("out"))
    assert batch.pop("a.mp4.jsonl") and batch.pop("a.mp4.reframed.mp4")
    assert batch == contents(Path("alone"))


def test_a_rerun_adds_them_skips_them_and_guards_other_settings():
    assert statuses() == statuses(reframe=1.0, summarize=True) == ["done"]
    Path("out/a.mp4.summary/notes.txt").write_text("mine")
    assert statuses(reframe=1.0, summarize=True) == ["skipped"]
    assert statuses(reframe=0.5) == statuses(summarize=True, regions=LOGO) == ["failed"]
    assert statuses(summarize=True, regions=LOGO, force=True) == ["done"]
    assert statuses(summarize=True, regions=LOGO) == ["skipped"]
    assert "logo" in Path("out/a.mp4.summary/regions.csv").read_text()
    assert Path("out/a.mp4.summary/notes.txt").read_text() == "mine"


def test_a_summary_s_pictures_are_not_taken_for_inputs():
    assert statuses("in", reframe=1.0, summarize=True) == ["done"]
    assert statuses("in", reframe=1.0, summarize=True) == ["skipped"]
