"""`foveate teach`: learn a thing, or only its colors, from example pictures."""

import argparse
import logging
import shlex
from pathlib import Path

from foveate.models.catalog import MODELS

EXAMPLES = """examples:
  foveate teach cone.jpg --box 410,220,60,130 -o cone.onnx
  foveate teach mug.jpg --point 300,250 -o mug.onnx
  foveate teach a.jpg b.jpg --mask a.png b.png -o barrel.onnx
  foveate teach paint.jpg --point 300,250 --color-only -o paint.onnx
  foveate run clip.mp4 --target cone.onnx"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument(
        "pictures",
        nargs="+",
        type=Path,
        metavar="PICTURE",
        help="pictures of the thing, or a folder of them",
    )
    marks = parser.add_argument_group(
        "where the thing is: one mark for each picture, in pixels of the upright picture"
    ).add_mutually_exclusive_group(required=True)
    marks.add_argument(
        "--mask",
        action="extend",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a picture that is white on the thing, or a folder of masks named as the pictures are",
    )
    marks.add_argument(
        "--box", action="append", type=numbers, metavar="X,Y,W,H", help="a box around the thing"
    )
    marks.add_argument(
        "--point", action="append", type=numbers, metavar="X,Y", help="a point on the thing"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.onnx",
        help="the target file (default: NAME.onnx, or target.onnx)",
    )
    parser.add_argument("--name", help="what a focus on it is called (default: the file's name)")
    parser.add_argument(
        "--model",
        choices=MODELS,
        default="default",
        help="the model that will use it",
    )
    parser.add_argument(
        "--color-only",
        action="store_true",
        help="match anything of its color, and not only what looks like it",
    )
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def numbers(text: str) -> tuple[float, ...]:
    """Public in name only: argparse quotes it when a value is invalid."""
    return tuple(map(float, text.replace(",", " ").split()))


def main(args: argparse.Namespace) -> int:
    from foveate.models.targets.target import Target
    from foveate.outputs import check_output
    from foveate.sources.pictures import list_pictures, read_mask, read_picture

    output = args.output or Path(f"{args.name or 'target'}.onnx")
    pictures = [
        file
        for path in args.pictures
        for file in (list_pictures(path) if path.is_dir() else [path])
    ]
    masks = args.mask or []
    if len(masks) == 1 and masks[0].is_dir():
        named = {path.stem: path for path in list_pictures(masks[0])}
        if lacking := [path for path in pictures if path.stem not in named]:
            raise FileNotFoundError(
                f"{masks[0]} has no mask for {lacking[0].name}: add {lacking[0].stem}.png"
            )
        masks = [named[path.stem] for path in pictures]
    check_output(output, args.force, [*pictures, *masks])
    target = Target.learn(
        map(read_picture, pictures),
        map(read_mask, masks) if args.mask else None,
        boxes=args.box,
        points=args.point,
        name=args.name or output.stem,
        model=args.model,
        color_only=args.color_only,
    )
    target.save(output)
    options = ["--model", args.model] * (args.model != "default") + ["--target", str(output)]
    logging.getLogger("foveate").info(
        "Wrote %s. Look for it with: foveate run SOURCE %s", output, shlex.join(options)
    )
    return 0
