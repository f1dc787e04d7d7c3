"""The main paths, in Debian's Firefox."""

import pytest
from support.firefox import firefox
from support.rtsp import wait_until
from support.table import CUT, DULL, FRAMES, HEIGHT, RATE, WIDTH

import foveate

ENTER, HOME = "\ue007", "\ue011"  # as WebDriver spells them


@pytest.fixture(scope="module")
def page():
    with firefox() as page:
        yield page


def reaches(page, index):
    read = "document.querySelector('#picture').dataset.time ?? -1"
    wait_until(lambda: round(float(page.evaluate(read)) * RATE) == index, f"frame {index}")


def saved(page, pattern):
    def whole():
        done = not any(page.downloads.glob("*.part"))
        return done and [path for path in page.downloads.glob(pattern) if path.stat().st_size]

    wait_until(whole, pattern)
    return whole()[0]


def test_a_clip_is_played_sought_taught_and_presented(play, page):
    running = play()
    page.ask("Navigate", url=running.url)
    page.expect("#status", "Ended")
    for key, index in (",", FRAMES - 2), ("[", CUT), (HOME, 0), (".", 1):
        page.type(key)
        reaches(page, index)
    page.click("#position", x=0.24)
    reaches(page, 6)

    page.type("6")
    page.expect("#found", "Not in view")
    page.click("#picture", DULL[0] / WIDTH, DULL[1] / HEIGHT)
    page.expect("#target", "object-1")
    page.expect("#found", "In view")
    page.click("#shelf [type=text]", x=0.95)
    page.type("b" + ENTER)
    page.expect("#target", "object-1b")
    page.click("#shelf a")
    assert (foveate.Target.load(saved(page, "object-1b.onnx")),) == running.attention.target
    page.type("s")
    assert saved(page, "*.png").read_bytes().startswith(b"\x89PNG")

    page.click("[name=heat]")
    page.type(" ")
    page.expect("#status", "Ended")
    assert page.evaluate("document.querySelector('[name=heat]').checked") is False

    page.type("f?")
    wait_until(lambda: page.evaluate("document.querySelector('#keys').checkVisibility()"), "keys")
    assert not page.evaluate("document.querySelector('aside').checkVisibility()")
    page.type("?f")
    page.click("#quit")
    page.expect("#curtain", "The run has ended.")


def test_its_camera_is_a_source_and_a_reload_keeps_the_pause(run, page):
    running = run()
    page.ask("Navigate", url=running.url)
    wait_until(lambda: running.frames > 5 and page.text("#rate").isdigit(), "frames")
    page.click("#pause")
    page.expect("#status", "Paused")
    page.ask("Refresh")
    page.expect("#status", "Paused")
    page.expect("#maps", "semantic")
