"""The page in real Chromium, over time: a clip's timeline and end, pauses, and lost signals."""

import csv
import dataclasses
import json
import os
import re
import signal

import cv2
import pytest
from playwright.sync_api import expect
from support.rtsp import RtspServer, free_port, wait_until
from support.table import (
    CUT,
    DULL,
    FRAMES,
    RED,
    Table,
    command,
    index,
    pause,
    pixel,
    reaches,
    table,
    teach,
    write_clip,
)

import foveate
from foveate.sources.demo import CAPTIONS, DemoSource


def test_a_clip_waits_for_its_tab_is_written_once_and_stays_up(visit, clip, tmp_path):
    outputs = "--data", "foci.jsonl", "-o", "out.mp4"
    with command("run", clip, *outputs, cwd=tmp_path) as (process, url):
        data = tmp_path / "foci.jsonl"
        wait_until(lambda: data.exists() and data.read_text(), "the first frame")
        assert "when the page is opened" in process.stderr.readline()
        first = """addEventListener("DOMContentLoaded", () => new MutationObserver(
            () => (window.first ??= picture.dataset.time))
            .observe(picture, {attributeFilter: ["data-time"]}))"""
        page = visit(url, script=first)
        assert float(page.evaluate("first")) < CUT / 10
        pause(page)
        page.keyboard.press("Home")
        reaches(page, 0)
        teach(page, DULL, "object-1")
        page.keyboard.press("End")
        expect(page.locator("#status")).to_have_text("Ended")
        expect(page.locator("#caption")).to_contain_text("Wrote out.mp4, foci.jsonl.")
        with foveate.open(tmp_path / "out.mp4") as written:
            assert len(list(written)) == FRAMES
        with page.expect_download() as saving:
            page.get_by_label("Download").click()
        assert foveate.Target.load(saving.value.path()).name == "object-1"

        page.get_by_label("Replay").click()
        wait_until(lambda: index(page) < FRAMES - 1, "the replay")
        page.get_by_text("Quit foveate").click()
        assert process.wait(60) == 0
    assert [json.loads(line)["frame"] for line in data.read_text().splitlines()] == [*range(FRAMES)]


def test_keys_and_the_timeline_go_to_the_very_frame(play, visit):
    running = play()
    page = visit(running.url)
    for layer in "hbl":  # a mark could cover the pixel that tells the frame
        page.keyboard.press(layer)
    expect(page.locator("#status")).to_have_text("Ended")
    expect(page.locator("#clock")).to_have_text("0:02.30 / 0:02.30")
    (mark,) = page.locator("#marks i").all()
    assert float(mark.get_attribute("style").split()[1].strip("%;")) == pytest.approx(
        100 * CUT / 23, abs=0.1
    )

    last = FRAMES - 1
    moves = ",", ",", ".", "[", ",", "[", "]", "ArrowRight", "ArrowLeft", "."
    for key, wanted in zip(moves, (22, 21, 22, CUT, CUT - 1, 0, CUT, last, 0, 1), strict=True):
        page.keyboard.press(key)
        reaches(page, wanted)
        assert pixel(page, 2, 357)[1] == pytest.approx(10 * wanted, abs=4)

    bar = page.locator("#position").bounding_box()
    page.mouse.click(bar["x"] + 0.75 * bar["width"], bar["y"] + bar["height"] / 2)
    reaches(page, 18)
    assert running.indices == [*range(FRAMES)]


def test_a_card_goes_to_its_moment_and_finds_the_same_focus_there(play, visit):
    page = visit(play(explore=1).url)
    expect(page.locator("#status")).to_have_text("Ended")
    page.reload()  # a busy page skips frames, so the cards are made anew, a step at a time
    expect(page.locator("#status")).to_have_text("Ended")
    for n, key in enumerate(["Home", *"." * (CUT - 1)]):
        page.keyboard.press(key)
        reaches(page, n)
    cards = page.locator("#foci li")
    before = cards.all_inner_texts()
    assert len(before) >= 4
    for card in cards.nth(len(before) - 2), cards.nth(1):
        card.click()
        reaches(page, round(10 * float(card.locator("small").inner_text().split(":")[1])))
        expect(card).to_have_class("current")
    assert cards.count() == len(before)


@pytest.mark.parametrize("skips", [False, True], ids=["writing", "watching"])
def test_a_seek_ahead_passes_over_frames_only_if_none_is_written(play, visit, tmp_path, skips):
    running = play(write_clip(tmp_path / "long.mp4", 100), skips=skips)
    page = visit(running.url)
    pause(page)
    held = running.frames
    page.keyboard.press("End")
    expect(page.locator("#status")).to_have_text("Ended")
    reaches(page, 99)
    assert running.indices == [*range(held if skips else 100)]


def test_a_file_that_has_gone_says_so_when_it_is_sought(play, visit, tmp_path):
    page = visit(play(path := write_clip(tmp_path / "gone.mp4", 3)).url)
    expect(page.locator("#status")).to_have_text("Ended")
    path.unlink()
    page.keyboard.press("Home")
    expect(page.locator("#notice")).to_contain_text("can't be read again: there is no file")
    reaches(page, 2)


