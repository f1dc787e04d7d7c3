import itertools
import threading

import pytest
from support.videos import scene

import foveate
from foveate import loop
from foveate.models.frame import Frame
from foveate.sources.live import Newest
from foveate.sources.source import Source
from foveate.threads import DEPTH, Behind

IMAGE = scene(1)[0]


class Scripted(Source):
    name = "scripted"

    def __init__(self, count=None, *, live=False, then=None, camera=None):
        self.live, self.read, self.closed = live, 0, Newest()
        self._count, self._then, self._camera = count, then, camera

    def __iter__(self):
        for index in itertools.islice(itertools.count(), self._count):
            self.read += 1
            frame = Frame(IMAGE, index / 30, index)
            frame.camera = self._camera
            yield frame
        if self._then:
            self._then(self)

    def close(self):
        self.closed.close()


class Recorder:
    def __init__(self, on_write=lambda frame: None):
        self.results, self.closed, self._on_write = [], False, on_write

    def write(self, frame, result):
        self.results.append(result)
        self._on_write(frame)

    def close(self):
        self.closed = True


def fail(*_):
    raise OSError("scripted failure")


@pytest.mark.parametrize(("live", "most_ahead"), [(False, DEPTH + 1), (True, 0)])
def test_frames_come_in_order_and_reading_stays_close(live, most_ahead):
    source, lead = Scripted(40, live=live), []
    sink = Recorder(lambda frame: lead.append(source.read - frame.index - 1))
    summary = loop.run(source, foveate.Attention(), [sink])
    assert [result.time for result in sink.results] == [index / 30 for index in range(40)]
    assert (summary.frames, summary.stopped, sink.closed) == (40, False, True)
    assert max(lead) <= most_ahead


@pytest.mark.parametrize("live", [False, True])
def test_a_stop_ends_a_stalled_source(live):
    stop, source = threading.Event(), Scripted(3, live=live, then=lambda self: list(self.closed))
    sink = Recorder(lambda frame: frame.index == 2 and threading.Timer(0.05, stop.set).start())
    with source:
        summary = loop.run(source, foveate.Attention(), [sink], stop=stop)
    assert (summary.frames, summary.stopped, sink.closed) == (3, True, True)


def test_a_failing_source_gives_its_frames_first_and_closes_the_sinks():
    sink = Recorder()
    with pytest.raises(OSError, match="scripted"):
        loop.run(Scripted(3, then=fail), foveate.Attention(), [sink])
    assert (len(sink.results), sink.closed) == (3, True)


def test_a_failing_sink_closes_the_others_and_ends_the_reader():
    sinks, source = [Recorder(), Recorder(fail), Recorder()], Scripted()
    sinks[1].close = fail
    with pytest.raises(OSError, match="scripted"):
        loop.run(source, foveate.Attention(), sinks)
    assert sinks[0].closed and sinks[2].closed
    assert source.read <= DEPTH + 2


@pytest.mark.parametrize("own", [None, 20])
def test_the_sources_camera_serves_unless_the_user_gave_one(own):
    wide = foveate.Camera.from_fov(120)
    camera, sink = own and foveate.Camera.from_fov(own), Recorder()
    loop.run(Scripted(1, camera=wide), foveate.Attention(camera=camera), [sink])
    focus = sink.results[0].foci[0]
    assert focus.pan == (camera or wide).aim([(focus.x, focus.y)], (320, 180))[0].pan


def test_an_error_behind_is_raised_by_the_end():
    behind = Behind()
    behind.call(fail)
    with pytest.raises(OSError, match="scripted"):
        behind.finish()


def test_the_summary_is_one_line_that_hides_nothing():
    summary = loop.Summary(61, 2.0, dropped=4, damaged=1, ended_early="it is cut", stopped=True)
    assert str(summary) == (
        "61 frames in 2.0 s (30 a second), 4 dropped, 1 damaged packet skipped, "
        "the input ended early: it is cut, stopped"
    )
