"""How often a named color is found in generated scenes: `python -m bench.search [TRIALS]`."""

import itertools
import sys

import numpy as np

import foveate
from foveate.models.targets.target import NAMES
from tests.support.color_scenes import LIGHTS, first_focus_on, search_scene

if __name__ == "__main__":
    seeds = range(10_000, 10_000 + (int(sys.argv[1]) if sys.argv[1:] else 200))  # not the tests'
    trials = list(zip(seeds, itertools.cycle(LIGHTS)))
    print(f"{'':8}{'found first':>12}{'false match':>12}")
    for name in NAMES:
        hits = [first_focus_on(*search_scene(name, *trial), name) for trial in trials]
        without = (search_scene(name, *trial, present=False)[0] for trial in trials)
        false = [foveate.analyze(image, target=name).found for image in without]
        print(f"{name:8}{np.mean(hits):12.1%}{np.mean(false):12.1%}")
