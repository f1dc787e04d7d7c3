"""The page in real Chromium: what it shows, its controls and keys, and the browser's camera."""

import queue
import re
import webbrowser
from urllib.error import URLError
from urllib.request import urlopen

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from support.rtsp import wait_until
from support.table import (
    DULL,
    HEIGHT,
    RED,
    WIDTH,
    Table,
    finds,
    on_screen,
    pixel,
    shown,
    table,
)

import foveate
from foveate.models.frame import Frame
from foveate.sources.source import Source
from foveate.viewer import server

PHONE = {"size": (390, 664), "touch": True}


class Photo(Source):
    name, still = "photo.jpg", True

    def __iter__(self):
        yield Frame(table(), 0.0, 0)


def test_a_click_in_the_camera_picture_teaches_a_color_and_the_focus_moves_to_it(run, visit):
    running = run(inhibition=0)
    page = visit(running.url)
    wait_until(lambda: shown(page) > 5, "frames")
    expect(page.locator("#dropped")).to_have_text(re.compile(r"^\d+$"))
    assert running.frame.size_wh == (WIDTH, HEIGHT)
    assert not any(abs(focus.x - DULL[0]) < 40 for focus in running.result.foci[:1])

    page.mouse.click(*on_screen(page, *DULL))

    wait_until(lambda: finds(running, DULL, "object-1"), "the focus to move")
    expect(page.locator("#found")).to_have_text("In view")
    expect(page.locator("#foci li").first).to_have_text("object-1")
    with page.expect_download() as saving:
        page.get_by_label("Download").click()
    assert saving.value.suggested_filename == "object-1.onnx"
    assert (foveate.Target.load(saving.value.path()),) == running.attention.target


def test_a_second_tab_watches_the_first_ones_camera_and_then_takes_over(run, visit):
    running = run()
    first, second = visit(running.url), visit(running.url)
    first.close()
    before = shown(second)
    wait_until(lambda: shown(second) > before + 10, "the second camera")
    expect(second.locator("#curtain")).to_be_hidden()


def test_a_blocked_camera_says_what_to_do(run, visit):
    refuse = """const allow = navigator.mediaDevices.getUserMedia;
    navigator.mediaDevices.getUserMedia = async () => {
        navigator.mediaDevices.getUserMedia = allow;
        throw new DOMException("", "NotAllowedError");
    }"""
    page = visit(run().url, script=refuse, wait=False)
    expect(page.locator("#curtain")).to_contain_text("Allow it in the address bar")
    page.get_by_text("Try again", exact=True).click()
    expect(page.locator("#picture[data-frame]")).to_be_visible()


def test_the_page_shows_the_maps_the_foci_and_the_figures(run, visit):
    running = run(Table())
    page = visit(running.url)
    channels = ["attention", "semantic", "intensity", "color", "orientation", "motion", "flicker"]
    expect(page.locator("#maps li")).to_have_text(channels)
    expect(page.locator("#foci li").nth(1)).to_have_text(re.compile("|".join(channels[1:])))
    for figure in "#rate", "#latency":
        expect(page.locator(figure)).to_have_text(re.compile(r"^\d+$"))
    expect(page.locator("#source")).to_have_text(Table.name)
    expect(page.locator("#status")).to_have_text("Playing")

    running.stop.set()
    expect(page.locator("#curtain")).to_contain_text("The run has ended.")


def test_a_drag_teaches_and_the_lesson_survives_a_change_of_model(run, visit):
    running = run(Table())
    page = visit(running.url)
    page.mouse.move(*on_screen(page, DULL[0] + 34, DULL[1] + 34))
    page.mouse.down()
    page.mouse.move(*on_screen(page, DULL[0] - 34, DULL[1] - 34))
    held, analyzed = shown(page), running.frames
    wait_until(lambda: running.frames > analyzed + 4, "the analysis to go on")
    assert shown(page) == held
    page.mouse.up()
    wait_until(lambda: finds(running, DULL, "object-1"), "the focus to move")

    page.get_by_text("Thesis", exact=True).click()
    wait_until(lambda: [t.model for t in running.attention.target] == ["thesis"], "a new lesson")
    expect(page.locator("[data-color=purple]")).to_be_disabled()


