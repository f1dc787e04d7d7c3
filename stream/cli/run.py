"""`foveate run`: one source, through attention, to files or the live view."""

import argparse
import contextlib
import dataclasses
import itertools
import logging
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import foveate
from foveate import loop
from foveate.cli import options, viewing
from foveate.cli.progress import Progress, stop_on_signals
from foveate.job import Job, make_attention
from foveate.sources.names import can_be_read_again

if TYPE_CHECKING:
    from foveate.sources.source import Source

log = logging.getLogger("foveate")

BROWSER = "browser"  # as a source: the camera of the browser that shows the view
ENDED_EARLY = 3  # the exit status; 1 is an error, and 2 a wrong command line

EXAMPLES = """\
With no output named, a recording is drawn to NAME-attention.mp4 (a picture to .png) in this
folder, and a live source opens the view.

examples:
  foveate run clip.mp4
  foveate run clip.mp4 -o out.mp4 --data foci.jsonl --target red
  foveate run clip.mp4 --start 1:30 --end 1:45 -o out.gif --layout panels
  foveate run photo.jpg --foci 5 --data -
  foveate run 0 --size 1280x720
  foveate run rtsp://camera.local/stream --data foci.csv --fov 70"""
STATUSES = (
    "exit status: 0 done, 1 error, 2 wrong command line, 3 the input ended early, 130 interrupted"
)
SOURCES = (
    "a video, a picture, a folder of frames, a bag, a URL, a camera's index or device, "
    "or - for standard input"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s SOURCE [options]", f"{EXAMPLES}\n\n{STATUSES}"
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help=f"{SOURCES}; `{BROWSER}` is your browser's camera",
    )
    options.add_output_options(parser)
    add_source_options(parser)
    options.add_attention_options(parser)
    options.add_view_options(parser)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("source").add_argument
    add("--start", type=options.seconds, metavar="TIME", help="begin here, as 90 or 1:30")
    add("--end", type=options.seconds, metavar="TIME", help="stop before this time")
    add("--fps", type=float, help="the rate of frames that have no times, or to ask of a camera")
    add("--size", type=options.size, metavar="WxH", help="the size to ask of a camera")
    add(
        "--live",
        action="store_true",
        default=None,
        help="take a URL for a stream, even if it has a duration",
    )
    add(
        "--trust",
        metavar="SHA256",
        help="accept the certificate with this fingerprint, as from a camera that signs its own",
    )
    add("--topic", help="a bag's image topic, if it has several")
    options.add_fixed_frame(add)


def source_options(args: argparse.Namespace) -> dict[str, Any]:
    return options.given(
        args, "start", "end", "fps", "size", "live", "topic", "fixed_frame", "trust"
    )


def main(args: argparse.Namespace) -> int:
    reading = source_options(args)

    def open_source(start: float | None = None) -> Source:
        given: dict[str, Any] = reading if start is None else reading | {"start": start}
        return foveate.open(args.source, **given)

    if args.source != BROWSER:
        return watch(args, args.source, open_source)
    if reading:
        raise ValueError(f"--{min(reading)} does not apply to the browser's camera: leave it out")
    return watch(args, BROWSER, None)


def watch(args: argparse.Namespace, name: str, open_source: Callable[..., Source] | None) -> int:
    """Run for a person at a terminal. With no `open_source`, the view's camera is the source.

    `open_source` may be given a time to start from, when the view seeks.
    """
    job = Job(
        name,
        **options.given(args, "output", "data", "maps", "density", "layout", "force"),
        attention_options=options.attention_options(args),
    )
    job.check()
    attention, stop = make_attention(job.attention_options), threading.Event()
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(open_source()) if open_source else None
        viewer = None
        if source is None or wants_view(args) or (source.live and not job.outputs):
            place = options.given(args, "host", "port")
            viewer = foveate.Viewer(attention, source=source, stop=stop, **place)
            stack.enter_context(viewer)
            source = source or stack.enter_context(viewer.camera())
        elif not job.outputs:
            job = dataclasses.replace(job, output=free_name(source, "attention"))
            job.check()
        extras = [Progress(source.length)] if shows_progress(source, job.data) else []
        signals = stack.enter_context(stop_on_signals(stop))
        if viewer and source.still:
            summary = viewing.keep_current(job, source, attention, viewer, stop)
            return conclude(job, source, summary, [])
        player = None
        if viewer and not source.live:
            reopen = open_source if can_be_read_again(name) else None
            player = viewer.explore(reopen, skips=not job.outputs)
        view: list[loop.Sink] = [player or viewer] if viewer else []
        with job.writing(source) as sinks:
            summary = loop.run(source, attention, [*sinks, *extras, *view], stop=stop)
        if player:  # its pauses would make nonsense of a rate
            summary = dataclasses.replace(summary, seconds=0)
        has_an_end = source.length is not None or not (source.live or wants_view(args))
        cut_short = has_an_end and not (player and player.reached_end)
        status = conclude(job, source, summary, signals if cut_short else [])
        if viewer and player and not stop.is_set():
            viewer.stay(viewing.outcome(job, summary))
        return status


def shows_progress(source: Source, data: str | None) -> bool:
    return sys.stderr.isatty() and not source.still and not (data == "-" and sys.stdout.isatty())


def conclude(job: Job, source: Source, summary: loop.Summary, signals: list[int]) -> int:
    """Say how it went, and give the exit status. `signals` are those that cut it short."""
    written = [path for path in job.outputs.values() if path != "-" and summary.frames]
    log.info("%s: %s.%s", source.name, summary, f" Wrote {', '.join(written)}" if written else "")
    if signals and not source.still:
        return 128 + signals[0]
    return ENDED_EARLY if summary.ended_early else 0


def wants_view(args: argparse.Namespace) -> bool:
    return args.view or bool(options.given(args, "host", "port"))


def free_name(source: Source, kind: str, suffix: str | None = None) -> str:
    """A name in this folder that says where the result came from, and replaces nothing."""
    host = source.name.partition("://")[2]
    stem = re.sub(r'[<>"|?*%]+', "", host or Path(source.name).resolve().stem)[:60]
    stem = stem.replace(":", "-" if host else "")
    suffix = (".png" if source.still else ".mp4") if suffix is None else suffix
    names = (f"{stem}-{kind}{f'-{n}' if n > 1 else ''}{suffix}" for n in itertools.count(1))
    return next(name for name in names if not Path(name).exists())
