"""The camera code against a scripted device. No physical camera takes part."""

import itertools
import logging
import math
import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support.rtsp import wait_until

import foveate
from foveate.sources import device, live


class Camera:
    """Stands in for `cv2.VideoCapture`. Like a real one, it serves one capture at a time."""

    def __init__(self, node):
        self.node, self.size_wh, self.rate = node, (64, 48), 30.0
        self.busy = self.held = False
        self.reads = itertools.repeat("good")
        self.settings, self.opened, self.count = {}, 0, 0
        self.unblocked = threading.Event()
        node.touch()

    def __call__(self, *_):
        self.opened += 1
        ours = not (self.busy or self.held)
        self.held |= ours
        return SimpleNamespace(
            isOpened=lambda: ours,
            release=lambda: ours and setattr(self, "held", False),
            get=lambda _: self.rate,
            set=self.settings.__setitem__,
            read=self.read,
        )

    def read(self):
        time.sleep(0.01)
        self.count += 1
        match next(self.reads) if self.node.exists() else "failed":
            case "good":
                return True, np.zeros((*self.size_wh[::-1], 3), np.uint8)
            case "torn":
                raise cv2.error("bad JPEG")
            case "blocked":
                self.unblocked.wait()
        return False, None


@pytest.fixture
def camera(monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.INFO, "foveate")
    camera = Camera(tmp_path / "video0")
    monkeypatch.setattr(cv2, "VideoCapture", camera)
    monkeypatch.setattr(device, "DEVICES", tmp_path)
    monkeypatch.setattr(device, "sys", SimpleNamespace(platform="linux"))
    yield camera
    camera.unblocked.set()


@pytest.mark.parametrize(("claimed", "rate"), [(0, None), (-1, None), (math.nan, None), (1, 1)])
def test_time_is_real_whatever_rate_is_claimed(camera, claimed, rate):
    camera.rate = claimed
    before = time.monotonic()
    with foveate.open(0) as source:
        seen = [(frame, time.monotonic()) for frame in itertools.islice(source, 20)]
    assert source.live and source.rate == rate
    assert (seen[0][0].time, seen[0][0].index) == (0, 0)
    assert all(before <= source.started + frame.time <= now for frame, now in seen)
    assert seen[-1][0].time >= 0.15  # the device takes 10 ms a frame
    assert not camera.held


def test_a_slow_consumer_gets_the_newest_frame(camera):
    with foveate.open(0) as source:
        frames = iter(source)
        next(frames)
        before = camera.count
        wait_until(lambda: camera.count > before + 12, "frames to go by")
        frame = next(frames)
    assert frame.index >= 10 and source.dropped == frame.index - 1


def test_failed_reads_are_passed_over(camera, caplog):
    camera.reads = itertools.cycle(["failed", "torn", "failed", "good"])
    with foveate.open(0) as source:
        assert len(list(itertools.islice(source, 5))) == 5
    assert camera.opened == 1 and not caplog.messages


def test_unplugging_and_plugging_in_again(camera, caplog, monkeypatch):
    monkeypatch.setattr(live, "STALL", 1.0)
    with foveate.open(0) as source:
        frames = iter(source)
        next(frames)
        camera.node.unlink()
        wait_until(lambda: "was not found" in caplog.text, "the camera to be missed")
        camera.size_wh = (32, 24)
        camera.node.touch()
        back = next(frame for frame in frames if frame.size_wh == (32, 24))
    assert back.time > 1.0
    assert "camera 0 stalled" in caplog.text and "camera 0 is back, at 32x24" in caplog.text


def test_close_ends_iteration_during_a_blocked_read(camera):
    camera.reads = itertools.chain(["good"], itertools.repeat("blocked"))
    source = foveate.open(0)
    threading.Timer(0.2, source.close).start()
    assert list(source) == []
    camera.unblocked.set()
    wait_until(lambda: not camera.held, "the release")


def test_size_and_rate_are_asked_for_and_a_refusal_is_told(camera, caplog):
    foveate.open(0, size=(1280, 720), fps=60).close()
    assert list(camera.settings.items()) == [
        (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
        (cv2.CAP_PROP_FRAME_WIDTH, 1280),
        (cv2.CAP_PROP_FRAME_HEIGHT, 720),
        (cv2.CAP_PROP_FPS, 60),
    ]
    assert caplog.messages == [
        "camera 0 gives 64x48, not 1280x720",
        "camera 0 offers 30 fps, not 60",
    ]


def test_a_missing_camera_names_the_others_or_the_browser(camera):
    with pytest.raises(FileNotFoundError, match=r"camera 2 was not found: try one of .*video0"):
        foveate.open(2)
    camera.node.unlink()
    with pytest.raises(FileNotFoundError, match="foveate run browser"):
        foveate.open(0)
    with pytest.raises(ValueError, match="count from 0"):
        foveate.open(-1)


def test_a_forbidden_camera(camera, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may open anything
    with pytest.raises(PermissionError, match="usermod -aG video"):
        device.CameraSource(camera.node)


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("linux", "close other programs"), ("darwin", "System Settings"), ("win32", "desktop apps")],
)
def test_a_camera_that_will_not_open(camera, platform, advice, monkeypatch):
    monkeypatch.setattr(device, "PROMPT", 0.1)
    camera.busy, device.sys.platform = True, platform
    with pytest.raises(OSError, match=advice):
        foveate.open(0)


def test_a_camera_that_opens_but_gives_nothing(camera, monkeypatch):
    monkeypatch.setattr(device, "WARM_UP", 0.1)
    camera.reads = itertools.repeat("failed")
    with pytest.raises(OSError, match="gives no frames: close other programs"):
        foveate.open(0)
    assert not camera.held


def test_a_camera_does_not_load_av():
    check = "import sys, foveate.sources.device; sys.exit('av' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_macos_gets_time_to_ask_for_permission(camera, caplog, monkeypatch):
    monkeypatch.setattr(device, "REOPEN", 0.02)
    camera.busy, device.sys.platform = True, "darwin"
    threading.Timer(0.3, setattr, (camera, "busy", False)).start()
    with foveate.open(0) as source:
        assert next(iter(source)).size_wh == (64, 48)
    assert camera.opened > 1 and caplog.text.count("asks for permission") == 1


def test_windows_is_spared_the_slow_transforms_before_opencv_loads():
    check = """
import decimal, os, pathlib, secrets, shutil, sys, typing, urllib.parse
sys.platform = "win32"
import foveate.sources
sys.exit("cv2" in sys.modules or os.environ["OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"] != "0")
"""
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
