"""`foveate run` and `foveate demo`, from the words typed to the files written."""

import csv
import dataclasses
import io
import json
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import videos
from support.videos import H264, scene

import foveate
from foveate.cli import main
from foveate.outputs.data import CsvOutput


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return videos.encode(tmp_path_factory.mktemp("clip") / "clip.mp4", scene(), H264, "-crf 12")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, recording):
    monkeypatch.chdir(tmp_path)
    Path("clip.mp4").write_bytes(recording.read_bytes())
    cv2.imwrite("photo.png", scene(1)[0])


def run(words):
    return main(["run", *words.split()])


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def first_foci(path):
    return np.array([[line["foci"][0]["x"], line["foci"][0]["y"]] for line in lines(path)])


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_densities_are_at_the_frames_size(capsys):
    assert run("photo.png --density photo.npy --seed 4 --foci 6 --data foci.jsonl") == 0
    result = foveate.analyze(cv2.imread("photo.png"), seed=4, foci=6)
    np.testing.assert_array_equal(np.load("photo.npy"), result.density())
    (line,) = lines("foci.jsonl")
    assert [f["x"] for f in line["foci"]] == pytest.approx([f.x for f in result.foci], abs=0.01)
    assert run("clip.mp4 --density clip.npy --data clip.jsonl") == 0
    densities, frames = np.load("clip.npy"), lines("clip.jsonl")
    assert densities.shape == (len(frames), *frames[0]["size"][::-1])
    np.testing.assert_allclose(densities.sum(axis=(1, 2), dtype=float), 1, atol=1e-5)
    assert run("photo.png --density eight-bits.png") == 1
    assert "end --density in one of .npy" in capsys.readouterr().err


def test_one_record_and_one_frame_for_each_frame(capsys):
    assert run("clip.mp4 -o out.mp4 --data foci.jsonl --maps maps.npy --target red") == 0
    records = lines("foci.jsonl")
    assert [line["frame"] for line in records] == list(range(30))
    assert [line["time"] for line in records] == pytest.approx(videos.stamps("out.mp4"), abs=1e-5)
    assert all(line["found"] and line["foci"][0]["target"] == "red" for line in records)
    disc = [(106 + 2 * index, 120) for index in range(30)]
    assert np.abs(first_foci("foci.jsonl") - disc).max() < 8
    maps = np.load("maps.npy")
    assert (len(maps), maps.dtype) == (30, np.float32)
    assert videos.difference(videos.first_picture(Path("out.mp4")), scene(1)[0]) > 0.5
    out, err = capsys.readouterr()
    assert not out
    assert "30 frames" in err.splitlines()[-1]
    assert err.endswith("Wrote out.mp4, maps.npy, foci.jsonl\n")


def test_foci_do_not_depend_on_the_outputs_and_are_the_librarys():
    run("clip.mp4 --data alone.jsonl --inhibition 0")
    run("clip.mp4 --data all.jsonl --inhibition 0 -o out.webm --maps maps.mp4 --layout panels")
    assert lines("alone.jsonl") == lines("all.jsonl")
    attention = foveate.Attention(inhibition=0)
    with foveate.open("clip.mp4") as frames:
        foci = [attention.update(frame.image, frame.time).foci[0] for frame in frames]
    assert np.abs(first_foci("alone.jsonl") - [(focus.x, focus.y) for focus in foci]).max() < 4


def test_the_same_scene_gives_the_same_foci_however_it_is_saved():
    turned = videos.encode(Path("turned.mp4"), np.rot90(scene(), axes=(1, 2)), H264, "-crf 12")
    videos.set_matrix(turned, 0, 1, -1, 0)
    bt709 = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -crf 12"
    videos.encode(Path("bt709.mp4"), scene(), bt709, H264)
    for name in ("clip", "turned", "bt709"):
        run(f"{name}.mp4 --data {name}.jsonl --maps {name}.npy")
    cell = 320 / np.load("clip.npy").shape[2]
    for name in ("turned", "bt709"):
        assert np.abs(first_foci(f"{name}.jsonl") - first_foci("clip.jsonl")).max() <= cell


def test_with_no_flags_it_writes_a_new_file_and_says_where(capsys):
    for name in ("clip-attention.mp4", "clip-attention-2.mp4"):
        assert run("clip.mp4") == 0
        assert f"Wrote {name}" in capsys.readouterr().err
        assert len(videos.stamps(name)) == 30
    assert run("photo.png") == 0
    assert cv2.imread("photo-attention.png").shape == (180, 320, 3)


def test_the_demo_needs_nothing():
    assert main(["demo", "--seconds", "0.2"]) == 0
    assert len(videos.stamps("demo-attention.mp4")) == 6


def test_a_picture_gets_a_scanpath_and_its_map(capsys):
    assert run("photo.png --data - --maps map.png") == 0
    result = foveate.analyze(scene(1)[0])
    foci = json.loads(capsys.readouterr().out)["foci"]
    assert [focus["box"] for focus in foci] == [list(focus.box) for focus in result.foci]
    gray = cv2.imread("map.png", cv2.IMREAD_UNCHANGED)
    assert np.abs(gray / 255 - cv2.resize(result.saliency, (320, 180))).max() < 0.01


def test_a_span_as_numbered_pictures():
    assert run("clip.mp4 --start 0:00.5 --end 0.6 -o f-%03d.jpg --data foci.jsonl") == 0
    assert sorted(map(str, Path().glob("f-*"))) == ["f-000.jpg", "f-001.jpg", "f-002.jpg"]
    assert lines("foci.jsonl")[0]["time"] == 0.5


