import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import pytest
from playwright.sync_api import expect
from support.browser import chromium
from support.table import HEIGHT, WIDTH, table, write_clip

import foveate
from foveate import loop


class Run:
    """The real loop with a viewer, on a thread. With no source, the browser's camera is one."""

    def __init__(self, source, reopen=None, skips=False, **options):
        self.attention, self.stop = foveate.Attention(**options), threading.Event()
        self.viewer = foveate.Viewer(
            self.attention, source=source, port=0, stop=self.stop, browser=False
        )
        self.url, self.source = self.viewer.url, source or self.viewer.camera()
        self.indices, self.frame, self.result = [], None, None
        sink = self.viewer.explore(reopen, skips=skips) if reopen else self.viewer
        self.ended = ThreadPoolExecutor(1).submit(self._run, sink)

    def _run(self, sink):
        with self.viewer, self.source:
            loop.run(self.source, self.attention, [self, sink], stop=self.stop)
            self.viewer.stay()

    @property
    def frames(self):
        return len(self.indices)

    def write(self, frame, result):
        self.frame, self.result = frame, result
        self.indices.append(frame.index)

    def close(self):
        pass


@pytest.fixture
def run():
    with contextlib.ExitStack() as stack:

        def start(source=None, **options):
            running = Run(source, **options)
            stack.callback(running.ended.result, timeout=60)
            stack.callback(running.stop.set)
            return running

        yield start


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "clip.mp4")


@pytest.fixture
def play(run, clip):
    """Runs a file as the command does, so that the page can seek."""

    def play(path=clip, **options):
        return run(foveate.open(path), reopen=lambda at: foveate.open(path, start=at), **options)

    return play


@pytest.fixture(scope="module")  # while it lives, Playwright holds this thread's event loop
def browser(tmp_path_factory):
    """Chromium, whose fake camera films the table."""
    film = tmp_path_factory.mktemp("camera") / "table.y4m"
    frame = b"FRAME\n" + cv2.cvtColor(table(), cv2.COLOR_BGR2YUV_I420).tobytes()
    film.write_bytes(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F10:1 Ip A1:1 C420jpeg\n".encode() + frame * 2)
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with chromium(*fake, "--use-fake-ui-for-media-stream") as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a link and waits for a frame. No page may fail, or ask anything of another address."""
    contexts, faults = [], []

    def visit(url, *, script=None, wait=True, size=(1100, 700), touch=False, refusals=False):
        def note(line):
            if line.type == "error" and not (refusals and "Failed to load" in line.text):
                faults.append(line.text)

        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, has_touch=touch, is_mobile=touch))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", note)
        page.on("request", lambda ask: ask.url.startswith(url) or faults.append(ask.url))
        if script:
            page.add_init_script(script)
        page.goto(url)
        if wait:
            expect(page.locator("#picture[data-frame]")).to_be_visible()
        return page

    yield visit
    cookies = [cookie for context in contexts for cookie in context.cookies()]
    for context in contexts:
        context.close()
    assert not faults and not cookies
