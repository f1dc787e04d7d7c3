import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import foveate
from foveate import loop


class Run:
    """The real loop with a viewer, on a thread. With no source, the browser's camera is one."""

    def __init__(self, source, **options):
        self.attention, self.stop = foveate.Attention(**options), threading.Event()
        self.viewer = foveate.Viewer(
            self.attention, source=source, port=0, stop=self.stop, browser=False
        )
        self.url, self.source = self.viewer.url, source or self.viewer.camera()
        self.frames, self.frame, self.result = 0, None, None
        self._thread = ThreadPoolExecutor(1)
        sinks = [self, self.viewer]
        self.ended = self._thread.submit(
            loop.run, self.source, self.attention, sinks, stop=self.stop
        )

    def write(self, frame, result):
        self.frame, self.result = frame, result
        self.frames += 1

    def close(self):
        self.stop.set()


@pytest.fixture
def run():
    with contextlib.ExitStack() as stack:

        def start(source=None, **options):
            running = Run(source, **options)
            stack.callback(running.ended.result, timeout=60)
            stack.callback(running.stop.set)
            return running

        yield start
