"""`foveate summarize`: one page that shows what happens in a recording."""

import argparse

from foveate.cli import options, run
from foveate.cli.asking import ask
from foveate.job import Job

EXAMPLES = """\
Open index.html in the folder. With none named, that is NAME-summary in this one.

examples:
  foveate summarize clip.mp4 -o summary
  foveate summarize drive.mp4 -o summary --target red --live-memory 60
  foveate summarize advert.mp4 -o summary --region logo=40,30,200,80"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE [options]"
    parser.epilog = f"{EXAMPLES}\n\n{run.STATUSES}"
    parser.add_argument("source", metavar="SOURCE", help=run.SOURCES)
    group = parser.add_argument_group("outputs")
    add = group.add_argument
    add("-o", "--output", type=options.path, metavar="FOLDER", help="for the page and its data")
    options.add_region_option(group)
    add("--force", action="store_true", help="replace an earlier summary in the folder")
    run.add_source_options(parser)
    options.add_attention_options(parser)


def main(args: argparse.Namespace) -> int:
    job = Job(
        args.source,
        summary=args.output,
        regions=options.regions(args),
        force=args.force,
        source_options=run.source_options(args),
        attention_options=options.attention_options(args),
    )
    return ask(job, lambda source: {"summary": run.free_name(source, "summary", "")})
