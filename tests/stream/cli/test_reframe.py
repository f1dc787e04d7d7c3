"""`foveate reframe` and `foveate.reframe`, from what is asked to the files written."""

import csv
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import videos
from support.footage import PALE, disc, frames, ground, middles
from support.rtsp import RtspServer, running
from support.videos import BEEP, H264

import foveate
from foveate.cli import main

SCENE = ground(contrast=5)
TAGS = "stream=color_space,color_range,color_primaries,color_transfer"


def walk(time):
    return np.interp(time, (0.5, 2.5), (60, 260))


def pictures(seconds=3):
    """A red disc walks past a larger, pale one."""
    scene = disc(SCENE, 130, 40, 20, PALE)
    return [frame.image for frame in frames(lambda t: disc(scene, walk(t), 110), seconds, 30)]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    return videos.encode(path, pictures(), BEEP.format(rate=48000), H264, "-crf 12")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, recording):
    monkeypatch.chdir(tmp_path)
    Path("clip.mp4").write_bytes(recording.read_bytes())


def reframe(words):
    return main(["reframe", *words.split()])


def images(path):
    with foveate.open(path) as source:
        return [frame.image for frame in source]


def worst_difference(source, output, boxes):
    triples = zip(images(source), images(output), boxes, strict=True)
    return max(videos.difference(a[y : y + h, x : x + w], b) for a, b, (x, y, w, h) in triples)


@pytest.mark.parametrize("how", ["", "--follow"])
def test_the_video_is_the_data_s_crops_with_sound_and_times(how, capsys):
    assert reframe(f"clip.mp4 --aspect 9:16 --target red -o out.mp4 --data - {how}") == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert lines[3] == {"frame": 3, "time": 0.1, "crop": [lines[3]["crop"][0], 0, 102, 180]}
    boxes = [line["crop"] for line in lines]
    misses = np.abs(320 * middles(boxes) - walk(np.arange(90) / 30))
    if how:  # it can't foresee the start, and catches up
        assert np.median(misses) < 51 and misses[-1] < 37
    else:
        assert misses.max() < 37
    assert worst_difference("clip.mp4", "out.mp4", boxes) < 3
    np.testing.assert_allclose(videos.stamps("out.mp4"), videos.stamps("clip.mp4"), atol=1e-3)
    assert videos.beep_time("out.mp4") == pytest.approx(videos.beep_time("clip.mp4"), abs=0.01)


def test_python_gives_the_same_crops_and_a_span_counts_from_its_own_start():
    assert reframe("clip.mp4 --aspect 1:1 --start 1 --end 2 --data crops.csv") == 0
    rows = list(csv.reader(Path("crops.csv").read_text().splitlines()))
    crops = foveate.reframe(Path("clip.mp4"), "out.gif", aspect=1, start=1, end=2)
    assert rows[0] == ["frame", "time", "x", "y", "width", "height"]
    expected = [(crop.frame, crop.time, *crop.box) for crop in crops]
    np.testing.assert_allclose(np.array(rows[1:], float), expected, atol=1e-6)
    assert (len(crops), crops[0].frame, crops[0].time) == (30, 0, 1)
    assert images("out.gif")[0].shape == (180, 180, 3)


def tagged(matrix, extent, layout, others):
    scale = f"scale=out_color_matrix={matrix}:out_range={extent},format={layout}"
    return f"-vf {scale},setparams=colorspace={matrix}:range={extent}:{others} -c:v libx264"


@pytest.mark.parametrize(
    "kind",
    [
        tagged("bt709", "tv", "yuv420p", "color_primaries=bt709:color_trc=iec61966-2-1"),
        tagged("smpte170m", "pc", "yuv420p", "color_primaries=smpte170m:color_trc=smpte170m"),
        tagged("bt709", "pc", "yuv444p", "color_primaries=smpte432:color_trc=bt709"),
        tagged("bt709", "pc", "yuv422p10le", "color_primaries=bt709:color_trc=bt709"),
        tagged("bt2020nc", "tv", "yuv420p10le", "color_primaries=bt2020:color_trc=bt2020-10"),
    ],
)
def test_colors_and_their_tags_are_kept(kind):
    source = videos.encode(Path("in.mp4"), pictures(0.2), kind)
    crops = foveate.reframe(source, "out.mp4", target="red")
    assert videos.probe("out.mp4", TAGS)["streams"] == videos.probe(source, TAGS)["streams"]
    x, y, width, height = crops[0].box
    before, after = videos.first_picture(source), videos.first_picture(Path("out.mp4"))
    assert videos.difference(before[y : y + height, x : x + width], after) < 3.5
    assert np.abs(before[110, 60].astype(int) - after[110, 60 - x]).max() < 8


@pytest.mark.parametrize(
    "kind", ["-vf scale=240:180 " + H264, "-vf scale=321:181 -c:v libvpx-vp9", "-c:v png"]
)
def test_odd_sizes_wide_pixels_and_rgb_are_cropped_as_they_are_shown(kind):
    source = videos.encode(Path("in.mkv"), pictures(0.2), kind)
    if "240" in kind:
        source = videos.make(Path("wide.mkv"), "-i", source, "-aspect 16:9 -c copy")
    crops = foveate.reframe(source, "out.mp4")
    assert worst_difference(source, "out.mp4", [crop.box for crop in crops]) < 3.5


