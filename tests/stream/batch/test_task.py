"""What a rerun skips, redoes and refuses. The tasks run in this process."""

import json
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import videos
from support.batches import clip, contents

from foveate.batch.plan import Settings, plan
from foveate.batch.receipts import receipt_path
from foveate.batch.task import process

OUT, DATA = Path("out"), Path("out/a.mp4.jsonl")


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clip(Path("in/a.mp4"))


def outcomes(*words, out="out", **settings):
    with plan(words or ["in"], out, Settings(**settings)) as tasks:
        return [process(task) for task in tasks]


def statuses(*words, **settings):
    return [outcome.status for outcome in outcomes(*words, **settings)]


def test_finished_work_is_skipped_even_after_both_trees_are_copied():
    assert statuses() == ["done"]
    made = DATA.stat().st_mtime_ns
    assert outcomes() == outcomes(force=True) == [("a.mp4", "skipped", 6, 0, None)]
    assert DATA.stat().st_mtime_ns == made
    for folder in ("in", "out"):
        shutil.copytree(folder, f"{folder}2", copy_function=shutil.copy)
    assert statuses("in2", out="out2") == ["skipped"]


def test_a_changed_input_is_redone_though_its_size_and_time_are_the_same():
    picture = Path("in/p.bmp")
    image = videos.scene(1)[0]
    cv2.imwrite(str(picture), image)
    assert statuses() == ["done", "done"]
    stat = picture.stat()
    cv2.imwrite(str(picture), image[::-1])
    os.utime(picture, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert statuses() == ["skipped", "done"]


def test_a_missing_or_newly_wanted_output_is_made():
    assert statuses() == ["done"]
    DATA.unlink()
    assert statuses() == statuses(maps="npy") == ["done"]
    assert statuses(maps="npy") == statuses() == ["skipped"]
    assert len(np.load("out/a.mp4.maps.npy")) == 6


@pytest.mark.parametrize(
    "other", [{"attention_options": {"foci": 1}}, {"source_options": {"end": 0.1}}]
)
def test_results_of_other_settings_are_replaced_only_by_force(other):
    statuses()
    before = contents(OUT)
    (refused,) = outcomes(**other)
    assert refused.status == "failed" and "--force" in refused.reason
    assert contents(OUT) == before
    assert statuses(**other, force=True) == ["done"] and statuses(**other) == ["skipped"]


def test_a_target_counts_by_its_contents():
    from foveate.models.targets.target import as_targets

    red, blue = (target.to_bytes() for target in as_targets("red,blue", "default"))
    for name, content, status in [("t", red, "done"), ("u", red, "skipped"), ("t", blue, "done")]:
        Path(f"{name}.onnx").write_bytes(content)
        assert statuses(attention_options={"target": [f"{name}.onnx"]}, force=True) == [status]


@pytest.mark.parametrize("how", ["own", "edited", "damaged receipt", "later receipt"])
def test_a_file_that_no_receipt_vouches_for_is_kept(how):
    statuses()
    receipt = receipt_path(DATA)
    if how == "own":
        receipt.unlink()
    elif how == "edited":
        DATA.write_text("my notes")
    elif how == "damaged receipt":
        receipt.write_text("[")
    else:
        receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"version": 2}))
    before = contents(OUT)
    assert statuses() == ["failed"] and contents(OUT) == before
    assert statuses(force=True) == ["done"]


def test_another_input_of_the_same_name_does_not_take_over_the_results():
    clip(Path("day2/a.mp4"), pattern="smptebars")
    statuses()
    (refused,) = outcomes("day2")
    assert "holds the results of" in refused.reason and statuses() == ["skipped"]


@pytest.mark.parametrize("out", ["in", "in/results"])
def test_outputs_are_never_inputs(out):
    assert statuses(out=out, overlay="mp4") == ["done"]
    assert statuses(out=out, overlay="mp4") == ["skipped"]
    assert statuses("in/**/*.mp4", out="elsewhere") == ["done"]


def test_an_input_is_never_an_output_even_by_force():
    before = clip(Path("in/a.mp4.overlay.mp4")).read_bytes()
    first, second = outcomes(out="in", overlay="mp4", force=True)
    assert "it is an input" in first.reason and second.status == "done"
    assert Path("in/a.mp4.overlay.mp4").read_bytes() == before


def test_a_file_that_ends_early_keeps_its_results_and_is_tried_again():
    whole = videos.make(Path("whole.mkv"), videos.CARD.replace("n=1", "n=4"), videos.H264)
    Path("in/b.mkv").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    assert statuses() == ["done", "ended early"] and Path("out/b.mkv.jsonl").read_text()
    assert statuses() == ["skipped", "ended early"]
    shutil.copy(whole, "in/b.mkv")
    assert statuses() == ["skipped", "done"]


def test_what_cannot_be_read_fails_alone():
    Path("in/broken.mp4").symlink_to("nowhere")
    Path("in/empty.mp4").touch()
    os.mkfifo("in/pipe.mp4")
    assert statuses() == ["done", "failed", "failed", "failed"]
    assert list(contents(OUT)) == ["a.mp4.jsonl"]


def test_two_batches_cannot_share_a_folder():
    with plan(["in"], "out", Settings()), pytest.raises(OSError, match="another batch"):
        statuses()


def test_a_worker_that_cannot_see_the_folder_stops_the_batch():
    with plan(["in"], "out", Settings()) as (task,):
        shutil.rmtree(OUT)
        with pytest.raises(OSError, match="at the same paths"):
            process(task)
