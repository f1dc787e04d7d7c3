"""The options that several commands share."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from foveate.models.catalog import CHANNELS, MODELS
from foveate.models.words import comma_list, named_numbers
from foveate.outputs import SUFFIXES
from foveate.reframing.aspect import ratio
from foveate.summarizing.regions import checked

_ATTENTION = (
    *("model", "target", "memory", "live_memory", "foci", "weight", "dwell", "inhibition"),
    *("explore", "center_bias", "lateral_inhibition", "fov", "calibration", "ignore"),
    *("min_size", "seed"),
)


def add_attention_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("attention")
    add = group.add_argument
    add("--model", choices=MODELS, help="; ".join(f"{n}: {m.summary}" for n, m in MODELS.items()))
    add(
        "--target",
        action="append",
        metavar="TARGET",
        help="what to search for: a color such as red or '#ff8000', face, or a file from "
        "`foveate teach`; repeat it, or use commas, for several",
    )
    add(
        "--min-size",
        type=float,
        metavar="PIXELS",
        help="the smallest target to find, from 4 (default: 1%% of the frame's long side)",
    )
    memory = group.add_mutually_exclusive_group().add_argument
    memory("--memory", metavar="FILE", help="what is familiar, from `foveate remember`")
    memory(
        "--live-memory",
        type=seconds,
        metavar="SECONDS",
        help="learn what is familiar while running, and forget it over this time",
    )
    add("--foci", type=int, metavar="N", help="the most foci to report for a frame (default: 3)")
    add("--weight", type=float, metavar="0..1", help="how much the target counts (default: 0.8)")
    add("--dwell", type=seconds, metavar="SECONDS", help="how long a focus is held (default: 0.4)")
    add(
        "--inhibition",
        type=seconds,
        metavar="SECONDS",
        help="how long a visited place is avoided; 0 stays on the winner (default: 3)",
    )
    add(
        "--explore",
        type=float,
        metavar="0..1",
        help="how far down the list the focus goes; 1 visits all that stands out (default: 0.7)",
    )
    add(
        "--center-bias",
        type=float,
        metavar="0..1",
        help="how much the center is favored, as people favor it (default: 1)",
    )
    add(
        "--lateral-inhibition",
        type=int,
        metavar="N",
        help="rounds of competition within the thesis model's map (default: 0)",
    )
    add(
        "--seed",
        type=int,
        metavar="N",
        help="on a picture, simulate this viewer's fixations (default: the typical path)",
    )
    add(
        "--channel",
        action="append",
        metavar="NAME=WEIGHT",
        help=f"weight one of {', '.join(CHANNELS)}, as in motion=3 or color=0; "
        "repeat it, or use commas, for several (default: 1 each)",
    )
    camera = group.add_mutually_exclusive_group().add_argument
    camera(
        "--fov",
        type=float,
        metavar="DEG",
        help="the horizontal field of view: adds a ray, pan and tilt to each focus",
    )
    camera("--calibration", metavar="YAML", help="the same, from a ROS camera calibration")
    add("--ignore", metavar="MASK", help="a picture that is white where no focus may fall")


def attention_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as plain values for `job.make_attention`."""
    options = given(args, *_ATTENTION)
    if "target" in options:
        options["target"] = [part for word in options["target"] for part in comma_list(word)]
    if args.channel:
        options["channels"] = named_numbers(p for word in args.channel for p in comma_list(word))
    return options


def add_fixed_frame(add: Callable[..., object]) -> None:
    """Takes the `add_argument` of a parser or a group."""
    add(
        "--fixed-frame",
        metavar="FRAME",
        help="take the camera's pose from ROS's TF, relative to this frame, such as odom",
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("outputs").add_argument
    kinds = {role: " ".join(suffixes) for role, suffixes in SUFFIXES.items()}
    add(
        "-o",
        "--output",
        type=path,
        metavar="FILE",
        help=f"the frames with their attention drawn on, or a bag: {kinds['output']}; "
        "a name such as out-%%05d.png gives a picture a frame",
    )
    add(
        "--data",
        type=path,
        metavar="FILE",
        help="the foci: .jsonl has a line a frame, .csv a row a focus, and - is standard output",
    )
    add(
        "--maps",
        type=path,
        metavar="FILE",
        help="the saliency maps: gray video or pictures, or one .npy array",
    )
    add(
        "--density",
        type=path,
        metavar="FILE",
        help="the chance of a look at each pixel, as a .npy array at the frame's size",
    )
    add(
        "--layout",
        choices=("overlay", "panels"),
        default="overlay",
        help="panels shows each channel's map beside the picture",
    )
    add("--force", action="store_true", help="replace outputs that exist")


def add_region_option(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--region",
        action="append",
        type=_region,
        metavar="NAME=X,Y,W,H",
        help="a box, in pixels, whose share of the attention the summary gives; repeat it for more",
    )


def regions(args: argparse.Namespace) -> dict[str, tuple[int, int, int, int]]:
    boxes: dict[str, tuple[int, int, int, int]] = {}
    for named in args.region or ():
        if twice := boxes.keys() & named:
            raise ValueError(f"two regions are named {twice.pop()!r}: give each its own name")
        boxes |= named
    return boxes


def add_view_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("live view").add_argument
    add("--view", action="store_true", help="watch and steer in a web browser")
    add("--host", help="the address that the view listens on (default: this machine only)")
    add("--port", type=int, help="its port; 0 takes a free one")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Leave out what was not typed, so that each default has one home: the library."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def seconds(text: str) -> float:
    """A time as 90, 1.5, 1:30 or 0:01:30."""
    try:
        parts = [float(part) for part in text.split(":")]
        if len(parts) <= 3 and "-" not in text[:1] and all(0 <= part < math.inf for part in parts):
            return sum(part * 60**place for place, part in enumerate(reversed(parts)))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a time: write it as 90, 1.5 or 1:30")


def size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([1-9]\d*)[x×]([1-9]\d*)", text.strip(), re.IGNORECASE):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"{text!r} is not a size: write it as 1280x720")


def aspect(text: str) -> float:
    try:
        return ratio(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _region(text: str) -> dict[str, tuple[int, int, int, int]]:
    name, _, box = text.rpartition("=")
    try:
        return checked({name.strip(): box.split(",")})  # type: ignore[dict-item]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a region: write it as logo=40,30,200,80, with x, y, width and height"
        ) from None


def path(text: str) -> str:
    if "://" in text or not text:
        raise argparse.ArgumentTypeError("give the name of a local file")
    return str(Path(text).expanduser())  # no shell expands the ~ of --data=~/foci.jsonl
