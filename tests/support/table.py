"""A table with three things on it, as a picture, a source and a clip, and ways to look at a page."""

import contextlib
import itertools
import subprocess
import sys

import av
import cv2
import numpy as np
from playwright.sync_api import expect

from foveate.models.frame import Frame
from foveate.sources.source import Source

from .rtsp import running, wait_until

WIDTH, HEIGHT = 640, 360
RED, DULL, YELLOW = (130, 120), (480, 250), (330, 90)
BARE = 250, 290
RATE, CUT, FRAMES = 10, 12, 24  # of the clip; the cut is a frame's index

expect.set_options(timeout=60_000)


def table():
    image = np.full((HEIGHT, WIDTH, 3), 120, np.uint8)
    for place, color in (RED, (30, 30, 220)), (DULL, (150, 130, 70)), (YELLOW, (30, 225, 235)):
        cv2.circle(image, place, 30, color, -1, cv2.LINE_AA)
    return image


class Table(Source):
    name = "<b>table</b>.mp4"

    def __init__(self, image=None):
        self._image = table() if image is None else image

    def __iter__(self):
        return (Frame(self._image, n / RATE, n) for n in itertools.count())


def write_clip(path, frames=FRAMES):
    """The table, and then a cut to dark rubble. A gray corner tells each frame's index."""
    rubble = np.random.default_rng(0).integers(0, 110, (18, 32, 1), np.uint8).repeat(3, axis=2)
    rubble = cv2.resize(rubble, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)
    with av.open(str(path), "w") as file:
        track = file.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": "12", "g": "10"})
        track.cctx.width, track.cctx.height = WIDTH, HEIGHT
        for n in range(frames):
            image = table() if n < CUT else rubble.copy()
            image[-12:, :12] = 10 * (n % 25)
            file.mux(track.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        file.mux(track.encode())
    return path


@contextlib.contextmanager
def command(*words, **options):
    """`foveate` with its viewer, in a process of its own. Gives that, and the link."""
    line = [sys.executable, "-m", "foveate", *map(str, words)]
    line += [] if "--port" in words else ["--port", "0"]
    with running(line, stderr=subprocess.PIPE, text=True, **options) as process:
        yield process, next(s for s in process.stderr if s.startswith("Viewer:")).split()[1]


def finds(run, place, name):
    foci = run.result.foci
    return (
        foci
        and foci[0].target == name
        and np.hypot(foci[0].x - place[0], foci[0].y - place[1]) < 30
    )


def shown(page):
    return int(page.get_attribute("#picture", "data-frame"))


def index(page):
    """Of the frame on the screen, in its clip."""
    return round(float(page.get_attribute("#picture", "data-time")) * RATE)


def reaches(page, wanted):
    wait_until(lambda: index(page) == wanted, f"frame {wanted}")


def pause(page):
    """Returns once the frame that is held has arrived."""
    page.keyboard.press("p")
    expect(page.locator("#status")).to_have_text("Paused")
    for checked in False, True:  # each sends the held frame again
        page.evaluate("delete picture.dataset.frame")
        page.keyboard.press("l")
        expect(page.locator("[name=trail]")).to_be_checked(checked=checked)
        page.wait_for_selector("#picture[data-frame]")


def on_screen(page, x, y):
    box = page.locator("#picture").bounding_box()
    return box["x"] + box["width"] * x / WIDTH, box["y"] + box["height"] * y / HEIGHT


def teach(page, place, name):
    page.mouse.click(*on_screen(page, *place))
    expect(page.locator("#notice")).to_have_text(f"Searching for {name}.", use_inner_text=True)


def pixel(page, x, y):
    """BGR, at a place in the frame."""
    read = """([x, y]) => [...picture.getContext("2d")
        .getImageData(x * picture.width, y * picture.height, 1, 1).data]"""
    return np.array(page.evaluate(read, [x / WIDTH, y / HEIGHT])[2::-1])
