"""`foveate batch` as a user runs it."""

import os
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest
from support import videos
from support.batches import clip, contents, counts, long_clip, started, writer_of
from support.rtsp import wait_until

from foveate.cli import main


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip(Path("in/a.mp4"))
    return tmp_path / "out"


def test_a_tree_with_a_bad_file(out, capfd):
    clip(Path("in/day 2/a.mp4"), pattern="smptebars")
    clip(Path("in/a.mkv"))
    videos.make(Path("in/p.jpg"), videos.CARD, "-frames:v 1")
    Path("in/bad.mp4").write_text("no video")
    words = ["batch", "in", "-o", "out", "--overlay", "mp4", "--target", "red", "--end", "0.1"]
    assert main([*words, "--workers", "2"]) == 1
    table = capfd.readouterr().out
    assert counts(table) == {"done": 4, "failed": 1} and "bad.mp4: failed" in table
    assert set(contents(out)) == {"p.jpg.jsonl", "p.jpg.overlay.png"} | {
        name + end
        for name in ("a.mp4", "a.mkv", "day 2/a.mp4")
        for end in (".jsonl", ".overlay.mp4")
    }
    assert main(["run", "in/a.mp4", "--data", "alone.jsonl", *words[6:]]) == 0
    assert contents(out)["a.mp4.jsonl"] == Path("alone.jsonl").read_bytes()

    Path("in/bad.mp4").unlink()
    assert main(words) == 0
    assert counts(capfd.readouterr().out) == {"skipped": 4}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_names_that_are_not_text(out, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")  # as in a desktop's locale
    Path("in/a.mp4").rename(os.fsdecode(b"in/-caf\xe9 100%d.mp4"))
    Path(os.fsdecode(b"in/\xff.mp4")).touch()
    with started("in", "-o", "out", "--workers", "1", "--overlay", "mp4") as batch:
        table, _ = batch.communicate(timeout=120)
    assert counts(table) == {"done": 1, "failed": 1}


def test_a_wrong_setting_is_one_line(out, capfd):
    shutil.copy("in/a.mp4", "in/b.mp4")
    assert main(["batch", "in", "-o", "out", "--target", "rde"]) == 1
    printed = capfd.readouterr()
    assert not printed.out and printed.err.count("\n") == 1 and "'red'" in printed.err


def test_a_killed_worker_fails_its_file_alone(out):
    long_clip(Path("in/b.mp4"))
    shutil.copy("in/a.mp4", "in/c.mp4")
    with started("in", "-o", "out", "--workers", "1") as batch:
        writer_of(out, "b.mp4.jsonl").kill()
        table, _ = batch.communicate(timeout=120)
    assert batch.returncode == 1 and counts(table) == {"done": 2, "failed": 1}
    assert "b.mp4: failed: its worker died" in table
    assert set(contents(out)) == {"a.mp4.jsonl", "c.mp4.jsonl"}


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_batch_leaves_no_worker_and_can_be_continued(out, sent, capfd):
    long_clip(Path("in/b.mp4"))
    with started("in", "-o", "out", "--workers", "1") as batch:
        worker = writer_of(out, "b.mp4.jsonl")
        if sent != signal.SIGKILL:  # which goes to the parent alone, on leaving
            os.killpg(batch.pid, sent)  # as a terminal or a job scheduler sends it
            table, said = batch.communicate(timeout=30)
            assert batch.returncode == 128 + sent and "Traceback" not in said
            assert counts(table) == {"done": 1, "not done": 1}

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone, "the worker to end", 10)
    assert list(contents(out)) == ["a.mp4.jsonl"]
    clip(Path("in/b.mp4"))
    assert main(["batch", "in", "-o", "out", "--workers", "1"]) == 0
    assert counts(capfd.readouterr().out) == {"done": 1, "skipped": 1}
    assert not list(out.glob(".foveate/drafts/*"))