def test_csv_has_a_row_a_focus_with_the_same_values():
    for name in ("foci.jsonl", "foci.csv"):
        run(f"clip.mp4 --data {name} --fov 70 --target red,blue")
    rows = list(csv.DictReader(io.StringIO(Path("foci.csv").read_text())))
    foci = [(line, focus) for line in lines("foci.jsonl") for focus in line["foci"]]
    assert len(rows) == len(foci) > 30
    for row, (line, focus) in zip(rows, foci, strict=True):
        assert (int(row["frame"]), row["found"]) == (line["frame"], "true")
        assert row["target"] == (focus["target"] or "")
        numbers = [float(row[name]) for name in ("x", "box_width", "ray_z", "pan", "tilt")]
        assert numbers == [
            focus["x"],
            focus["box"][2],
            focus["ray"][2],
            focus["pan"],
            focus["tilt"],
        ]


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "\t-2", '+a,"b"\nc'])
def test_a_targets_name_stays_text_in_a_spreadsheet(name):
    result = foveate.analyze(scene(1)[0], foci=1)
    result.foci[0] = dataclasses.replace(result.foci[0], target=name)
    output = CsvOutput("foci.csv")
    output.write(foveate.Frame(scene(1)[0], 0.0, 0), result)
    output.close()
    (row,) = csv.DictReader(io.StringIO(Path("foci.csv").read_text()))
    assert row["target"] == f"'{name}"


def test_an_ignored_place_never_wins():
    mask = np.zeros((18, 32), np.uint8)
    mask[9:] = 255
    cv2.imwrite("mask.png", mask)
    assert run("photo.png --ignore mask.png --data foci.jsonl") == 0
    assert 0 < max(focus["y"] for focus in lines("foci.jsonl")[0]["foci"]) < 90


def test_damage_and_an_early_end_are_told(capsys):
    videos.spoil_packet(Path("clip.mp4"), Path("damaged.mp4"), 9)
    assert run("damaged.mp4 --data damaged.jsonl") == 0
    assert "1 damaged packet skipped" in capsys.readouterr().err
    cut = videos.make(Path("cut.mp4"), videos.CARD, H264, "-movflags faststart")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    assert run("cut.mp4 -o out.mp4") == 3
    assert "ended early" in capsys.readouterr().err
    assert len(videos.stamps("out.mp4")) == len(videos.stamps(cut))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("gone.mp4 --data old.csv --force", "no file or folder named 'gone.mp4'"),
        ("clip.mp4 --target purpel --data old.csv --force", "purpel"),
        ("clip.mp4 --weight 7 --data old.csv --force", "weight"),
        ("clip.mp4 -o one.png --data old.csv --force", "can hold only one picture"),
        ("clip.mp4 --data old.csv", "exists: choose another name, or add --force"),
        ("clip.mp4 -o ./clip.mp4 --force", "it is an input"),
        ("clip.mp4 -o linked.mp4 --force", "it is an input"),
        ("photo.png --ignore mask.png -o mask.png --force", "it is an input"),
        (". -o photo.png --force", "among the input's frames"),
        ("clip.mp4 -o a.mp4 --maps a.mp4", "named for two outputs"),
        ("clip.mp4 -o nowhere/out.mp4", "make the folder nowhere first"),
        ("clip.mp4 -o out.xyz", "end --output in one of .mp4"),
        ("clip.mp4 -o -", "end --output in one of .mp4"),
        ("clip.mp4 --fps 10", "--fps does not apply to a video file"),
        ("clip.mp4 --start 9", "no frame from 9 s on"),
        ("clip.mp4 --ignore gone.png", "gone.png: No such file"),
        ("browser --topic x", "--topic does not apply"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(capsys, words, message):
    Path("old.csv").write_text("precious")
    Path("linked.mp4").hardlink_to("clip.mp4")
    cv2.imwrite("mask.png", np.zeros((4, 4), np.uint8))
    before = files()
    assert run(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("foveate: ")
    assert message in line
    assert files() == before


def test_force_replaces_an_output():
    Path("old.jsonl").write_text("x" * 100_000)
    assert run("photo.png --data old.jsonl --force") == 0
    assert len(lines("old.jsonl")) == 1


@pytest.mark.parametrize("password", ["hunter2", "a b'\"\\hunter2", "@/hunter2#"])
@pytest.mark.parametrize(
    "words",
    [
        "URL",
        "run clip.mp4 URL",
        "run clip.mp4 --sauce=URL",
        "run clip.mp4 --foci URL",
        "run clip.mp4 --start URL",
        "run clip.mp4 -o URL",
        "run clip.mp4 --memory URL",
        "run clip.mp4 --ignore URL",
        "run clip.mp4 --target URL",
        "run URL --topic x",
        "run admin:hunter2@127.0.0.1/stream",
        "run 127.0.0.1/video.cgi?pwd=hunter2",
        "run clip.mp4 --memory=127.0.0.1/hunter2/live",
        "run rtsp://127.0.0.1/hunter2/live --topic x",
        "batch 127.0.0.1/video.cgi?pwd=hunter2 -o out",
    ],
)
def test_no_message_shows_a_password(capsys, words, password):
    url = f"rtsp://admin:{password}@127.0.0.1/stream"
    try:
        status = main([word.replace("URL", url) for word in words.split()])
    except SystemExit as exit:
        status = exit.code
    out, err = capsys.readouterr()
    assert status and err
    assert "hunter2" not in out + err


def test_a_terminal_gets_a_bar_with_rate_and_time_left(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run("clip.mp4 --data foci.jsonl") == 0
    assert "0/30 [00:00<?, ? frames/s]" in capsys.readouterr().err
