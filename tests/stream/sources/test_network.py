"""URLs against real servers on loopback: mediamtx for RTSP, and Python's for HTTP."""

import base64
import contextlib
import itertools
import json
import logging
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from support import videos
from support.rtsp import RtspServer, free_port, running, wait_until
from support.web import files, mjpeg, serving

import foveate
from foveate.sources import live, network

PASSWORD = "hun#ter/two? +&@2"
FOVEATE = [sys.executable, "-m", "foveate"]


@pytest.fixture(autouse=True)
def notices(caplog):
    caplog.set_level(logging.INFO, "foveate")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    card = "-f lavfi -i testsrc2=size=160x96:rate=30:duration=3"
    for name, options in {
        "clip.mp4": "-movflags faststart",
        "clip.h264": "",
        "fragments.mp4": "-movflags frag_keyframe+empty_moov",
        "whole.m3u8": "-hls_time 1",
        "endless.m3u8": "-hls_time 1 -hls_flags omit_endlist",
    }.items():
        videos.make(folder / name, card, videos.H264, "-g 15", options)
    (folder / "page.html").write_text("<html>a player</html>")
    return folder


def login(url, password=PASSWORD):
    return url.replace("://", f"://admin:{password}@")


def take(frames, count):
    return list(itertools.islice(frames, count))


def test_rtsp_through_a_stall_a_killed_publisher_and_another_size(monkeypatch, caplog):
    monkeypatch.setattr(live, "STALL", 2.0)
    with RtspServer(PASSWORD) as server, contextlib.ExitStack() as stack:
        publisher = stack.enter_context(server.publish(size_wh=(320, 240)))
        source = stack.enter_context(foveate.open(login(server.url)))
        frames = iter(source)
        seen = take(frames, 5)
        assert source.live and source.name == f"rtsp://{server.address}"
        assert server.count("is reading from") == 1

        publisher.send_signal(signal.SIGSTOP)
        wait_until(lambda: "stalled" in caplog.text, "the stall to be noticed")
        publisher.send_signal(signal.SIGCONT)
        wait_until(lambda: "is back, at 320x240" in caplog.text, "the stream to resume")
        seen += take(frames, 5)

        publisher.kill()
        wait_until(lambda: "404" in caplog.text, "a retry that finds no stream")
        stack.enter_context(server.publish(size_wh=(160, 120)))
        seen.append(next(frame for frame in frames if frame.size_wh == (160, 120)))
    assert seen[0].image.shape == (240, 320, 3) and seen[-1].image.shape == (120, 160, 3)
    assert "is back, at 160x120" in caplog.text and "hun" not in caplog.text
    assert np.diff([frame.time for frame in seen]).min() > 0
    assert np.diff([frame.index for frame in seen]).min() > 0
    assert seen[-1].time > 2.0  # the clock ran on through the stall


def test_a_slow_consumer_of_rtsp_stays_at_the_newest_frame():
    with RtspServer() as server, server.publish(), foveate.open(server.url) as source:
        for frame in itertools.islice(source, 30):
            time.sleep(0.1)  # three frames' worth
            index = frame.index
    assert index > 60  # a queue would have given frame 29
    assert source.dropped == index - 29


def test_a_wrong_password_is_told_and_not_shown():
    with RtspServer("another") as server, server.publish(), pytest.raises(OSError) as caught:
        foveate.open(login(server.url))
    assert "check the user and password" in str(caught.value)
    assert "hun" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


def test_http_gets_the_password_as_it_was_typed():
    def answer(request):
        expected = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        if request.headers["Authorization"] == f"Basic {expected}":
            mjpeg()(request)
        else:
            request.begin(401, WWW_Authenticate='Basic realm="camera"')

    with serving(answer) as server:
        with foveate.open(login(server.url) + "/v") as source:
            assert take(source, 1)
        with pytest.raises(OSError, match="check the user and password"):
            foveate.open(login(server.url, "wrong") + "/v")


