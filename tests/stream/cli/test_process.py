"""`foveate` as a process: signals, kills, full disks, closed pipes, imports and the network."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from support import program, videos
from support.videos import H264, make

import foveate
from foveate.cli import COMMANDS

FOVEATE = [sys.executable, "-m", "foveate"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def hour(tmp_path_factory):
    """So long that a run is still going when the test acts."""
    folder = tmp_path_factory.mktemp("hour")
    piece = make(
        folder / "piece.mp4",
        "-f lavfi -i testsrc2=s=64x48:r=30:d=8 -f lavfi -i sine=d=8:r=8000",
        H264,
    )
    return make(folder / "hour.mp4", "-stream_loop 449 -i", piece, "-c copy")


@contextlib.contextmanager
def started(*words, **options):
    with subprocess.Popen(
        [*FOVEATE, *words], stderr=subprocess.PIPE, text=True, **options
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_for_lines(child, count):
    deadline, data = time.monotonic() + 120, Path("foci.jsonl")
    while not data.exists() or data.read_bytes().count(b"\n") < count:
        assert child.poll() is None, child.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def whole_lines():
    text = Path("foci.jsonl").read_text()
    assert text.endswith("\n")
    frames = [json.loads(line)["frame"] for line in text.splitlines()]
    assert frames == sorted(set(frames))
    return len(frames)


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_whole_outputs(hour, number):
    with started("run", hour, "-o", "out.mp4", "--data", "foci.jsonl") as child:
        wait_for_lines(child, 40)
        child.send_signal(number)
        child.send_signal(number)  # as a launcher that passes it on does
        assert child.wait(60) == 128 + number
        assert "stopped. Wrote" in child.stderr.read()
    assert len(videos.stamps("out.mp4")) == whole_lines()
    sound = videos.probe("out.mp4", "stream=duration", "a")["streams"][0]
    assert float(sound["duration"]) == pytest.approx(whole_lines() / 30, abs=1)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.webm"])
def test_a_hard_kill_loses_only_the_last_seconds(hour, name):
    with started("run", hour, "-o", name, "--data", "foci.jsonl", "--maps", "maps.npy") as child:
        wait_for_lines(child, 240)
    assert len(videos.stamps(name)) >= whole_lines() - 3 * 30
    assert len(np.load("maps.npy")) == pytest.approx(whole_lines(), abs=1)


def test_a_hard_kill_leaves_a_bag_that_opens_and_the_older_files(hour):
    for name in ("out.mcap", "foci.jsonl"):
        Path(name).write_text("older")
    with started("run", hour, "-o", "out.mcap", "--data", "foci.jsonl", "--force") as child:
        wait_for_lines(child, 100)
    with foveate.open("out.mcap") as maps:
        assert len(list(maps)) >= whole_lines() - 30
    assert not maps.ended_early
    assert [path.read_text() for path in Path().glob(".*.replaced")] == ["older"] * 2


@posix
def test_a_stalled_stream_has_flushed_its_lines_and_stops_at_once():
    stream = videos.ffmpeg("-f lavfi -i testsrc2=s=64x48:r=30:d=10", H264, "-g 5 -f mpegts -")
    stall = threading.Event()

    def serve(server):
        with server.accept()[0] as link:
            link.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            while not stall.wait(0.1):
                link.sendall(stream)
            while link.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        url = f"http://admin:hunter2@127.0.0.1:{server.getsockname()[1]}/live.ts"
        with started("run", url, "-o", "out.mp4", "--data", "foci.jsonl") as child:
            wait_for_lines(child, 3)
            stall.set()
            assert any("stalled" in line for line in child.stderr)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 0
            told = child.stderr.read()
    assert "stopped. Wrote" in told
    assert len(videos.stamps("out.mp4")) == whole_lines()
    assert b"hunter2" not in told.encode() + Path("out.mp4").read_bytes()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("option", "name"),
    [("-o", "a.mp4"), ("-o", "a.webm"), ("--data", "a.csv"), ("--maps", "a.npy")],
)
def test_a_full_disk_is_one_clear_line(hour, option, name):
    Path(name).symlink_to("/dev/full")
    with started("run", hour, option, name) as child:
        assert child.wait(120) == 1
        told = [line for line in child.stderr if not line.startswith("First run")]
    assert len(told) == 1
    assert told[0].startswith(f"foveate: cannot write {name}: the disk is full")


@posix
def test_a_disk_that_fills_in_mid_line_keeps_whole_lines(hour):
    script = """
