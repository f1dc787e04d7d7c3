"""Rebuild the shipped color nets: `python -m foveate.models.training.colors [SURVEY CROWDS]`."""

import argparse
from pathlib import Path

from foveate.models.targets.target import shipped
from foveate.models.training.names import named_nets
from foveate.models.training.skin import skin_pixels
from foveate.models.training.swatches import swatch_nets


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the shipped color nets, from a seed.")
    parser.add_argument(
        "survey",
        type=Path,
        nargs="?",
        help="the color survey, as a CSV of L,a,b,term,count; "
        "without it only the thesis model's nets, which need no data, are rebuilt",
    )
    parser.add_argument(
        "crowds", type=Path, nargs="?", help="for skin: a folder with `images` and a `faces.csv`"
    )
    args = parser.parse_args()
    if args.survey and not args.crowds:
        parser.error("the named colors need the photos of crowds too")
    for model, nets in {
        "default": named_nets(args.survey, skin_pixels(args.crowds)) if args.survey else (),
        "thesis": swatch_nets(),
    }.items():
        for name, data in nets:
            path = shipped(name, model)
            path.write_bytes(data)
            print(path)


if __name__ == "__main__":
    main()