def test_mjpeg_uses_one_connection_and_a_real_clock():
    with serving(mjpeg(fps=10)) as server, foveate.open(server.url + "/v") as source:
        frames = take(source, 12)
    assert len(server.requests) == 1
    assert source.live and frames[-1].time > 0.6  # the 25 fps that MJPEG claims would give 0.44
    shades = [frame.image.mean() - frames[0].image.mean() for frame in frames]
    assert shades == pytest.approx([frame.index for frame in frames], abs=1.01)


def test_a_damaged_frame_of_a_stream_is_skipped_and_counted():
    with serving(mjpeg(spoiled=[8])) as server, foveate.open(server.url + "/v") as source:
        next(frame for frame in source if frame.image.mean() > 12)
    assert source.damaged == 1 and len(server.requests) == 1


@pytest.mark.parametrize(("hang", "said"), [(False, "ended|broke off"), (True, "stalled")])
def test_mjpeg_reconnects(hang, said, monkeypatch, caplog):
    monkeypatch.setattr(live, "STALL", 1.0)
    with serving(mjpeg(count=10, hang=hang)) as server, foveate.open(server.url + "/v?k=hunter"):
        wait_until(lambda: "is back" in caplog.text, "a new connection")
    assert any(words in caplog.messages[0] for words in said.split("|"))
    assert "hunter" not in caplog.text


def test_close_ends_iteration_in_a_stall(monkeypatch):
    monkeypatch.setattr(live, "STALL", 600.0)
    monkeypatch.setattr(network, "ANSWER", 600.0)
    with serving(mjpeg(count=10, hang=True)) as server, foveate.open(server.url + "/v") as source:
        consumer = threading.Thread(target=list, args=[source], daemon=True)
        consumer.start()
        time.sleep(0.6)
        source.close()
        consumer.join(30)
        assert not consumer.is_alive()


@pytest.mark.parametrize("name", ["clip.mp4", "clip.h264", "whole.m3u8"])
def test_a_url_with_an_end_is_read_whole_and_once(site, name):
    with serving(files(site)) as server, foveate.open(f"{server.url}/{name}") as source:
        times = [frame.time for frame in source]
    assert not (source.live or source.ended_early)
    assert times == pytest.approx(np.arange(90) / 30, abs=1e-3)
    assert [request.path for request in server.requests].count(f"/{name}") == 1


def test_a_file_resumes_when_the_server_hangs_up(site):
    def answer(request):
        first = len(request.server.requests) == 1
        files(site, share=0.5 if first else 1)(request)

    with serving(answer) as server, foveate.open(f"{server.url}/clip.mp4") as source:
        assert len(list(source)) == 90
    assert len(server.requests) == 2 and not source.ended_early


def test_a_span_suits_a_file_but_not_a_stream(site):
    with serving(files(site)) as server:
        with foveate.open(f"{server.url}/clip.mp4", start=2, end=2.5) as source:
            assert len(list(source)) == 15
        with pytest.raises(ValueError, match="is live"):
            foveate.open(f"{server.url}/endless.m3u8", start=2)


@pytest.mark.parametrize(("name", "forced"), [("clip.mp4", True), ("endless.m3u8", None)])
def test_what_arrives_in_bursts_is_played_at_its_own_speed(site, name, forced):
    with serving(files(site)) as server:
        began = time.monotonic()
        with foveate.open(f"{server.url}/{name}", live=forced) as source:
            frame = next(frame for frame in source if frame.index >= 15)
    assert source.live and source.started + frame.time - began >= 0.49


def test_an_endless_mp4_is_live_though_it_claims_a_duration(site):
    def answer(request):
        request.begin()
        request.wfile.write((site / "fragments.mp4").read_bytes())

    with serving(answer) as server, foveate.open(server.url + "/stream.mp4") as source:
        assert source.live


def test_decoding_that_falls_behind_skips_to_a_keyframe():
    pace, admitted, spent = network.Pace(wait=False), [], 0.0
    for index in range(3000):
        packet = SimpleNamespace(dts=index, time_base=Fraction(1, 30), is_keyframe=index % 30 == 0)
        if pace.admit(packet):
            assert packet.is_keyframe or admitted[-1] == index - 1
            admitted.append(index)
            pace.spent(0.05)
            spent += 0.05
        assert spent - index / 30 < network.BACKLOG + 0.1
    assert len(admitted) > 1500  # there is time for 2000