def test_a_reload_keeps_the_pause_and_the_pause_is_no_latency(run, visit):
    running = run(Table())
    page = visit(running.url)
    pause(page)
    held = index(page)
    page.reload()
    expect(page.locator("#picture[data-frame]")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Paused")
    assert index(page) == held
    assert page.locator("#rate, #latency").all_inner_texts() == ["–", "–"]
    expect(page.locator("#back")).to_be_disabled()  # this source can't be read again
    page.keyboard.press(".")
    reaches(page, held + 1)


@pytest.mark.parametrize("source", [Table, lambda: None], ids=["file", "camera"])
def test_a_change_reaches_the_held_frame_and_no_verdict_is_stale(run, visit, source):
    page = visit(run(source(), target="red").url)
    pause(page)
    held = index(page)
    expect(page.locator("#search")).to_have_text("redIn view")
    page.evaluate("""() => { window.said = new Set(); new MutationObserver(
        () => said.add(search.textContent))
        .observe(search, { childList: true, subtree: true }) }""")
    page.locator("[data-color=purple]").click()
    expect(page.locator("#search")).to_have_text("purpleNot in view")
    teach(page, RED, "object-1")
    expect(page.locator("#search")).to_have_text("object-1In view")
    assert not {"purpleIn view", "object-1Not in view"} & set(page.evaluate("[...said]"))
    assert index(page) == held
    expect(page.locator("#status")).to_have_text("Paused")

    page.evaluate("said.clear()")  # a file's next frame was analyzed before the pause
    page.keyboard.press("p")
    wait_until(lambda: index(page) > held + 3, "the next frames")
    assert set(page.evaluate("[...said]")) <= {"object-1In view"}


def test_a_stills_outputs_follow_the_settings(visit, tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), table())
    outputs = "-o", "out.png", "--data", "foci.csv"
    with command("run", "photo.png", *outputs, cwd=tmp_path) as (process, url):
        page = visit(url)
        page.locator("[data-color=yellow]").click()
        expect(page.locator("#search")).to_have_text("yellowIn view")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    result = foveate.analyze(table(), target="yellow")
    rows = list(csv.DictReader((tmp_path / "foci.csv").read_text().splitlines()))
    assert [row["target"] or None for row in rows] == [focus.target for focus in result.foci]
    assert (cv2.imread(str(tmp_path / "out.png")) == foveate.draw(table(), result)).all()
    assert {path.name for path in tmp_path.iterdir()} == {"photo.png", "out.png", "foci.csv"}


def test_a_dead_stream_shows_its_cause_and_no_figures_until_it_is_back(run, visit):
    with RtspServer(password="opensesame") as camera:
        with camera.publish(fps=10):
            source = foveate.open(camera.url.replace("//", "//admin:opensesame@"))
            page = visit(run(source, target="red").url)
            expect(page.locator("#rate")).to_have_text(re.compile(r"^\d+$"))
            expect(page.locator("#found")).to_contain_text("n view")
        expect(page.locator("#status")).to_have_text("No signal")
        expect(page.locator("#curtain")).to_contain_text(
            re.compile(f"{camera.address}.*Reconnecting")
        )
        assert page.locator("#found, #rate, #latency").all_inner_texts() == ["", "–", "–"]
        assert "opensesame" not in page.content()
        with camera.publish(fps=10):
            expect(page.locator("#status")).to_have_text("Live")
            expect(page.locator("#curtain")).to_be_hidden()


def test_a_first_run_tells_of_compiling_and_a_restart_tells_of_the_new_link(visit, tmp_path):
    port, cold = free_port(), os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with command("demo", "--port", port, env=cold) as (_, url):
        page = visit(url, wait=False, refusals=True)
        expect(page.locator("#curtain")).to_contain_text("compiling its filters")
    page.get_by_role("button", name="Reconnect").click()
    expect(page.locator("#curtain")).to_contain_text("does not answer")
    with foveate.Viewer(port=port, browser=False):
        page.get_by_role("button", name="Reconnect").click()
        expect(page.locator("#curtain")).to_contain_text("has a new link")
        page.reload()
        expect(page.locator("body")).to_contain_text("prints a new link")


def test_the_demo_captions_each_scene(run, visit):
    running = run(DemoSource(None), reopen=lambda at: DemoSource(None, start=at), skips=True)
    page = visit(running.url)
    pause(page)
    page.keyboard.press("Home")
    for _, caption in CAPTIONS:
        expect(page.locator("#caption span")).to_have_text(caption)
        page.keyboard.press("]")
    assert index(page) == 120


def test_each_visit_has_one_card_even_if_the_focus_soon_comes_back(visit):
    image = table()
    result = foveate.Attention(foci=2).update(image, 0.0)
    with foveate.Viewer(port=0, browser=False) as viewer:
        page = visit(viewer.url, wait=False)
        for n, rank in enumerate([0, 0, 1, 0, 0]):
            viewer.show(image, dataclasses.replace(result, time=n / 10, foci=[result.foci[rank]]))
            page.wait_for_selector(f"#picture[data-frame='{n}']")
        assert page.locator("#foci li").count() == 3


def test_a_pipe_plays_once_and_offers_no_way_back(visit, tmp_path):
    read, write = os.pipe()
    with os.fdopen(write, "wb") as pipe:
        pipe.write(write_clip(tmp_path / "short.mkv", 3).read_bytes())
    with os.fdopen(read, "rb") as pipe, command("run", "-", stdin=pipe) as (process, url):
        page = visit(url)
        expect(page.locator("#status")).to_have_text("Ended")
        for control in "#position", "#back", "#pause":
            expect(page.locator(control)).to_be_disabled()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