def test_everything_works_from_the_keyboard_and_every_tab_follows(run, visit):
    running = run(Table())
    attention, other, page = running.attention, visit(running.url), visit(running.url)
    page.keyboard.press("1")
    wait_until(lambda: finds(running, RED, "red"), "red")
    expect(other.locator("[data-color=red]")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("0")
    wait_until(lambda: running.result.found is None, "no target")

    for key in "t", *["ArrowRight"] * 12, *["ArrowDown"] * 10, "Enter":
        page.keyboard.press(key)
    wait_until(lambda: finds(running, DULL, "object-1"), "the taught object")

    for name, value in ("weight", 1), ("dwell", 2), ("explore", 1), ("inhibition", 10):
        page.press(f"[name={name}]", "End")
        expect(other.locator(f"[name={name}]")).to_have_value(str(value))
        assert getattr(attention, name) == value

    page.keyboard.press("m")
    expect(page.locator("#maps")).to_contain_text("novelty")
    page.keyboard.press("m")
    wait_until(lambda: attention.memory is None, "the memory to go")


def test_pause_holds_a_file_and_the_layers_and_snapshot_work_on_the_held_frame(
    run, visit, monkeypatch
):
    monkeypatch.setattr(server, "_RELOAD", 0)
    running = run(Table(), target="red")
    page = visit(running.url)
    page.keyboard.press("p")
    expect(page.locator("#status")).to_have_text("Paused")
    held = running.frames
    assert pixel(page, *RED)[1] > 60

    for key, layer in ("h", "heat"), ("b", "boxes"), ("l", "trail"):
        page.keyboard.press(key)
        expect(page.locator(f"[name={layer}]")).not_to_be_checked()
    wait_until(lambda: np.abs(pixel(page, *RED) - (30, 30, 220)).max() < 8, "the bare picture")
    with page.expect_download() as saving:
        page.keyboard.press("s")
    assert np.array_equal(cv2.imread(str(saving.value.path())), table())
    assert running.frames <= held + 1

    page.close()
    wait_until(lambda: running.frames > held + 3, "the file to play on without its tab")


def test_a_still_stays_up_and_answers_to_the_controls(run, visit):
    page = visit(run(Photo(), foci=2).url)
    expect(page.locator("#foci li")).to_have_count(2)
    page.locator("[data-color=yellow]").click()
    expect(page.locator("#foci span").first).to_have_text("yellow")
    expect(page.locator("#foci small")).to_have_text(["1", "2"])
    for control in "#pause", "[name=dwell]", "[name=inhibition]", "[name=explore]":
        expect(page.locator(control)).to_be_disabled()


def test_your_own_loop_needs_one_object_and_may_reuse_its_array(visit):
    image = table()
    with foveate.Viewer(port=0, browser=False) as viewer:
        viewer.show(image, foveate.analyze(image))
        image[:] = 0
        page = visit(viewer.url)
        assert np.abs(pixel(page, 20, 340) - 120).max() < 8
        expect(page.locator("[name=dwell]")).to_be_disabled()


@pytest.mark.parametrize("width, height", [(1366, 650), (1024, 768), (1920, 1080)])
def test_the_page_fits_a_laptop_and_a_projector_without_scrolling(run, visit, width, height):
    page = visit(run(Table(), target="red").url)
    page.set_viewport_size({"width": width, "height": height})
    for part in "html", "aside":
        assert page.eval_on_selector(
            part,
            "e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth",
        )
    assert page.locator("#picture").bounding_box()["width"] > 0.55 * width


def test_the_private_file_leads_a_browser_to_the_page_and_is_then_gone(browser, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with foveate.Viewer(port=0, browser=True), browser.new_page() as page:
        page.goto(file := opened.get(timeout=60), wait_until="commit")
        expect(page.locator("#status")).to_have_text("Waiting for frames")
        with pytest.raises(URLError):
            urlopen(file)


def test_a_browser_without_the_token_is_refused(run, browser):
    page = browser.new_page()
    assert page.goto(run(Table()).url.rsplit("/", 2)[0]).status == 403
    expect(page.locator("body")).to_contain_text("Open the whole link")
    page.close()


@pytest.mark.parametrize("where", ["camera.js", "encoder.js"])
def test_a_fault_in_the_cameras_scripts_is_told_and_can_be_tried_again(run, visit, where):
    scripts = {
        "camera.js": """const real = VideoFrame;
            VideoFrame = function () { VideoFrame = real; throw new Error("no more memory"); }""",
        "encoder.js": """const real = VideoFrame;
            VideoFrame = function () { VideoFrame = real; return new ArrayBuffer(1); }""",
    }
    page = visit(run().url, script=scripts[where], wait=False)
    expect(page.locator("#curtain")).to_contain_text(
        re.compile(r"The camera failed: .*(memory|Error)")
    )
    page.get_by_text("Try again", exact=True).click()
    expect(page.locator("#picture[data-frame]")).to_be_visible()


def test_space_pauses_after_a_click_and_presses_what_was_reached_by_tab(run, visit):
    page = visit(run(Table()).url)
    heat, boxes = page.locator("[name=heat]"), page.locator("[name=boxes]")
    heat.click()
    page.keyboard.press(" ")
    expect(page.locator("#status")).to_have_text("Paused")
    page.keyboard.press("Tab")
    page.keyboard.press(" ")
    expect(boxes).not_to_be_checked()
    expect(heat).not_to_be_checked()
    expect(page.locator("#status")).to_have_text("Paused")


def test_each_model_offers_only_what_it_can_do(run, visit):
    running = run(Table())
    page = visit(running.url)
    expect(page.locator("[name=weight]")).to_be_disabled()
    expect(page.locator("[data-shows=explore]")).to_have_text(f"{running.attention.explore:.2f}")
    page.get_by_label("face", exact=True).click()
    expect(page.locator("#search")).to_have_text("faceNot in view")
    expect(page.locator("[name=weight]")).to_be_enabled()

    page.get_by_text("Classic").click()
    expect(page.locator("#notice")).to_contain_text("The classic model can't search for face.")
    expect(page.locator("#maps")).not_to_contain_text("semantic")
    expect(page.locator("#face")).to_be_disabled()
    expect(page.locator("#custom")).to_be_enabled()

    page.get_by_text("Thesis", exact=True).click()
    for control in "#custom", "[name=aspect]":
        expect(page.locator(control)).to_be_disabled()


def test_the_same_custom_color_can_be_picked_twice(run, visit):
    page = visit(run(Table()).url)
    page.fill("#custom", "#dc1e1e")
    expect(page.locator("#search")).to_have_text("#dc1e1eIn view")
    page.keyboard.press("0")
    expect(page.locator("#search")).to_be_hidden()
    page.click("#custom")
    expect(page.locator("#search")).to_have_text("#dc1e1eIn view")


def test_the_crop_has_its_aspect_and_goes_to_the_target(run, visit):
    page = visit(run(Table(), target="red").url)
    page.select_option("[name=aspect]", "9:16")
    expect(page.locator("#crop")).to_be_visible()
    crop, (x, _) = page.locator("#crop").bounding_box(), on_screen(page, *RED)
    assert crop["width"] / crop["height"] == pytest.approx(9 / 16, abs=0.01)
    assert crop["x"] < x < crop["x"] + crop["width"]
    page.keyboard.press("r")
    expect(page.locator("#crop")).to_be_hidden()


def test_every_mark_and_slider_is_explained_and_every_key_is_listed(run, visit):
    page = visit(run(Table(), target="red").url)
    for name in "heat", "boxes", "trail", "weight", "dwell", "inhibition", "explore", "memory":
        hint = page.locator(f"label:has([name={name}]) small")
        expect(hint).to_be_in_viewport()
        assert len(hint.inner_text().split()) >= 3
    page.keyboard.press("?")
    for mark in "Heat", "Bold corners", "Dots and lines", "Numbers":
        expect(page.locator("#help dt", has_text=mark)).to_be_visible()
    keys = page.eval_on_selector_all(
        "[aria-keyshortcuts]", "all => all.map(e => e.ariaKeyShortcuts)"
    )
    assert {key.upper() for key in keys} - set("2345678") <= set(
        page.locator("#keys kbd").all_inner_texts()
    )


def test_white_marks_show_on_white(visit):
    image = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    focus = foveate.Focus(320, 180, (280, 140, 81, 81), 1, "intensity", 0)
    blank = np.zeros((9, 16), np.float32)
    with foveate.Viewer(port=0, browser=False) as viewer:
        viewer.show(image, foveate.Result(blank, {}, [focus], None, (WIDTH, HEIGHT), 0.0))
        page = visit(viewer.url)
        assert min(pixel(page, 286, y / 2).max() for y in range(274, 286)) < 90


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_presenting_shows_the_target_and_the_keys_and_has_a_way_out(run, visit, device):
    as_an_iphone = "delete Element.prototype.requestFullscreen" if device else None
    page = visit(run(Table(), target="red").url, script=as_an_iphone, **device)
    page.click("#present")
    expect(page.locator("aside")).to_be_hidden()
    expect(page.locator("#search")).to_have_text("redIn view")
    expect(page.locator("#search")).to_be_in_viewport(ratio=1)
    page.click("#explain")
    expect(page.locator("#keys")).to_be_visible()
    page.get_by_label("Close").click()
    page.get_by_role("button", name="Exit").click()
    expect(page.locator("aside")).to_be_visible()


@pytest.mark.parametrize(
    "size, share", [((360, 640), 0.9), ((820, 1180), 0.9), ((1024, 768), 0.68), ((844, 390), 0.5)]
)
def test_a_phone_or_tablet_has_a_large_picture_with_pause_in_sight(run, visit, size, share):
    page = visit(run(Table(), target="red").url, size=size, touch=True)
    assert page.locator("#picture").bounding_box()["width"] > share * size[0]
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    for part in "#picture", "#pause":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
