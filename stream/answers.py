"""Doing a job whole: the outputs of `run`, the crops and the summary share one analysis."""

import contextlib
import dataclasses
import itertools
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from foveate import loop, sources
from foveate.job import Job, make_attention
from foveate.loop import Sink, Summary
from foveate.outputs import CROP_ROLES, Replacement
from foveate.sources.names import STANDARD, can_be_read_again
from foveate.summarizing import folder

if TYPE_CHECKING:
    from foveate.models.attention import Attention
    from foveate.outputs.records import Crop
    from foveate.reframing.plan import Plan
    from foveate.sources.source import Source
    from foveate.summarizing.report import Report

type Watchers = Callable[[Source], Iterable[Sink[Any]]]  # more sinks, for each pass over a source


class Answers(NamedTuple):
    summary: Summary  # of the frames that reached the outputs
    report: Report | None


def run_job(job: Job, *, stop: threading.Event | None = None) -> Summary:
    """No output is touched until the first frame has been analyzed."""
    job.check()
    attention = make_attention(job.attention_options)
    with sources.open(job.source, **job.source_options) as source:
        return answer(job, source, attention, stop=stop).summary


def answer(
    job: Job,
    source: Source,
    attention: Attention,
    *,
    stop: threading.Event | None = None,
    watchers: Watchers = lambda source: (),
    take_crop: Callable[[Crop], None] | None = None,
) -> Answers:
    """Do a job that has been checked, on its open source."""
    plan = summarizer = report = None
    with contextlib.ExitStack() as stack:
        sinks = stack.enter_context(job.writing(source))
        if job.aspect and (source.live or job.follow):
            from foveate.reframing.follower import Following

            outputs = stack.enter_context(job.writing(source, CROP_ROLES))
            sinks.append(Following(job.aspect, outputs, take_crop))
        elif job.aspect:
            from foveate.reframing.plan import Plan

            _check_second_pass(job)
            sinks.append(plan := Plan(job.aspect, still=source.still))
        if job.summary:
            from foveate.summarizing.summarizer import Summarizer

            place = stack.enter_context(folder.replacing(Path(job.summary)))
            sinks.append(summarizer := Summarizer(place, source, job.regions, attention.ignore))
        summary = loop.run(source, attention, [*sinks, *watchers(source)], stop=stop)
        if summarizer and summary.frames:
            stopped = "it was stopped" if summary.stopped and not source.live else None
            report = summarizer.finish(summary.ended_early or stopped)
    if plan:
        summary = _carry_out(job, plan, summary, stop, watchers)
        if take_crop:
            for crop in plan:
                take_crop(crop)
    return Answers(summary, report)


def _check_second_pass(job: Job) -> None:
    if job.reframed and not can_be_read_again(job.source):
        raise ValueError(
            "a pipe can't be read twice, as planning needs: "
            "save it to a file, or add --follow to do without looking ahead"
        )


def _carry_out(
    job: Job, plan: Plan, summary: Summary, stop: threading.Event | None, watchers: Watchers
) -> Summary:
    """Write a plan's outputs, for which the pictures are decoded again."""
    from foveate.outputs.data import CropOutput
    from foveate.reframing.plan import Replay

    if job.reframed and summary.stopped:  # before there was any picture to write
        return dataclasses.replace(summary, frames=0)
    with Replacement() as replacement:
        if job.reframed:
            with sources.open(job.source, **job.source_options) as source:
                sinks = job.sinks(source, ["reframed"], replacement, size_wh=plan.largest())
                second = loop.run(source, Replay(plan), [*sinks, *watchers(source)], stop=stop)
            summary = dataclasses.replace(second, seconds=summary.seconds + second.seconds)
        if job.crops and summary.frames:
            if job.crops != STANDARD:
                replacement.begin(job.crops)
            with contextlib.closing(CropOutput(job.crops)) as output:
                for crop in itertools.islice(plan, summary.frames):
                    output.put(crop)
    return summary
