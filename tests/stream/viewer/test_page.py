"""The page in real Chromium, whose fake camera films a table with three things on it."""

import itertools
import queue
import re
import webbrowser
from urllib.error import URLError
from urllib.request import urlopen

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import chromium
from support.rtsp import wait_until

import foveate
from foveate.models.frame import Frame
from foveate.sources.source import Source

WIDTH, HEIGHT = 640, 360
RED, DULL, YELLOW = (130, 120), (480, 250), (330, 90)

expect.set_options(timeout=60_000)


def table():
    image = np.full((HEIGHT, WIDTH, 3), 120, np.uint8)
    for place, color in (RED, (30, 30, 220)), (DULL, (150, 130, 70)), (YELLOW, (30, 225, 235)):
        cv2.circle(image, place, 30, color, -1, cv2.LINE_AA)
    return image


class Table(Source):
    name = "<b>table</b>.mp4"

    def __iter__(self):
        return (Frame(table(), n / 10, n) for n in itertools.count())


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "table.y4m"
    frame = b"FRAME\n" + cv2.cvtColor(table(), cv2.COLOR_BGR2YUV_I420).tobytes()
    film.write_bytes(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F10:1 Ip A1:1 C420jpeg\n".encode() + frame * 2)
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with chromium(*fake, "--use-fake-ui-for-media-stream") as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a link and waits for a frame. No page may fail, or ask anything of another address."""
    context, faults = browser.new_context(viewport={"width": 1100, "height": 700}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: line.type == "error" and faults.append(line.text))

    def visit(url, *, script=None):
        page = context.new_page()
        page.on("request", lambda ask: ask.url.startswith(url) or faults.append(ask.url))
        if script:
            page.add_init_script(script)
        page.goto(url)
        if not script:
            expect(page.locator("#picture[data-frame]")).to_be_visible()
        return page

    yield visit
    cookies = context.cookies()
    context.close()
    assert not faults and not cookies


def shown(page):
    return int(page.get_attribute("#picture", "data-frame"))


def on_screen(page, x, y):
    box = page.locator("#picture").bounding_box()
    return box["x"] + box["width"] * x / WIDTH, box["y"] + box["height"] * y / HEIGHT


def pixel(page, x, y):
    """BGR, at a place in the frame."""
    read = """([x, y]) => [...picture.getContext("2d")
        .getImageData(x * picture.width, y * picture.height, 1, 1).data]"""
    return np.array(page.evaluate(read, [x / WIDTH, y / HEIGHT])[2::-1])


def finds(running, place, name):
    foci = running.result.foci
    return (
        foci
        and foci[0].target == name
        and np.hypot(foci[0].x - place[0], foci[0].y - place[1]) < 30
    )


def test_a_click_in_the_camera_picture_teaches_a_color_and_the_focus_moves_to_it(run, visit):
    running = run(inhibition=0)
    page = visit(running.url)
    wait_until(lambda: shown(page) > 5, "frames")
    assert running.frame.size_wh == (WIDTH, HEIGHT)
    assert not any(abs(focus.x - DULL[0]) < 40 for focus in running.result.foci[:1])

    page.mouse.click(*on_screen(page, *DULL))

    wait_until(lambda: finds(running, DULL, "object-1"), "the focus to move")
    expect(page.locator("#found")).to_have_text("In view")
    expect(page.locator("#foci li").first).to_have_text("object-1")
    with page.expect_download() as saving:
        page.click("#download")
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
    page = visit(run().url, script=refuse)
    expect(page.locator("#curtain")).to_contain_text("Allow it in the address bar")
    page.get_by_text("Try again", exact=True).click()
    expect(page.locator("#picture[data-frame]")).to_be_visible()


def test_the_page_shows_the_maps_the_foci_and_the_figures(run, visit):
    running = run(Table())
    page = visit(running.url)
    channels = ["attention", "intensity", "color", "orientation", "motion", "flicker"]
    expect(page.locator("#maps li")).to_have_text(channels)
    expect(page.locator("#foci li").nth(2)).to_have_text(re.compile("|".join(channels[1:])))
    for figure in "#rate", "#latency", "#dropped":
        expect(page.locator(figure)).to_have_text(re.compile(r"^\d+$"))
    expect(page.locator("#source")).to_have_text(Table.name)
    expect(page.locator("#status")).to_have_text("Playing")

    running.stop.set()
    expect(page.locator("#curtain")).to_have_text("The run has ended.")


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

    page.get_by_text("Thesis").click()
    wait_until(lambda: [t.model for t in running.attention.target] == ["thesis"], "a new lesson")
    expect(page.get_by_role("button", name="purple")).to_be_disabled()


def test_everything_works_from_the_keyboard_and_every_tab_follows(run, visit):
    running = run(Table())
    attention, other, page = running.attention, visit(running.url), visit(running.url)
    page.keyboard.press("1")
    wait_until(lambda: finds(running, RED, "red"), "red")
    expect(other.get_by_role("button", name="red")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("0")
    wait_until(lambda: running.result.found is None, "no target")

    for key in "t", *["ArrowRight"] * 12, *["ArrowDown"] * 10, "Enter":
        page.keyboard.press(key)
    wait_until(lambda: finds(running, DULL, "object-1"), "the taught object")

    for name, value in ("weight", 1), ("dwell", 2), ("inhibition", 10):
        page.press(f"[name={name}]", "End")
        expect(other.locator(f"[name={name}]")).to_have_value(str(value))
        assert getattr(attention, name) == value

    page.keyboard.press("m")
    expect(page.locator("#maps")).to_contain_text("novelty")
    page.keyboard.press("m")
    wait_until(lambda: attention.memory is None, "the memory to go")


def test_pause_holds_a_file_and_the_layers_and_snapshot_work_on_the_held_frame(run, visit):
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
    class Photo(Source):
        name, still = "photo.jpg", True

        def __iter__(self):
            yield Frame(table(), 0.0, 0)

    page = visit(run(Photo(), foci=2).url)
    expect(page.locator("#foci li")).to_have_count(2)
    page.get_by_role("button", name="yellow").click()
    expect(page.locator("#foci li").first).to_have_text("yellow")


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
