"""`foveate ros`: the loop as a ROS 2 node."""

import argparse
import contextlib
import logging
import threading

import foveate
from foveate import loop
from foveate.cli import options, run
from foveate.cli.progress import stop_on_signals
from foveate.job import make_attention

log = logging.getLogger("foveate")

EXAMPLES = """\
It publishes ray, direction, roi, foci, detections, found, saliency and overlay under /foveate, and
takes ids on hold and dismiss. Each attention option is a parameter that can be set while it runs.

examples:
  foveate ros --topic /camera/image_raw --target red --view
  foveate ros --ros-args -r image:=/camera/image_raw -p dwell:=1.0"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = "%(prog)s [options] [--ros-args ...]", EXAMPLES
    add = parser.add_argument
    add("--topic", default="image", help="the pictures to subscribe to (default: image)")
    add(
        "--compressed",
        action="store_true",
        help="they are CompressedImage, as is assumed of a topic that ends in /compressed",
    )
    options.add_fixed_frame(add)
    add(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help="the rest of the line is for ROS: remappings, parameters, the node's name",
    )
    options.add_attention_options(parser)
    options.add_view_options(parser)


def main(args: argparse.Namespace) -> int:
    from foveate.node.node import connect

    given = options.attention_options(args)
    attention, stop = make_attention(given), threading.Event()
    reading = options.given(args, "topic", "compressed", "fixed_frame")
    ros_args = ["--ros-args", *args.ros_args]
    with contextlib.ExitStack() as stack:
        stack.enter_context(stop_on_signals(stop))
        source, publisher = stack.enter_context(
            connect(attention, ros_args, given=given, **reading)
        )
        sinks: list[loop.Sink] = [publisher]
        if run.wants_view(args):
            place = options.given(args, "host", "port")
            viewer = foveate.Viewer(attention, source=source, stop=stop, **place)
            sinks.append(stack.enter_context(viewer))
        summary = loop.run(source, attention, sinks, stop=stop)
    log.info("%s: %s.", source.name, summary)
    return 0
