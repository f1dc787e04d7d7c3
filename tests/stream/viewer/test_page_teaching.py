"""Teaching in real Chromium: the list of targets, refusals, and fingers."""

import threading
import time

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from support.rtsp import wait_until
from support.table import BARE, DULL, RED, Table, finds, index, on_screen, table, teach

import foveate


def sought(run):
    return [target.name for target in run.attention.target]


def test_taught_targets_are_kept_to_switch_combine_rename_download_and_remove(run, visit):
    running = run(Table())
    page = visit(running.url)
    teach(page, DULL, "object-1")
    teach(page, RED, "object-2")
    page.keyboard.press("4")
    expect(page.locator("#target")).to_have_text("yellow")
    first = page.locator("#shelf li").last
    picture = page.request.get(running.url + first.locator("img").get_attribute("src")).body()
    thumbnail = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
    assert thumbnail[60, 80] == pytest.approx((150, 130, 70), abs=8)

    page.get_by_label("Search for object-1").click()
    wait_until(lambda: finds(running, DULL, "object-1"), "the first target")
    page.get_by_label("Include object-2").click()
    page.locator("[data-color=yellow]").click(modifiers=["Shift"])
    expect(page.locator("#target")).to_have_text("object-1, object-2, yellow")

    name = first.get_by_label("Name")
    name.fill("object-2")
    name.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Another target is named object-2")
    expect(name).to_have_value("object-1")
    name.clear()
    name.press_sequentially("<i>tasse à 1\n")  # none of these may act as a key of the page
    expect(page.locator("#target")).to_have_text("<i>tasse à 1, object-2, yellow")
    with page.expect_download() as saving:
        first.get_by_label("Download").click()
    assert saving.value.suggested_filename == "i-tasse-à-1.onnx"
    assert foveate.Target.load(saving.value.path()) == running.attention.target[0]

    first.get_by_label("Remove").click()
    expect(first).to_be_hidden()
    assert sought(running) == ["object-2", "yellow"]
    page.get_by_text("Undo").click()
    expect(first).to_be_visible()


def test_a_refused_lesson_says_why_and_keeps_the_target(run, visit):
    running = run(Table(cv2.circle(table(), (560, 60), 6, (220, 40, 200), -1)), target="red")
    page = visit(running.url)
    page.mouse.click(*on_screen(page, *BARE))
    expect(page.locator("#notice")).to_contain_text("Nothing was taught, because")
    with pytest.raises(ValueError) as refusal:
        foveate.Target.learn(running.frame.image, points=[BARE])
    expect(page.locator("#notice")).to_contain_text(str(refusal.value))
    expect(page.locator("#status")).to_have_text("Playing")
    assert sought(running) == ["red"]

    page.mouse.click(*on_screen(page, 560, 60))
    expect(page.locator("#notice")).to_contain_text("too small")
    page.get_by_text("Teach its color").click()
    wait_until(lambda: finds(running, (560, 60), "object-1"), "the speck")


def test_a_lesson_is_loaded_ahead_and_holds_its_frame(run, visit, monkeypatch):
    learn, may_finish = foveate.Target.learn, threading.Event()
    monkeypatch.setattr(
        foveate.Target, "learn", lambda *a, **k: may_finish.wait(60) and learn(*a, **k)
    )
    running = run(Table())
    page = visit(running.url)
    page.wait_for_selector("body.loaded")
    page.mouse.move(*on_screen(page, *DULL))
    page.mouse.down()
    clicked, analyzed = index(page), running.frames
    wait_until(lambda: running.frames > analyzed + 2, "the clip to move on")
    page.mouse.up()
    expect(page.locator("#status")).to_have_text("Learning")
    wait_until(lambda: index(page) == clicked, "the frame that was clicked")
    may_finish.set()
    wait_until(lambda: index(page) > clicked + 5 and finds(running, DULL, "object-1"), "the clip")


def test_a_swipe_scrolls_and_only_a_tap_or_a_held_drag_teaches(run, visit):
    running = run(Table())
    page = visit(running.url, size=(390, 664), touch=True)
    screen = page.context.new_cdp_session(page)

    def touch(kind, x=None, y=None, at=None):
        points = [] if x is None else [{"x": x, "y": y}]
        event = {"type": f"touch{kind}", "touchPoints": points, "timestamp": at or time.time()}
        screen.send("Input.dispatchTouchEvent", event)

    x, y = on_screen(page, *DULL)
    for across, down in (-150, 0), (0, -120):
        touch("Start", x, y, at=(began := time.time()))
        for n in range(1, 5):
            touch("Move", x + across * n / 4, y + down * n / 4, at=began + 0.03 * n)
        touch("End", at=began + 0.3)
    wait_until(lambda: page.evaluate("scrollY") > 50, "the page to scroll")
    expect(page.locator("#pause")).to_be_in_viewport()
    expect(page.locator("#notice")).to_be_hidden()

    page.touchscreen.tap(*on_screen(page, *RED))
    wait_until(lambda: finds(running, RED, "object-1"), "the tapped thing")

    touch("Start", *on_screen(page, DULL[0] - 34, DULL[1] - 34))
    expect(page.locator("#selection")).to_be_visible()
    for offset in 0, 34:
        touch("Move", *on_screen(page, DULL[0] + offset, DULL[1] + offset))
    touch("End")
    wait_until(lambda: finds(running, DULL, "object-2"), "the boxed thing")
