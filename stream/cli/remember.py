"""`foveate remember`: learn what is familiar from pictures, video or a camera."""

import argparse
import contextlib
import itertools
import logging
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import foveate
from foveate.cli import options
from foveate.cli.progress import stop_on_signals
from foveate.outputs import check_output
from foveate.threads import ahead

if TYPE_CHECKING:
    import numpy as np

log = logging.getLogger("foveate")

EXAMPLES = """\
Ctrl-C ends a live source, and saves what has been learned.

examples:
  foveate remember room.mp4 -o room.memory
  foveate remember photos/ more/*.jpg -o street.memory
  foveate remember 0 --seconds 30 -o desk.memory
  foveate run clip.mp4 --memory room.memory"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s SOURCE... -o FILE [options]", EXAMPLES
    add = parser.add_argument
    add(
        "sources",
        metavar="SOURCE",
        nargs="+",
        help="pictures, folders of them, videos, bags, URLs or a camera's index",
    )
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the memory to write")
    add("--force", action="store_true", help="replace it if it exists")
    add("--seconds", type=options.seconds, metavar="TIME", help="the most to watch of each video")
    add("--topic", help="a bag's image topic, if it has several")
    add("--trust", metavar="SHA256", help="accept the certificate with this fingerprint")
    add("--lag", type=int, metavar="N", help="the autocorrelation's reach, in pixels (default: 6)")
    add("--window", type=int, metavar="M", help="the half-width of its window (default: 12)")


def main(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    output = args.output.expanduser()
    check_output(output, args.force, args.sources)
    count = 0

    def pictures() -> Iterator[np.ndarray]:
        nonlocal count
        for name in args.sources:
            for picture in _watch(name, args):
                count += 1
                yield picture

    with tqdm(pictures(), unit=" pictures", leave=False, disable=None) as counted:
        memory = foveate.Memory.learn(counted, **options.given(args, "lag", "window"))
    memory.save(output)
    log.info(
        "Pictures seen: %d. Features kept: %d. Wrote %s", count, len(memory.basis.axes), output
    )
    return 0


def _watch(name: str, args: argparse.Namespace) -> Iterator[np.ndarray]:
    """A source's pictures, at the memory's working size."""
    from foveate.sources.pictures import DEFAULT_FPS, list_pictures

    reading = options.given(args, "topic", "trust")
    limit = math.inf if args.seconds is None else args.seconds
    if (folder := Path(name).expanduser()).is_dir() and list_pictures(folder):
        reading, limit = {"fps": DEFAULT_FPS}, math.inf  # they have no times to tell of
    stop = threading.Event()
    with (
        foveate.open(name, **reading) as source,
        stop_on_signals(stop) if source.live else contextlib.nullcontext(),
        contextlib.closing(ahead(source, stop)) as frames,
    ):
        for frame in itertools.takewhile(lambda frame: frame.time < limit, frames):
            yield frame.resized(foveate.Memory.input_size(frame.size_wh))
    if source.ended_early:
        log.warning("%s ended early: %s", source.name, source.ended_early)
