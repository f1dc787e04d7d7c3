"""Measuring one stimulus, under one search target, against its gaze."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from foveate.kernels.pixels.grids import resampled
from foveate.models.catalog import BOTTOM_UP, TOP_DOWN
from foveate.scoring import metrics
from foveate.scoring.metrics import Agreement, Ratios
from foveate.scoring.predictors import ATTENTION, Maps
from foveate.scoring.stimuli import Stimulus, groups

CENTER = "center bias"
PICTURED = (BOTTOM_UP, TOP_DOWN, ATTENTION)

_center_bias = lru_cache(maxsize=8)(metrics.center_bias)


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
    baseline: Agreement
    scanpaths: list[Scanpath]
    thumbnails: dict[str, np.ndarray]  # uint8 maps to draw; a clip's are means over time

    @property
    def fm(self) -> dict[str, Ratios]:
        return mean_ratios(path.fm for path in self.scanpaths)


def measure(
    stimulus: Stimulus, shots: Iterable[tuple[Maps, np.ndarray]], elsewhere: np.ndarray
) -> Condition:
    """`elsewhere` counts the other stimuli's gaze on this one's grid."""
    shape = metrics.grid_shape(stimulus.size_wh)
    sigma = stimulus.degree * metrics.GRID / max(stimulus.size_wh)
    window = stimulus.degree / np.array(stimulus.size_wh)
    agreements, gazes, values, means = [], [], [], []
    totals: dict[str, np.ndarray] = {}
    names: list[str] = []
    for maps, gaze in shots:
        grids = {name: resampled(maps[name], shape) for name in PICTURED if name in maps}
        totals = {name: totals.get(name, 0) + grid for name, grid in grids.items()}
        points = stimulus.points(gaze)
        fixated = metrics.counts(points, shape)
        truth = fixated, metrics.density(fixated, sigma), elsewhere
        agreements.append(
            [metrics.agreement(grid, *truth) for grid in (grids[ATTENTION], _center_bias(shape))]
        )

        maps = maps | {CENTER: _center_bias(shape)}
        if (names := names or list(maps)) != list(maps):
            raise ValueError("the model must return the same maps for every frame of a clip")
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
    model, baseline = (Agreement(*row) for row in np.mean(agreements, axis=0).tolist())
    scanpaths = _scanpaths(gaze, names, np.hstack(values), np.hstack(means))
    thumbnails = {name: _thumbnail(name, total / len(gazes)) for name, total in totals.items()}
    return Condition(
        stimulus, gaze["target"][0], len(gazes), model, baseline, scanpaths, thumbnails
    )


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
    scanpaths = []
    for (subject, trial), rows in groups(zip(gaze["subject"], gaze["trial"], strict=True)).items():
        f, m = values[:, rows], means[:, rows]
        each = dict(zip(names, metrics.fixation_ratios(f, m), strict=True))
        whole = metrics.scanpath_ratios(f, m, gaze["duration"][rows]).tolist()
        fm = {name: Ratios(*row) for name, row in zip(names, whole, strict=True)}
        scanpaths.append(Scanpath(subject, trial, gaze[rows], each, fm))
    return sorted(scanpaths, key=lambda path: path.gaze["line"].min())


def _thumbnail(name: str, values: np.ndarray) -> np.ndarray:
    low, high = min(float(values.min()), 0), float(values.max())
    if name == TOP_DOWN:  # a poor match must not look like a good one
        high = max(high, 1)
    return (255 * (values - low) / (high - low or 1)).astype(np.uint8)
