"""The viewer as a sink and as a server, with a bare WebSocket for a tab."""

import asyncio
import json
import signal
import struct
import subprocess
import sys
import time

import aiohttp
import cv2
import numpy as np
import pytest
from support.rtsp import RtspServer, running, wait_until

import foveate
from foveate.models.frame import Frame
from foveate.sources.demo import DemoSource
from foveate.viewer import server


def as_tab(url, script):
    async def main():
        async with aiohttp.ClientSession() as http, http.ws_connect(url + "socket") as tab:
            return await asyncio.wait_for(script(tab), 60)

    return asyncio.run(main())


async def next_frame(tab):
    await tab.send_json({"do": "next"})
    async for message in tab:
        if message.type is aiohttp.WSMsgType.BINARY:
            (length,) = struct.unpack_from(">I", message.data)
            return json.loads(message.data[4 : 4 + length])
    raise EOFError


async def told(tab, **wanted):
    async for message in tab:
        if message.type is aiohttp.WSMsgType.TEXT and wanted.items() <= message.json().items():
            return message.json()
    raise EOFError


@pytest.fixture(scope="module")
def noise():
    image = np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8)
    return image, foveate.Attention().update(image, 0.0)


@pytest.fixture
def viewer():
    with foveate.Viewer(foveate.Attention(), port=0, browser=False) as viewer:
        yield viewer


def test_a_slow_tab_gets_only_the_newest_frame_and_nothing_else_is_drawn(
    viewer, noise, monkeypatch
):
    drawn, packet = [], server.Packet
    monkeypatch.setattr(server, "Packet", lambda *a: drawn.append(a[0].number) or packet(*a))

    async def script(tab):
        numbers = []
        for _ in range(3):
            for _ in range(20):
                viewer.show(*noise)
                await asyncio.sleep(0)
            numbers.append((await next_frame(tab))["number"])
        return numbers

    assert as_tab(viewer.url, script) == drawn == [19, 39, 59]


def test_a_tab_that_stops_reading_holds_up_neither_another_tab_nor_the_close(viewer, noise):
    async def script(stuck):
        async with aiohttp.ClientSession() as http, http.ws_connect(viewer.url + "socket") as tab:
            for number in range(40):  # some 30 MB, which is more than the sockets can hold
                viewer.show(*noise)
                await stuck.send_json({"do": "next"})
                assert (await next_frame(tab))["number"] == number
            viewer.close()

    as_tab(viewer.url, script)


