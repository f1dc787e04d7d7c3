"""`foveate demo`: `run`, on a scene that is generated as it plays."""

import argparse
from typing import TYPE_CHECKING

from foveate.cli import options, run

if TYPE_CHECKING:
    from foveate.sources.source import Source

EXAMPLES = """\
With no output named, it writes demo-attention.mp4 in this folder.

examples:
  foveate demo
  foveate demo --view            in your browser, repeating until Ctrl-C
  foveate demo --target red --layout panels -o search.mp4"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s [options]", EXAMPLES
    parser.add_argument(
        "--seconds",
        type=options.seconds,
        help="how long to run (default: the scene once, or without end in the view)",
    )
    options.add_output_options(parser)
    options.add_attention_options(parser)
    options.add_view_options(parser)


def main(args: argparse.Namespace) -> int:
    def open_scene(start: float = 0) -> Source:
        from foveate.sources.demo import DemoSource

        once = args.seconds is None and not run.wants_view(args)
        return DemoSource() if once else DemoSource(args.seconds, start=start)

    return run.watch(args, "demo", open_scene)
