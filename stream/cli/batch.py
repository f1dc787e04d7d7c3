"""`foveate batch`: many files, on worker processes or a Dask cluster."""

import argparse
import contextlib
import logging
import sys
import threading
import time
from collections.abc import Generator
from typing import TYPE_CHECKING

from foveate.cli import options
from foveate.cli.progress import stop_on_signals
from foveate.cli.run import ENDED_EARLY
from foveate.outputs import VIDEO

if TYPE_CHECKING:
    from foveate.batch.task import Outcome, Task

log = logging.getLogger("foveate")

EXAMPLES = """\
videos/day1/a.mp4 gives out/day1/a.mp4.jsonl. Run the same command again to continue a batch.

examples:
  foveate batch videos -o out
  foveate batch 'videos/**/*.mov' -o out --overlay mp4 --target red
  foveate batch videos -o out --reframe 9:16 --summarize
  foveate batch /shared/videos -o /shared/out --scheduler tcp://scheduler:8786

exit status: 0 done, 1 a file failed, 2 wrong command line, 3 a file ended early, 130 interrupted"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s INPUT... -o FOLDER [options]", EXAMPLES
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="folders, files, or patterns such as '**/*.mp4'"
    )
    video = [suffix[1:] for suffix in VIDEO]
    outputs = parser.add_argument_group("outputs")
    add = outputs.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="it mirrors the input tree")
    add("--data", choices=("jsonl", "csv"), help="the format of the foci (default: jsonl)")
    add("--overlay", choices=video, help="also draw the attention on each input; pictures get png")
    add("--maps", choices=("npy", *video), help="also write the saliency maps")
    add("--density", action="store_true", help="also write the chance of a look at each pixel")
    add("--layout", choices=("overlay", "panels"), help="panels adds each channel's map")
    add("--reframe", type=options.aspect, metavar="W:H", help="also crop each input to this aspect")
    add("--summarize", action="store_true", help="also make a summary of each input")
    options.add_region_option(outputs)
    add("--force", action="store_true", help="replace files of your own, or from other settings")
    add = parser.add_argument_group("sources").add_argument
    add("--start", type=options.seconds, metavar="TIME", help="begin each recording here")
    add("--end", type=options.seconds, metavar="TIME", help="stop each before this time")
    add("--topic", help="the bags' image topic, if they have several")
    options.add_fixed_frame(add)
    add = parser.add_argument_group("workers").add_mutually_exclusive_group().add_argument
    add("--workers", type=_count, metavar="N", help="processes to start (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="use this Dask cluster instead")
    options.add_attention_options(parser)


def main(args: argparse.Namespace) -> int:
    from tqdm.contrib.logging import tqdm_logging_redirect

    from foveate.batch.plan import Settings, plan
    from foveate.batch.report import remark, table

    if args.region and not args.summarize:
        raise ValueError("--region is for a summary: add --summarize")
    settings = Settings(
        **options.given(args, "data", "overlay", "maps", "density", "layout", "force", "reframe"),
        summarize=args.summarize,
        regions=options.regions(args),
        source_options=options.given(args, "start", "end", "topic", "fixed_frame"),
        attention_options=options.attention_options(args),
    )
    outcomes: list[Outcome] = []
    began, stop = time.perf_counter(), threading.Event()
    with (
        plan(args.inputs, args.output, settings) as tasks,
        stop_on_signals(stop) as signals,
        contextlib.closing(_hand_out(tasks, args, stop)) as arriving,
        tqdm_logging_redirect(
            total=len(tasks), unit="file", leave=False, disable=None, loggers=[log]
        ) as bar,
    ):
        for outcome in arriving:
            outcomes.append(outcome)
            bar.update()
            if line := remark(outcome):
                log.warning("%s", line)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # any file name
    print(table(outcomes, len(tasks), time.perf_counter() - began))
    if len(outcomes) < len(tasks):
        log.info("Stopped. Run the same command again to continue.")
        return 128 + signals[0]
    statuses = {outcome.status for outcome in outcomes}
    return 1 if "failed" in statuses else ENDED_EARLY if "ended early" in statuses else 0


def _hand_out(
    tasks: list[Task], args: argparse.Namespace, stop: threading.Event
) -> Generator[Outcome]:
    if args.scheduler is not None:
        from foveate.batch.cluster import on_cluster

        return on_cluster(tasks, args.scheduler, stop)
    from foveate.batch.processes import on_processes

    return on_processes(tasks, args.workers, stop)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a count: give 1 or more")
    return int(text)