@pytest.mark.parametrize("size_wh", [(9, 7), (2000, 16), (16, 2000), (1, 1), (2160, 3840)])
def test_any_frame_reaches_the_tab(viewer, size_wh):
    image = np.zeros(size_wh[::-1], np.uint8)
    image[: size_wh[1] // 3, : size_wh[0] // 3] = 255
    result = foveate.analyze(image)
    viewer.show(image, result)
    assert len(as_tab(viewer.url, next_frame)["foci"]) == len(result.foci)


def test_a_file_plays_no_faster_than_its_own_speed(noise):
    image, result = noise
    with foveate.Viewer(source=DemoSource(), port=0, browser=False) as viewer:
        start = time.monotonic()
        for moment in 7.0, 7.05, 7.5:
            viewer.write(Frame(image, moment, 0), result)
        assert 0.49 < time.monotonic() - start < 7


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize("words", ["demo --view", "run photo.png --view", "run browser"])
def test_ctrl_c_ends_the_command_even_while_it_is_paused(words, tmp_path, noise):
    cv2.imwrite(str(tmp_path / "photo.png"), noise[0])
    command = [sys.executable, "-m", "foveate", *words.split(), "--port", "0"]

    async def script(tab):
        await tab.send_bytes((tmp_path / "photo.png").read_bytes())
        await next_frame(tab)
        await tab.send_json({"do": "set", "name": "paused", "value": True})
        await told(tab, paused=True)
        process.send_signal(signal.SIGINT)
        while (message := await tab.receive()).type is not aiohttp.WSMsgType.CLOSE:
            pass
        return message.extra

    with running(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        url = next(line for line in process.stderr if line.startswith("Viewer:")).split()[1]
        assert as_tab(url, script) == "The run has ended."
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]  # nothing was recorded


def test_a_program_that_never_closes_its_viewer_ends_cleanly():
    code = "import foveate; foveate.Viewer(port=0)"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0 and ended.stderr.startswith("Viewer: http://127.0.0.1:")
    assert "Traceback" not in ended.stderr


def test_a_streams_password_does_not_reach_the_page(run):
    async def script(tab):
        return await told(tab, status="Live"), await next_frame(tab)

    with (
        RtspServer(password="opensesame") as camera,
        camera.publish(),
        foveate.open(camera.url.replace("//", "//admin:opensesame@")) as source,
    ):
        state, frame = as_tab(run(source).url, script)
    assert camera.address in state["source"] and "opensesame" not in str([state, frame])
    assert 0 < frame["age"] < 60 and frame["dropped"] >= 0


def test_pausing_a_live_source_holds_the_picture_but_not_the_analysis(run, noise):
    watched, jpeg = run(), cv2.imencode(".jpg", noise[0][:90, :160])[1].tobytes()

    async def film(tab, pictures):
        for picture in pictures:
            before = watched.frames + watched.source.damaged
            await tab.send_bytes(picture)
            while watched.frames + watched.source.damaged == before:
                await asyncio.sleep(0.01)

    async def script(tab):
        await film(tab, [b"", b"no picture", jpeg])
        await next_frame(tab)
        await tab.send_json({"do": "set", "name": "paused", "value": True})
        await film(tab, [jpeg] * 3)
        await tab.send_json({"do": "set", "name": "heat", "value": False})
        return await next_frame(tab)

    assert as_tab(watched.url, script)["number"] == 0
    assert (watched.frames, watched.source.damaged) == (4, 2)


@pytest.mark.parametrize(
    "order, cause",
    [
        ("{", "could not be done"),
        ("[]", "could not be done"),
        ({"do": "dance"}, "dance"),
        ({"do": "quit"}, "no order"),
        ({"do": "seek", "time": 1}, "no order"),
        ({"do": "set", "name": "aspect", "value": "7:1"}, "aspect"),
        ({"do": "rename", "target": 4, "name": "cup"}, "no taught target"),
        ({"do": "combine", "target": "cone.onnx"}, "not a color"),
        ({"do": "set", "name": "dwell", "value": -1}, "dwell"),
        ({"do": "set", "name": "weight", "value": "heavy"}, "weight"),
        ({"do": "set", "name": "model", "value": "other"}, "other"),
        ({"do": "set", "name": "camera", "value": None}, "no control"),
        ({"do": "set", "name": "target", "value": "cone.onnx"}, "not a color"),
        ({"do": "teach", "frame": 0, "box": [0.5, 0.5, 2, 2]}, "inside the picture"),
        ({"do": "teach", "frame": 9, "box": [0.5, 0.5, 0.5, 0.5]}, "could not be done"),
    ],
)
def test_a_wrong_order_is_named_and_changes_nothing(noise, order, cause):
    attention = foveate.Attention(target="red")

    async def script(tab):
        await next_frame(tab)
        await tab.send_str(order if isinstance(order, str) else json.dumps(order))
        notice = await told(tab, error=True)
        viewer.show(*noise)
        await next_frame(tab)
        return notice["text"]

    with foveate.Viewer(attention, port=0, browser=False) as viewer:
        viewer.show(*noise)
        assert cause in as_tab(viewer.url, script)
    assert [target.name for target in attention.target] == ["red"]
    assert (attention.model, attention.dwell) == ("default", foveate.Attention().dwell)


def test_a_target_that_the_other_model_lacks_is_dropped_with_a_word(run):
    watched = run(DemoSource(None), target="purple")

    async def script(tab):
        await tab.send_json({"do": "set", "name": "model", "value": "thesis"})
        return (await told(tab, type="notice"))["text"]

    assert "purple" in as_tab(watched.url, script)
    wait_until(lambda: watched.result and watched.result.found is None, "the new model")
    assert watched.attention.model == "thesis"


def test_a_stall_is_reported(viewer, noise):
    async def script(tab):
        viewer.show(*noise)
        await told(tab, status="Live")
        return await told(tab, status="Waiting for frames")

    assert as_tab(viewer.url, script)
