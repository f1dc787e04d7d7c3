"""Fit the scanpath model: `python -m foveate.models.training.scanpath DATA`.

It needs no PyTorch.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from foveate.kernels.peaks.paths import FIRST_PLACES, first_places, in_common
from foveate.models import options
from foveate.models.attention import Attention
from foveate.models.frame import Frame
from foveate.models.selection.fusion import fuse
from foveate.models.selection.places import cells, choices, with_parts
from foveate.models.selection.saccades import SCANPATH, Choices, Weights, centered, terms
from foveate.models.selection.scanpath import typical_order
from foveate.models.senses import Senses
from foveate.models.training.gaze import photos, table

_NEAR = 0.06  # of the long side: places within two degrees are the same
_FIXATIONS = 10  # of each viewer: about three seconds
_RIVALS = 127  # cells, drawn at random, that stand in for all those that a viewer passed over
_PLACES = 24  # of a picture, at most, for the typical path
# How far the search first strays from 0 in each term. The height's weight stays 1, as the unit.
_SPREADS = {
    "peak": 0.3,
    "early_eccentricity": 2.5,
    "length": 1.0,
    "rightward": 0.1,
    "horizontal": 0.1,
    "near_visited": 0.5,
    "onward": 0.1,
}
# Order alone hardly cares how far the path jumps. So a median jump that is off people's by a tenth
# of the long side costs as much as a tenth of a place in common.
_JUMP_COST = 1.0
_GENERATIONS, _TRIALS, _ELITE, _NARROWING = 12, 32, 8, 0.85


class Viewing(NamedTuple):
    """One picture, as the model and people saw it."""

    cells: Choices
    places: Choices
    paths: list[np.ndarray]
    held_out: bool  # from the network's training


def refit(data: Path, seed: int = 0) -> None:
    random, seen = np.random.default_rng(seed), list(viewings(data))
    # A viewer trusts the map as far as it holds on photos that the network has not learned. The
    # typical path is fitted to a count, which is too noisy on so few.
    viewer = fit_viewer([viewing for viewing in seen if viewing.held_out], random)
    fitted = {"typical": fit_typical(seen, random), "viewer": viewer}
    SCANPATH.write_text(json.dumps(fitted, indent=2) + "\n")


def viewings(data: Path) -> Iterator[Viewing]:
    settings = options.checked(Attention().settings)
    tables: dict[Path, dict[str, np.ndarray]] = {}
    for photo in photos(data):
        if photo.gaze is None:
            continue
        if (file := photo.path.parent.with_name("fixations.csv")) not in tables:
            tables[file] = table(file, "image", ("subject", "order", "x", "y"))
        subject, order, x, y = tables[file][photo.path.name].T
        frame = Frame(photo.read(), 0)
        size_wh = width, height = frame.size_wh
        gaze = centered((x + 0.5) / width + 1j * (y + 0.5) / height, size_wh)[order.argsort()]
        paths = [gaze[subject[order.argsort()] == who] for who in np.unique(subject)]

        seen, mask = Senses(settings.model).perceive(frame, None, settings, None, anew=True)
        saliency, things = fuse(seen, settings, mask, still=True)
        grid = centered(cells(saliency.shape), size_wh), saliency.ravel(), 0 * saliency.ravel()
        places = choices(with_parts(things, saliency, size_wh), size_wh, len(things))
        yield Viewing(Choices(*grid), places, paths, photo.held_out)


def fit_viewer(seen: list[Viewing], random: np.random.Generator) -> Weights:
    """The likeliest weights of a softmax over the cells."""
    names = list(dict.fromkeys(n for k in (0, 2) for n in terms(seen[0].cells, np.zeros(k))))
    names.remove("peak")
    samples = []
    for viewing in seen:
        for path in viewing.paths:
            for count, place in enumerate(path[:_FIXATIONS]):
                chosen = np.abs(viewing.cells.places - place).argmin()
                others = np.delete(np.arange(len(viewing.cells.places)), chosen)
                offered = np.append(chosen, random.choice(others, _RIVALS, replace=False))
                found = terms(viewing.cells, path[:count])
                absent = np.zeros(len(viewing.cells.places))
                columns = [found[name]() if name in found else absent for name in names]
                samples.append(np.array(columns, np.float32).T[offered])
    values = np.array(samples)  # (fixation, cell, term), with the chosen cell first

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = log_softmax(values @ weights.astype(np.float32), axis=1)
        slopes = (np.exp(log_chances)[:, None] @ values)[:, 0] - values[:, 0]
        return -log_chances[:, 0].mean(dtype=float), slopes.mean(axis=0, dtype=float)

    weights = minimize(loss, np.zeros(len(names)), jac=True, tol=1e-4).x
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def fit_typical(seen: list[Viewing], random: np.random.Generator) -> Weights:
    """The weights whose paths have most in common with people's, by the cross-entropy method."""
    seen = [viewing for viewing in seen if len(viewing.places.places) >= FIRST_PLACES]
    batch = Choices(*map(np.array, zip(*(_padded(v.places) for v in seen), strict=True)))
    jumps = [np.diff(first_places(path, _NEAR)) for viewing in seen for path in viewing.paths]
    usual_jump = np.median(np.abs(np.concatenate(jumps)))

    def named(values: np.ndarray) -> Weights:
        return {"height": 1.0} | dict(zip(_SPREADS, values.round(3).tolist(), strict=True))

    def agreement(values: np.ndarray) -> float:
        order = np.hstack(list(islice(typical_order(batch, 1, named(values)), FIRST_PLACES - 1)))
        paths = np.hstack([batch.places[:, :1], np.take_along_axis(batch.places, order, 1)])
        shared = sum(
            sum(in_common(ours, theirs, _NEAR) for theirs in viewing.paths) / len(viewing.paths)
            for ours, viewing in zip(paths, seen, strict=True)
        )
        return shared / len(seen) - _JUMP_COST * abs(np.median(np.abs(np.diff(paths))) - usual_jump)

    best, spreads = np.zeros(len(_SPREADS)), np.array(list(_SPREADS.values()))
    for generation in range(_GENERATIONS):
        trials = random.normal(best, spreads * _NARROWING**generation, (_TRIALS, len(best)))
        best = np.mean(sorted(trials, key=agreement)[-_ELITE:], axis=0)
    return named(best)


def _padded(places: Choices) -> tuple[np.ndarray, ...]:
    """To one length, with places of no height."""
    return tuple(np.pad(part, (0, _PLACES))[:_PLACES] for part in places)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of gaze data")
    refit(parser.parse_args().data)
