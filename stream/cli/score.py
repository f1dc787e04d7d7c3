"""`foveate score`: a model against recorded gaze."""

import argparse
import json
import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import foveate
from foveate.cli import options
from foveate.outputs import Replacement, check_output, check_outputs

if TYPE_CHECKING:
    from foveate.scoring import Report

log = logging.getLogger("foveate")

EXAMPLES = """\
The table needs x and y, in pixels of the file, and an image or clip column; for clips, also frame
or time. It may have subject, trial, order, duration and target (the color searched for).

examples:
  foveate score study/                     study/fixations.csv, and the pictures under study/
  foveate score gaze.csv photos/ --model thesis --pixels-per-degree 24 -o report/
  foveate score study/ --maps deepgaze/    another model's maps, named after the pictures
  foveate score export.tsv clip.mp4 --screen 1920x1080 --column x=PorX --column y=PorY"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s GAZE [MEDIA] [options]", EXAMPLES
    parser.add_argument(
        "gaze", metavar="GAZE", help="an eye-tracking CSV file, or a folder of them"
    )
    parser.add_argument(
        "media",
        metavar="MEDIA",
        nargs="?",
        help="the folder of pictures and clips, or the only one (default: beside the gaze)",
    )
    parser.add_argument(
        "--maps",
        type=Path,
        metavar="FOLDER",
        help="score these maps in place of a model: for a.jpg, a gray a.png or an array a.npy",
    )
    add = parser.add_argument_group("gaze").add_argument
    add(
        "--pixels-per-degree",
        type=float,
        metavar="N",
        help="sets the blur of the gaze, and all distances (default: the long side is 32 degrees)",
    )
    add(
        "--screen",
        type=options.size,
        metavar="WxH",
        help="x and y are on this screen, where each picture was centered and scaled to fit",
    )
    add("--unscaled", action="store_true", help="each picture was shown on it pixel for pixel")
    add("--normalized", action="store_true", help="x and y are fractions, from the top left")
    add(
        "--every",
        type=options.seconds,
        metavar="SECONDS",
        help="between a clip's scored frames; 0 scores all (default: 0.5, if the gaze is dense)",
    )
    add(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="name a column that is not recognized, as in x=PorX; ROLE= ignores one",
    )
    add("--encoding", help="the table's, if not Unicode, such as cp1252")
    add = parser.add_argument_group("outputs").add_argument
    add("--json", action="store_true", help="print the means as JSON")
    add("-o", "--output", type=Path, metavar="FOLDER", help="write tables and plots here")
    add(
        "--plot",
        action="append",
        default=[],
        metavar="NAME",
        help="a stimulus whose scanpaths to draw, or a pattern such as '*' (default: the first 3)",
    )
    add("--force", action="store_true", help="replace outputs that exist")
    options.add_attention_options(parser)


def main(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from foveate.job import make_attention
    from foveate.scoring.report import TABLES
    from foveate.scoring.table import find_tables

    if args.plot and not args.output:
        raise ValueError("--plot needs a place for its figures: add -o FOLDER")
    settings = options.attention_options(args)
    if args.maps and settings:
        flag = min(settings).replace("_", "-").replace("channels", "channel")
        raise ValueError(f"--maps takes the place of a model: leave out --{flag}")
    folder = args.output and args.output.expanduser()
    inputs = find_tables(Path(args.gaze).expanduser())
    if folder and folder.is_dir():  # refuse now, and not after the work
        for name in TABLES:
            check_output(folder / name, args.force, inputs)
    elif folder and folder.exists():
        raise NotADirectoryError(f"{folder} is a file: give -o the name of a folder")
    elif folder:
        check_output(folder)

    report = foveate.score(
        args.gaze,
        args.media,
        model=args.maps or make_attention(settings),
        unscaled=args.unscaled,
        columns=dict(args.column),
        progress=partial(tqdm, unit=" stimuli", leave=False, disable=None),
        **options.given(args, "pixels_per_degree", "screen", "normalized", "every", "encoding"),
    )
    print(json.dumps(report.summary()) if args.json else report, flush=True)
    if folder:
        _write(report, folder, args)
    return 0


def _write(report: Report, folder: Path, args: argparse.Namespace) -> None:
    from foveate.models.files import writing
    from foveate.scoring.plots import figures
    from foveate.scoring.report import TABLES

    drawers = figures(report, args.plot)
    stimuli = [part.stimulus.path for part in report.conditions]
    files = [folder / name for name in (*TABLES, *drawers)]
    with writing(folder), Replacement() as replacement:
        replacement.worth_keeping = False
        folder.mkdir(exist_ok=True)
        check_outputs(files, args.force, stimuli)
        for file in files:
            replacement.begin(file)
        report.save(folder)
        for name, draw in drawers.items():
            draw().savefig(folder / name)
    log.info("Wrote the tables and %d figures to %s", len(drawers), folder)


def _column(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} names no column: write it as x=PorX")
    return role.strip().lower(), name.strip()
