"""Measuring a model against recorded human gaze."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from foveate.models.attention import Attention
from foveate.scoring import metrics
from foveate.scoring.conditions import measure
from foveate.scoring.predictors import BuiltIn, Stored, predictor
from foveate.scoring.report import Report
from foveate.scoring.screen import Screen
from foveate.scoring.shots import picture_of, shots
from foveate.scoring.stimuli import Stimulus, find_stimuli, groups
from foveate.scoring.table import find_tables, read_gaze, where

__all__ = ["Report", "score"]


def score(
    gaze: str | os.PathLike[str],
    media: str | os.PathLike[str] | None = None,
    *,
    model: str | os.PathLike[str] | Attention | Callable[..., Any] = "default",
    pixels_per_degree: float | None = None,
    screen: tuple[int, int] | None = None,
    unscaled: bool = False,
    normalized: bool = False,
    every: float | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    progress: Callable[[list[Stimulus]], Iterable[Stimulus]] = iter,
    **options: Any,
) -> Report:
    """Compare a model's maps with where people looked, in pictures or clips.

    Args:
        gaze: An eye-tracking CSV file, or a folder that holds one or several.
        media: The folder of pictures and clips, or the only one. By default, beside the gaze.
        model: A model's name, an `Attention` whose settings to use, a folder of another model's
            maps, or a function from a BGR picture to a 2-D map of any size. A function is also
            given `time` (and then every frame) and `target`, if it has such parameters.
        pixels_per_degree: Of visual angle. By default, a picture's long side is 32 degrees.
        screen: The width and height of the screen, if x and y are its pixels.
        unscaled: Whether each stimulus stood in its middle pixel for pixel, and not scaled to fit.
        normalized: Whether x and y are fractions, from the top left, and not pixels.
        every: Seconds between a clip's scored frames; 0 scores them all. By default, 0.5 where
            gaze was recorded throughout.
        columns: Names of columns that are not recognized, as in {"x": "PorX"}.
        encoding: The table's, if not UTF-8, or UTF-16 with its mark.
        progress: Wraps the list of stimuli, as `tqdm` does.
        options: For `Attention`. A row's own target takes the place of `target`.
    """
    if pixels_per_degree is not None and not 1 <= pixels_per_degree <= 1000:
        raise ValueError(f"pixels per degree must be from 1 to 1000, not {pixels_per_degree}")
    if every is not None and not 0 <= every < math.inf:
        raise ValueError(f"every must be 0 seconds or more, not {every}")
    tested = predictor(model, options)
    tables = find_tables(Path(gaze).expanduser())
    samples = np.concatenate([read_gaze(table, columns or {}, encoding) for table in tables])
    if isinstance(tested, BuiltIn):
        _check_targets(tested, samples)
    maps = tested.folder if isinstance(tested, Stored) else None
    stimuli = find_stimuli(
        samples,
        tables[0].parent if media is None else Path(media).expanduser(),
        Screen(screen, unscaled, normalized),
        pixels_per_degree,
        apart=maps.path if maps else None,
    )
    if maps:
        for stimulus in stimuli:  # refuse now, and not halfway
            maps.find(stimulus)

    points = np.vstack([stimulus.points(stimulus.gaze) for stimulus in stimuli])
    all_gaze = cache(lambda shape: metrics.counts(metrics.cells_of(points, shape), shape))
    conditions = []
    for stimulus in progress(stimuli):
        shape = metrics.grid_shape(stimulus.size_wh)
        own = metrics.cells_of(stimulus.points(stimulus.gaze), shape)
        elsewhere = all_gaze(shape) - metrics.counts(own, shape)
        picture = picture_of(stimulus)
        for rows in groups(stimulus.gaze["target"]).values():
            scored = shots(stimulus, picture, stimulus.gaze[rows], tested, every)
            conditions.append(measure(stimulus, scored, elsewhere))
    return Report(tested.name, conditions)


def _check_targets(model: BuiltIn, samples: np.ndarray) -> None:
    for target, rows in groups(samples["target"]).items():
        try:
            model.searching(target, foci=1)
        except (ValueError, OSError) as error:
            raise ValueError(
                f"{where(samples[rows[0]])}: {error}; or ignore the column, with --column target="
            ) from None
