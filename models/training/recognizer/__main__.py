"""Rebuild the recognizer: `python -m foveate.models.training.recognizer FOLDER...`."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import tqdm

from foveate.kernels.pixels.colors import relight
from foveate.models.runtime import WEIGHTS
from foveate.models.training.recognizer.net import Recognizer, export, fit
from foveate.models.training.recognizer.things import Thing, cut_from, plain_twin, solid
from foveate.models.training.recognizer.views import view

STEPS = 2000
_CUT, _SOLID, _PLAIN = 48, 8, 8  # things of each kind in a batch
_CUT_PER_SOLID = 6
_ALIKE = 0.2  # a batch is drawn from this share of the saturations, so that color is little help


def gather(photos: Sequence[Path], rng: np.random.Generator) -> tuple[list[Thing], list[Thing]]:
    """The things cut from the photos, and rendered ones, each in order of saturation."""
    cut = [
        thing
        for photo in tqdm(photos, "cutting things out", disable=None)
        for thing in cut_from(relight(np.asarray(cv2.imread(photo))), rng)
    ]
    solids = [solid(thing.poses[0].image, rng) for thing in cut[::_CUT_PER_SOLID]]
    for things in (cut, solids):
        things.sort(key=lambda thing: thing.saturation)
    return cut, solids


def batches(
    cut: list[Thing], solids: list[Thing], steps: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    def draw(things: list[Thing], count: int, start: float) -> list[Thing]:
        chosen = rng.choice(int(_ALIKE * len(things)), count, replace=False)
        return [things[int(start * len(things)) + index] for index in chosen]

    for _ in range(steps):
        start = (1 - _ALIKE) * min(1.15 * rng.random() ** 0.7, 1)  # people teach vivid things
        real = draw(cut, _CUT, start) + draw(solids, _SOLID, start)
        twins = [plain_twin(thing, rng) for thing in real[-2 * _PLAIN :: 2]]
        yield np.array(
            [
                view(thing, cut[rng.integers(len(cut))].poses[0].image, rng, flat=group is twins)
                for group in (real, twins)
                for thing in group
                for _ in range(2)
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the recognizer, from a seed.")
    parser.add_argument("folders", type=Path, nargs="+", help="folders of photos, 400 pixels wide")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "recognizer.onnx")
    args = parser.parse_args()
    torch.manual_seed(0)
    photos = [photo for folder in args.folders for photo in sorted(folder.iterdir())]
    net = Recognizer()
    things = gather(photos, np.random.default_rng(0))
    fit(net, batches(*things, args.steps, np.random.default_rng(1)), args.steps)
    export(net, args.output)
    print(args.output)


if __name__ == "__main__":
    main()
