"""Rebuild the shipped color nets: `python -m foveate.models.training.colors [counts.csv]`."""

import argparse
from pathlib import Path

from foveate.models.targets.target import shipped
from foveate.models.training.names import named_nets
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
    survey = parser.parse_args().survey
    for model, nets in {
        "default": named_nets(survey) if survey else (),
        "thesis": swatch_nets(),
    }.items():
        for name, data in nets:
            path = shipped(name, model)
            path.write_bytes(data)
            print(path)


if __name__ == "__main__":
    main()