import resource, sys
from foveate.cli import main
main(["run", sys.argv[1], "--data", "warm.jsonl", "--end", "0.2"])
resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
sys.exit(main(["run", sys.argv[1], "--data", "foci.jsonl"]))
"""
    child = subprocess.run([sys.executable, "-c", script, hour], capture_output=True, text=True)
    assert child.returncode == 1
    assert "cannot write foci.jsonl" in child.stderr
    assert whole_lines() > 10


@posix
def test_a_closed_pipe_ends_quietly(hour):
    with started("run", hour, "--data", "-", stdout=subprocess.PIPE) as child:
        assert json.loads(child.stdout.readline())["frame"] == 0
        child.stdout.close()
        assert child.wait(60) == 0
        assert [line for line in child.stderr if not line.startswith("First run")] == []


@posix
@pytest.mark.parametrize("words", [("demo", "--view"), ("run", "browser")])
def test_the_view_is_served_until_ctrl_c(words):
    with started(*words, "--port", "0") as child:
        link = next(found[0] for line in child.stderr if (found := re.search(r"http://\S+", line)))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link) as page:
            assert b"<html" in page.read()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_loads_no_heavy_library(command):
    words = [sys.executable, "-X", "importtime", "-m", "foveate", *command.split(), "--help"]
    child = subprocess.run(words, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in child.stderr.splitlines()}
    assert child.stdout.startswith(f"usage: foveate {command}")
    assert "argparse" in loaded
    assert not loaded & {"numpy", "cv2", "av", "PIL", "numba", "onnxruntime", "aiohttp", "tqdm"}


def test_telemetry_is_off_before_onnx_runtime_loads(hour):
    script = """
import os, sys
from foveate.cli import main

class Witness:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"))

del os.environ["ORT_DISABLE_TELEMETRY"]
sys.meta_path.insert(0, Witness())
main(["run", sys.argv[1], "--end", "0.1", "--model", "thesis", "--target", "red"])
"""
    assert subprocess.check_output([sys.executable, "-c", script, hour], text=True).split() == ["1"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_a_run_opens_no_network_socket(hour, monkeypatch):
    def sockets(*command):
        trace = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", "calls"]
        subprocess.run([*trace, *command], check=True, capture_output=True)
        return Path("calls").read_text().count("AF_INET")

    assert sockets(sys.executable, "-c", "import socket; socket.socket()") == 1
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    outputs = ["-o", "out.mp4", "--data", "foci.jsonl"]
    assert sockets(*FOVEATE, "run", hour, "--end", "1", "--target", "red", *outputs) == 0
    assert whole_lines() == 30


@pytest.mark.parametrize("kind", ["yuv4mpegpipe", "matroska", "mpegts"])
def test_video_is_piped_in(kind):
    video = videos.ffmpeg(videos.CARD, f"-pix_fmt yuv420p -f {kind} -")
    subprocess.run([*FOVEATE, "run", "-", "--data", "foci.jsonl"], input=video, check=True)
    assert whole_lines() == 30


def test_a_redirected_file_is_an_input_and_can_be_sought(hour):
    with hour.open("rb") as file, started("run", "-", "-o", hour, "--force", stdin=file) as child:
        assert "it is an input" in child.stderr.read()
    words = ("run", "-", "--start", "59:59", "--end", "59:59.5", "--data", "foci.jsonl")
    with hour.open("rb") as file, started(*words, stdin=file) as child:
        assert child.wait(120) == 0
    assert whole_lines() == 15
    piped = subprocess.run(
        [*FOVEATE, *words, "--force"], input=hour.read_bytes(), capture_output=True
    )
    assert b"index comes last" in piped.stderr and whole_lines() == 15