def test_errors_say_what_to_try(site, monkeypatch):
    monkeypatch.setattr(network, "ANSWER", 0.5)
    with pytest.raises(OSError, match="check the host and port"):
        foveate.open(f"rtsp://127.0.0.1:{free_port()}/camera")
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(OSError, match="can't open"):
        foveate.open(f"rtsp://127.0.0.1:{mute.getsockname()[1]}/camera")
    monkeypatch.undo()
    with serving(files(site)) as server, pytest.raises(OSError, match="not of a page"):
        foveate.open(f"{server.url}/page.html")
    with serving(lambda request: request.begin(404)) as server:
        with pytest.raises(OSError, match="check the path") as caught:
            foveate.open(f"{server.url}/clip.mp4?token=hunter")
        assert "hunter" not in str(caught.value)


def test_an_mp4_with_its_index_last_needs_no_ranges(tmp_path):
    card = "-f lavfi -i testsrc2=size=320x240:rate=30:duration=3"
    data = videos.make(tmp_path / "a.mp4", card, videos.H264, "-crf 1").read_bytes()

    def answer(request):
        request.begin(Content_Length=len(data))
        request.wfile.write(data)

    with serving(answer) as server, foveate.open(f"{server.url}/a.mp4") as source:
        assert len(list(source)) == 90
    assert not (source.live or source.ended_early or source.damaged)


def test_dash_is_refused_by_name(tmp_path):
    videos.make(tmp_path / "a.mpd", videos.CARD, videos.H264)
    with serving(files(tmp_path)) as server, pytest.raises(OSError, match="is a DASH manifest"):
        foveate.open(f"{server.url}/a.mpd")


def test_a_file_url_is_a_file(tmp_path):
    path = videos.make(tmp_path / "é 50%.mp4", videos.CARD, videos.H264)
    for url in (path.as_uri(), f"file://{path}"):
        with foveate.open(url) as source:
            assert len(list(source)) == 30
    with foveate.open(path.as_uri(), live=True) as source:
        assert source.live and take(source, 1)


@pytest.mark.parametrize("kind", ["stream", "file"])
def test_ctrl_c_in_a_stall_leaves_whole_outputs_and_no_password(kind, site, tmp_path):
    answer = mjpeg(fps=10, count=30, hang=True)
    if kind == "file":
        answer = files(site, share=0.8, hang=True)
    data, video = tmp_path / "foci.jsonl", tmp_path / "out.mp4"
    with serving(answer) as server:
        url = login(server.url) + "/clip.mp4?token=hunter"
        command = [*FOVEATE, "run", url, "--data", data, "-o", video]
        with running(command, stderr=subprocess.PIPE) as run:
            # By the tenth line, a first run has compiled all that it needs.
            wait_until(lambda: data.exists() and data.read_text().count("\n") > 9, "data", 120)
            time.sleep(3.5 if kind == "stream" else 1)
            run.send_signal(signal.SIGINT)
            said = run.communicate(timeout=30)[1]
    assert run.returncode == (0 if kind == "stream" else 130), said
    lines = [json.loads(line) for line in data.read_text().splitlines()]
    assert len(videos.stamps(video)) == len(lines)
    for text in (said, data.read_bytes(), video.read_bytes()):
        assert b"hunter" not in text and b"ter/two" not in text and b"hun%23" not in text


def test_ctrl_c_while_connecting():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"rtsp://127.0.0.1:{mute.getsockname()[1]}/camera"
        script = "import sys, foveate.sources.network as n; n.ANSWER = 600; n.open_url(sys.argv[1])"
        mute.settimeout(60)
        command = [sys.executable, "-c", script, login(url)]
        with running(command, stderr=subprocess.PIPE) as run, mute.accept()[0]:
            run.send_signal(signal.SIGINT)
            said = run.communicate(timeout=30)[1]
    assert b"KeyboardInterrupt" in said and b"hun" not in said
