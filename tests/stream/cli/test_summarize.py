"""`foveate summarize` and `foveate.summarize`, from what is asked to the page in a browser."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import videos
from support.batches import contents
from support.browser import chromium
from support.footage import PALE, disc, frames, ground
from support.videos import H264

import foveate
from foveate.cli import main

NAME = '<img src=x onerror="alert(1)">&amp;'
FIRST, SECOND = ground(0), ground(1, contrast=20)


def story(time):
    """A red disc crosses from 1 to 3 s. After a cut at 4 s, a pale one appears at 5 s."""
    if time < 4:
        return disc(FIRST, np.interp(time, (1, 3), (-25, 345)), 120, 24)
    return disc(SECOND, 80, 60, 24, PALE) if time >= 5 else SECOND


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    clip = videos.encode(folder / f"{NAME}.mp4", [f.image for f in frames(story, 7, 30)], H264)
    regions = [f"{NAME}=50,30,60,60", "=all=-9,-9,999,999"]
    words = [f"--region={region}" for region in regions]
    assert main(["summarize", str(clip), "-o", str(folder / "out"), *words]) == 0
    return folder / "out"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, made):
    monkeypatch.chdir(tmp_path)
    Path("clip.mp4").write_bytes((made.parent / f"{NAME}.mp4").read_bytes())


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def column(rows, name):
    return [float(row[name]) for row in rows]


def test_shots_and_events_are_the_story_s(made):
    shots, events = table(made / "shots.csv"), table(made / "events.csv")
    assert (column(shots, "start"), column(shots, "end")) == ([0, 4], [4, 7])
    assert [event["cause"] for event in events] == ["moved", "appeared"]
    assert column(events, "start") == pytest.approx([1, 5], abs=0.2)
    assert column(events, "end") == pytest.approx([3, 5.1], abs=0.3)
    box = [int(events[1][f"box_{part}"]) for part in ("x", "y", "width", "height")]
    assert box == pytest.approx([56, 36, 48, 48], abs=16)
    assert all(cv2.imread(made / row["picture"]).shape == (180, 320, 3) for row in shots + events)
    assert float(shots[1]["time"]) >= 5  # the typical frame has the disc that is mostly there
    about = json.loads((made / "summary.json").read_text())
    assert [event["start"] for event in about["events"]] == column(events, "start")
    assert (about["source"], about["frames"], about["size"]) == (f"{NAME}.mp4", 210, [320, 180])


def test_a_region_s_share_is_the_map_s_mass(made):
    attention, shares = foveate.Attention(), []
    with foveate.open("clip.mp4") as source:
        for frame in source:
            saliency = attention.update(frame).saliency
            mass = cv2.resize(saliency, (3520, 1800), interpolation=cv2.INTER_NEAREST)
            shares.append(mass[300:900, 550:1210].sum() / mass.sum())
    assert column(table(made / "timeline.csv"), f"share_{NAME}") == pytest.approx(shares, abs=0.005)
    spot, everything = table(made / "regions.csv")
    assert float(spot["share"]) == pytest.approx(np.mean(shares), abs=0.002)
    assert (spot["name"], float(spot["area"])) == (NAME, 0.0625)
    assert (everything["name"], float(everything["share"])) == ("'=all", pytest.approx(1))


def test_a_frame_counts_for_as_long_as_it_is_shown():
    flat = np.full((180, 320, 3), 110, np.uint8)
    images = [disc(flat, 80)] * 4 + [disc(flat, 240)] * 31
    timing = "-vf setpts=if(lt(N\\,4)\\,0.75*N\\,3+(N-4)/30)/TB -fps_mode passthrough"
    videos.encode(Path("held.mkv"), images, timing, H264)
    (left,) = foveate.summarize("held.mkv", "out", regions={"left": (0, 0, 160, 180)}).regions
    assert left.share == pytest.approx(0.75, abs=0.1)


def test_thumbnails_are_sharp_whole_and_unlike_each_other():
    def scenes(time):
        if time < 4:
            return story(time)
        return cv2.GaussianBlur(story(6), (0, 0), 0.1 if 6 <= time < 6.7 else 2)

    videos.encode(Path("in.mp4"), [frame.image for frame in frames(scenes, 8, 30)], H264)
    crossing, sharp = sorted(one.time for one in foveate.summarize("in.mp4", "out").thumbnails[:2])
    assert 1.3 < crossing < 2.7
    assert 6 <= sharp < 6.7


def test_a_lamp_or_a_pause_is_no_cut():
    images = [FIRST] * 10 + [FIRST // 4] * 10 + [FIRST] * 10
    pause = "-vf setpts=PTS+gte(N\\,25)*5/TB -fps_mode passthrough"
    report = foveate.summarize(videos.encode(Path("in.mkv"), images, pause, H264), "out")
    assert (len(report.shots), report.events) == (1, [])


@pytest.mark.parametrize("size_wh", [(320, 180), (1, 1)])
def test_a_picture_has_a_summary(size_wh):
    cv2.imwrite("photo.png", cv2.resize(story(2), size_wh))
    assert main(["summarize", "photo.png", "--region", "lower=0,0,320,180"]) == 0
    assert len(table(Path("photo-summary/shots.csv"))) == 1
    assert "lower" in Path("photo-summary/index.html").read_text(encoding="utf-8")


def test_only_an_earlier_summary_is_replaced_and_only_by_force():
    foveate.summarize("clip.mp4", "out")
    Path("out/pictures/mine.jpg").write_text("mine")
    before = contents(Path("out"))
    with pytest.raises(FileExistsError, match="--force"):
        foveate.summarize("clip.mp4", "out")
    with pytest.raises(ValueError, match="outside the 320×180 frame"):
        foveate.summarize("clip.mp4", "out", force=True, regions={"far": (400, 0, 9, 9)})
    with pytest.raises(ValueError, match="it is an input"):
        foveate.summarize("out/pictures/heat.jpg", "out", force=True)
    with pytest.raises(ValueError, match="it is an input"):
        foveate.summarize("out/pictures", "out", force=True)
    assert contents(Path("out")) == before
    foveate.summarize("clip.mp4", "out", end=0.5, force=True)
    kinds = sorted(path.name for path in Path("out/pictures").iterdir())
    assert kinds == ["heat.jpg", "mine.jpg", "shot-001.jpg", "thumbnail-001.jpg"]


@pytest.mark.parametrize("name", ["out", "new/deeper"])
def test_an_error_late_in_the_run_leaves_the_folder_as_it_was(name, monkeypatch):
    def fail(*_):
        raise OSError("no more")

    foveate.summarize("clip.mp4", "out", end=0.5)
    before = contents(Path()), sorted(Path().rglob("*"))
    monkeypatch.setattr("foveate.summarizing.summarizer.page", fail)
    with pytest.raises(OSError, match="no more"):
        foveate.summarize("clip.mp4", name, start=3.5, end=4.5, force=True)
    assert (contents(Path()), sorted(Path().rglob("*"))) == before


@pytest.mark.parametrize("region", ["logo", "=1,2,3,4", "a=1,2,3", "a=1,2,0,4", "a=1,2,nan,4"])
def test_what_is_no_region_is_a_wrong_command_line(region, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["summarize", "clip.mp4", "--region", region])
    assert "is not a region" in capsys.readouterr().err


def test_an_input_that_ends_early_says_so_in_the_page():
    cut = videos.make(Path("cut.mp4"), "-i clip.mp4 -c copy -movflags faststart")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 3 // 4])
    assert main(["summarize", "cut.mp4", "-o", "out"]) == 3
    assert "This is not all of it" in Path("out/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_opens_offline_and_keeps_names_as_text(made, width):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": 3000}, offline=True)
        asked, faults = [], []
        page.on("request", lambda request: asked.append(request.url))
        for event in ("console", "dialog", "pageerror", "requestfailed"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto((made / "index.html").as_uri())
        page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
        assert faults == []
        assert all(url.startswith(made.as_uri()) for url in asked)
        assert page.title() == page.inner_text("h1") == f"{NAME}.mp4"
        assert page.locator("#regions tbody th").all_inner_texts() == [NAME, "=all"]
        assert page.locator("img").count() == len(list(made.glob("pictures/*")))
        assert page.evaluate("document.documentElement.scrollWidth") == width

        lane = page.locator(".lane.appeared").bounding_box()
        mark = page.locator(".lane.appeared a")
        assert (mark.bounding_box()["x"] - lane["x"]) / lane["width"] == pytest.approx(
            5 / 7, abs=0.03
        )
        mark.click()
        assert "Appeared" in page.inner_text(":target")
        for link in page.locator("footer a").all():
            assert (made / link.get_attribute("href")).is_file()
