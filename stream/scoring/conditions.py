"""Measuring one stimulus, under one search target, against its gaze."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.models.catalog import BOTTOM_UP, TOP_DOWN
from foveate.scoring import baselines, metrics, order
from foveate.scoring.metrics import Agreement, Ratios, Truth
from foveate.scoring.order import Order
from foveate.scoring.predictors import ATTENTION, Prediction
from foveate.scoring.stimuli import Stimulus, viewings

CENTER = "center bias"
PICTURED = (BOTTOM_UP, TOP_DOWN, ATTENTION)


@dataclass(frozen=True)
class Scanpath:
    """One viewer's gaze in one trial."""

    subject: str
    trial: str
    gaze: np.ndarray  # GAZE records, in order
    by_fixation: dict[str, np.ndarray]  # for each map, the F/M ratio of each fixation
    fm: dict[str, Ratios]


@dataclass(frozen=True)
class Condition:
    """One stimulus, as viewed freely or searched for one target."""

    stimulus: Stimulus
    target: str
    frames: int  # that were scored
    model: Agreement
    baseline: Agreement  # a Gaussian in the middle
    prior: Agreement  # the center bias, fitted to the other stimuli
    ceiling: Agreement  # the other viewers
    order: Order  # the model's scanpath against people's, on a picture
    order_ceiling: Order  # person against person
    path: np.ndarray | None  # the model's scanpath, as x + iy
    scanpaths: list[Scanpath]
    thumbnails: dict[str, np.ndarray]  # uint8 maps to draw; a clip's are means over time

    @cached_property
    def fm(self) -> dict[str, Ratios]:
        return mean_ratios(path.fm for path in self.scanpaths)


def measure(
    stimulus: Stimulus, shots: Iterable[tuple[Prediction, np.ndarray]], elsewhere: np.ndarray
) -> Condition:
    """`elsewhere` counts the other stimuli's gaze on this one's grid."""
    shape = metrics.grid_shape(stimulus.size_wh)
    sigma = stimulus.degree * metrics.GRID / max(stimulus.size_wh)
    window = stimulus.degree / np.array(stimulus.size_wh)
    bell, prior = baselines.center_bias(shape), baselines.fitted_center_bias(elsewhere)
    agreements, gazes, values, means = [], [], [], []
    totals: dict[str, np.ndarray] = {}
    names: list[str] = []
    for prediction, gaze in shots:
        maps = prediction.maps | {CENTER: bell}
        if (names := names or list(maps)) != list(maps):
            raise ValueError("the model must return the same maps for every frame of a clip")
        grids = {name: resampled(maps[name], shape) for name in PICTURED if name in maps}
        totals = {name: totals.get(name, 0) + grid for name, grid in grids.items()}
        points = stimulus.points(gaze)
        truth = Truth.of(points, sigma, elsewhere, prior)
        scores = [metrics.agreement(grid, truth) for grid in (grids[ATTENTION], bell, prior)]
        agreements.append([*scores, baselines.ceiling(truth, gaze["subject"])])

        f, m = zip(
            *(metrics.fixated_values(maps[name], points, window) for name in names), strict=True
        )
        gazes.append(gaze)
        values.append(f)
        means.append(np.repeat(np.array(m)[:, None], len(gaze), axis=1))
    if not gazes:
        raise ValueError(
            f"no frame of {stimulus.name} has gaze to score: check its times, or try --every 0"
        )
    gaze = np.concatenate(gazes)
    model, baseline, fitted, ceiling = map(Agreement._make, metrics.known_mean(agreements).tolist())
    scanpaths = _scanpaths(gaze, names, np.hstack(values), np.hstack(means))
    thumbnails = {name: _thumbnail(name, total / len(gazes)) for name, total in totals.items()}
    path, orders = None, (order.UNKNOWN, order.UNKNOWN)
    if stimulus.still:
        path, viewers = prediction.path, [viewing.subject for viewing in scanpaths]
        paths = [viewing.gaze["x"] + 1j * viewing.gaze["y"] for viewing in scanpaths]
        orders = order.compare(path, paths, viewers, stimulus.size_wh, stimulus.degree)
    figures = model, baseline, fitted, ceiling, *orders
    return Condition(stimulus, gaze["target"][0], len(gazes), *figures, path, scanpaths, thumbnails)


def mean_ratios(parts: Iterable[dict[str, Ratios]]) -> dict[str, Ratios]:
    """For each map, the mean over the parts that have it."""
    by_map: dict[str, list[Ratios]] = {}
    for part in parts:
        for name, ratios in part.items():
            by_map.setdefault(name, []).append(ratios)
    return {name: Ratios(*metrics.known_mean(rows).tolist()) for name, rows in by_map.items()}


def _scanpaths(
    gaze: np.ndarray, names: list[str], values: np.ndarray, means: np.ndarray
) -> list[Scanpath]:
    viewed = sorted(viewings(gaze).items(), key=lambda item: gaze["line"][item[1]].min())
    rows = np.concatenate([own for _, own in viewed])
    starts = [0, *accumulate(len(own) for _, own in viewed)]
    gaze, values, means = gaze[rows], values[:, rows], means[:, rows]
    each = metrics.fixation_ratios(values, means)
    whole = metrics.scanpath_ratios(values, means, gaze["duration"], starts[:-1]).tolist()
    return [
        Scanpath(
            *who,
            gaze[first:beyond],
            dict(zip(names, each[:, first:beyond], strict=True)),
            dict(zip(names, map(Ratios._make, fm), strict=True)),
        )
        for (who, _), (first, beyond), fm in zip(viewed, pairwise(starts), whole, strict=True)
    ]


def _thumbnail(name: str, values: np.ndarray) -> np.ndarray:
    low, high = min(float(values.min()), 0), float(values.max())
    if name == TOP_DOWN:  # a poor match must not look like a good one
        high = max(high, 1)
    return (255 * (values - low) / (high - low or 1)).astype(np.uint8)
