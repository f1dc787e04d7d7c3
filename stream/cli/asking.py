"""What `reframe` and `summarize` share: doing a job for a person at a terminal."""

import dataclasses
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import foveate
from foveate.answers import answer
from foveate.cli import run
from foveate.cli.progress import Progress, stop_on_signals
from foveate.job import Job, make_attention

if TYPE_CHECKING:
    from foveate.sources.source import Source


def ask(job: Job, default: Callable[[Source], dict[str, str]]) -> int:
    """`default` gives the output of a job that names none."""
    job.check()
    attention, stop = make_attention(job.attention_options), threading.Event()
    steps = iter(("looking", "cropping"))

    def progress(source: Source) -> list[Progress]:
        shown = run.shows_progress(source, job.crops)
        return [Progress(source.length, next(steps))] if shown else []

    with foveate.open(job.source, **job.source_options) as source, stop_on_signals(stop) as signals:
        if not job.outputs:
            job = dataclasses.replace(job, **default(source))  # type: ignore[arg-type]
            job.check()
        summary, _ = answer(job, source, attention, stop=stop, watchers=progress)
    return run.conclude(job, source, summary, signals if not source.live else [])