def test_upright_phone_video_is_cropped_along_its_height():
    videos.set_matrix(videos.encode(Path("in.mp4"), pictures(0.3), H264), 0, 1, -1, 0)
    boxes = [crop.box for crop in foveate.reframe("in.mp4", "out.mp4", aspect="16:9", target="red")]
    x, y, width, height = boxes[0]
    assert (x, width, height) == (0, 180, 102) and y < 46 < 74 < y + height
    assert worst_difference("in.mp4", "out.mp4", boxes) < 3


def test_black_bars_are_left_out_shot_by_shot():
    other = cv2.resize(disc(ground(5, contrast=25), 200), (320, 132))
    boxed = cv2.copyMakeBorder(other, 24, 24, 0, 0, cv2.BORDER_CONSTANT)
    videos.encode(Path("in.mp4"), [boxed] * 15 + [ground(6, contrast=25)] * 15, H264)
    crops = foveate.reframe("in.mp4", "out.mp4")
    assert [crop.box[1:] for crop in crops] == [(24, 74, 132)] * 15 + [(0, 102, 180)] * 15
    first = images("out.mp4")[0]
    assert first.shape == (180, 102, 3) and first[[0, -1]].mean(axis=(1, 2)).min() > 50


def test_a_picture_gives_its_best_crop_under_a_free_name():
    picture = disc(SCENE, 250)
    cv2.imwrite("photo.png", picture)
    assert reframe("photo.png --aspect 3:4") == reframe("photo.png --aspect 3:4") == 0
    ((_, _, (x, _, width, height)),) = foveate.reframe("photo.png", aspect="3:4")
    assert (width, height) == (135, 180) and x + width / 2 == pytest.approx(250, abs=20)
    assert (cv2.imread("photo-reframed-2.png") == picture[:, x : x + width]).all()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("clip.mp4 -o old.mp4", "add --force"),
        ("clip.mp4 -o clip.mp4 --force", "it is an input"),
        ("clip.mp4 -o out.mcap", "end --output in"),
        ("clip.mp4 --data out.txt", "end --data in"),
        ("clip.mp4 -o out.png", "only one picture"),
        ("clip.mp4 -o old.mp4 --force --model thesis", "no cuts"),
        ("clip.mp4 -o old.mp4 --force --target plaid", "plaid"),
        ("old.mp4 -o out.mp4", "not a video"),
    ],
)
def test_a_refusal_is_one_line_and_touches_nothing(words, message, capsys):
    Path("old.mp4").write_text("precious")
    assert reframe(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert sorted(os.listdir()) == ["clip.mp4", "old.mp4"]  # noqa: PTH208
    assert Path("old.mp4").read_text() == "precious"


def test_an_input_that_ends_early_is_cropped_as_far_as_it_goes():
    cut = videos.make(Path("cut.mp4"), "-i clip.mp4 -an -c copy -movflags faststart")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 3 // 4])
    assert reframe("cut.mp4 -o out.mp4 --data crops.jsonl") == 3
    count = len(Path("crops.jsonl").read_text().splitlines())
    assert 0 < count == len(images("out.mp4")) < 90


def test_a_stop_before_the_plan_is_made_leaves_the_older_video(monkeypatch):
    from foveate.reframing.plan import Plan

    stop, write = threading.Event(), Plan.write
    monkeypatch.setattr(Plan, "write", lambda *given: (write(*given), stop.set()))
    Path("old.mp4").write_text("precious")
    assert len(foveate.reframe("clip.mp4", "old.mp4", force=True, stop=stop)) == 1
    assert Path("old.mp4").read_text() == "precious"


def test_a_pipe_is_planned_for_data_but_not_read_twice():
    stream = videos.ffmpeg("-i clip.mp4 -c copy -f mpegts -")
    command = [sys.executable, "-m", "foveate", "reframe", "-"]
    data, video = (
        subprocess.run([*command, *words], input=stream, capture_output=True)
        for words in (["--data", "-"], ["-o", "out.mp4"])
    )
    assert (data.returncode, len(data.stdout.splitlines())) == (0, 90)
    assert video.returncode == 1 and b"--follow" in video.stderr


def test_a_terminal_shows_the_progress_of_both_passes(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert reframe("clip.mp4 --end 0.3 -o out.mp4") == 0
    shown = capsys.readouterr().err
    assert "looking:" in shown and "cropping:" in shown


def test_a_stream_is_cropped_as_it_comes_until_ctrl_c(capsys):
    with RtspServer() as server, server.publish():
        assert reframe(server.url) == 1
        assert "only if you ask" in capsys.readouterr().err
        command = [sys.executable, "-m", "foveate", "reframe", server.url, "-o", "out.mp4"]
        with running([*command, "--data", "-"], stdout=subprocess.PIPE) as child:
            lines = [child.stdout.readline() for _ in range(5)]
            child.send_signal(signal.SIGINT)
            lines += child.stdout.readlines()
            assert child.wait(60) == 0
    assert {tuple(json.loads(line)["crop"][1:]) for line in lines} == {(0, 136, 240)}
    assert [image.shape for image in images("out.mp4")] == [(240, 136, 3)] * len(lines)
