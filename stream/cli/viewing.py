"""What `run` does for a recording or a picture that is watched in the viewer."""

import logging
import threading
from typing import TYPE_CHECKING

from foveate import loop
from foveate.job import Job
from foveate.sources.names import STANDARD
from foveate.threads import POLL

if TYPE_CHECKING:
    from foveate.models.attention import Attention
    from foveate.models.frame import Frame
    from foveate.models.result import Result
    from foveate.sources.source import Source
    from foveate.viewer import Viewer


def outcome(job: Job, summary: loop.Summary) -> str:
    """What the page says at the end."""
    written = ", ".join(path for path in job.outputs.values() if path != STANDARD)
    sentences = [
        summary.ended_early and f"It ended early: {summary.ended_early}.",
        written and f"Wrote {written}.",
    ]
    return " ".join(filter(None, sentences))


def keep_current(
    job: Job, source: Source, attention: Attention, viewer: Viewer, stop: threading.Event
) -> loop.Summary:
    """Show a picture until `stop`, and write the outputs anew whenever its answer changes."""
    from foveate.viewer.moment import Steering

    def write(*more: loop.Sink) -> loop.Summary:
        with job.writing(source) as sinks:
            return loop.run(source, attention, [*sinks, *more])

    written = Steering.of(attention)
    summary = write(_Showing(viewer))
    logging.getLogger("foveate").info("The viewer stays up. Press Ctrl-C to quit.")
    stopped = False
    while not stopped:
        stopped = stop.wait(POLL)
        if job.outputs and written != (written := Steering.of(attention)):
            write()
    return summary


class _Showing:
    """Unlike the viewer's own `write`, it lets the loop finish."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    def write(self, frame: Frame, result: Result) -> None:
        self._viewer.show(frame.image, result)

    def close(self) -> None:
        """The page stays up."""
