"""A real Dask cluster: two worker processes, every address on 127.0.0.1, and no dashboard."""

import contextlib
import os
import signal
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster
from support.batches import clip, contents, counts, long_clip, started, writer_of
from support.rtsp import free_port, wait_until

from foveate.batch import cluster as cluster_module
from foveate.cli import main
from foveate.models.targets.target import as_targets


@contextlib.contextmanager
def local_cluster(workers):
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),  # fewer deaths to wait for
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health checks' server
        ) as cluster,
    ):
        yield cluster


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster(2) as cluster:
        for pid in (os.getpid(), *(nanny.pid for nanny in cluster.workers.values())):
            links = psutil.Process(pid).net_connections()
            assert {link.laddr.ip for link in links if link.status == "LISTEN"} == {"127.0.0.1"}
        yield cluster.scheduler_address


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip(Path("in/a.mp4"))
    return tmp_path / "out"


def test_a_cluster_gives_the_same_files_as_a_local_run(scheduler, out, capfd):
    for pattern in ("smptebars", "testsrc", "rgbtestsrc"):
        clip(Path(f"in/{pattern}/a.mp4"), 0.5, pattern)
    Path("in/bad.mp4").touch()
    as_targets("red", "default")[0].save("cone.onnx")  # the workers stand in another folder
    words = ["batch", "in", "--target", "cone.onnx"]
    assert main([*words, "-o", "out", "--scheduler", scheduler]) == 1
    assert counts(capfd.readouterr().out) == {"done": 4, "failed": 1}
    assert main([*words, "-o", "local", "--workers", "2"]) == 1
    assert contents(out) == contents(Path("local")) and len(contents(out)) == 4


def test_ctrl_c_frees_the_cluster(scheduler, out):
    long_clip(Path("in/b.mp4"))
    with started("in", "-o", "out", "--scheduler", scheduler) as batch:
        worker = writer_of(out, "b.mp4.jsonl")
        batch.send_signal(signal.SIGINT)
        _, said = batch.communicate(timeout=30)
    assert batch.returncode == 130 and "Traceback" not in said
    wait_until(lambda: "b.mp4" not in str(worker.open_files()), "the worker to let go", 10)
    assert "b.mp4.jsonl" not in contents(out)


def test_a_file_that_kills_its_workers_fails_alone(scheduler, out):
    long_clip(Path("in/b.mp4"))
    for name in "cdef":
        clip(Path(f"in/{name}.mp4"))
    with started("in", "-o", "out", "--scheduler", scheduler) as batch:
        for _ in range(2):  # among the others, and then on its own
            worker = writer_of(out, "b.mp4.jsonl")
            worker.kill()
            wait_until(lambda: not worker.is_running(), "the worker to die")  # noqa: B023
        table, _ = batch.communicate(timeout=120)
    assert batch.returncode == 1 and counts(table) == {"done": 5, "failed": 1}
    assert "b.mp4: failed: its worker died" in table


def test_a_scheduler_that_goes_away(out):
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(local_cluster(0))
        with started("in", "-o", "out", "--scheduler", cluster.scheduler_address) as batch:
            wait_until(lambda: cluster.scheduler.tasks, "the tasks to arrive")
            stack.close()
            _, said = batch.communicate(timeout=60)
    assert batch.returncode == 1 and "Waiting for workers" in said and "lost the Dask" in said


def test_a_scheduler_that_is_not_there(out, monkeypatch, capfd):
    monkeypatch.setattr(cluster_module, "CONNECT", 0.3)
    assert main(["batch", "in", "-o", "out", "--scheduler", f"127.0.0.1:{free_port()}"]) == 1
    assert "no Dask scheduler answers" in capfd.readouterr().err
