"""`foveate reframe`: a crop to another aspect that keeps the subject."""

import argparse
from typing import TYPE_CHECKING

from foveate.cli import options, run
from foveate.cli.asking import ask
from foveate.job import Job
from foveate.outputs import SUFFIXES
from foveate.reframing.aspect import DEFAULT_ASPECT

if TYPE_CHECKING:
    from foveate.sources.source import Source

EXAMPLES = """\
With no output named, a recording is cropped to NAME-reframed.mp4 (a picture to .png) in this
folder.

examples:
  foveate reframe clip.mp4 --aspect 9:16 -o tall.mp4
  foveate reframe match.mp4 --aspect 1:1 --target orange -o square.mp4
  foveate reframe photo.jpg --aspect 4:5 --data -
  foveate reframe 0 -o me.mp4        the first camera, until Ctrl-C"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE [options]"
    parser.epilog = f"{EXAMPLES}\n\n{run.STATUSES}"
    parser.add_argument("source", metavar="SOURCE", help=run.SOURCES)
    add = parser.add_argument_group("crop").add_argument
    add(
        "--aspect",
        type=options.aspect,
        default=DEFAULT_ASPECT,
        metavar="W:H",
        help="the crop's shape (default: %(default)s)",
    )
    add("--follow", action="store_true", help="do without looking ahead, as on a live source")
    add = parser.add_argument_group("outputs").add_argument
    add(
        "-o",
        "--output",
        type=options.path,
        metavar="FILE",
        help=f"the cropped video or picture: {' '.join(SUFFIXES['reframed'])}",
    )
    add(
        "--data",
        type=options.path,
        metavar="FILE",
        help="each frame's crop, as .jsonl or .csv; - is standard output",
    )
    add("--force", action="store_true", help="replace outputs that exist")
    run.add_source_options(parser)
    options.add_attention_options(parser)


def main(args: argparse.Namespace) -> int:
    job = Job(
        args.source,
        reframed=args.output,
        crops=args.data,
        **options.given(args, "aspect", "follow", "force"),
        source_options=run.source_options(args),
        attention_options=options.attention_options(args),
    )
    return ask(job, _default)


def _default(source: Source) -> dict[str, str]:
    if source.live:
        raise ValueError("a live source is recorded only if you ask: add -o FILE, or --data -")
    return {"reframed": run.free_name(source, "reframed")}
