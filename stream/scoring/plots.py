"""The figures of the thesis's chapter 5, and the model's scanpath beside people's."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from foveate import sources
from foveate.models.catalog import BOTTOM_UP, OPPONENTS, TOP_DOWN
from foveate.scoring.conditions import Condition, Scanpath
from foveate.scoring.metrics import Ratios, known_mean
from foveate.scoring.predictors import ATTENTION
from foveate.scoring.report import Report
from foveate.scoring.stimuli import Stimulus

_STIMULI = 3  # that get sheets, unless some are named
_VIEWERS = 5  # on one sheet
_BESIDE, _ACROSS = 6, 4  # viewers beside the model's path, and panels in a row
_OWN, _PEOPLE = "#ff4d6d", "#39a7ff"
_NUMBERED = 30  # fixations; more numbers would hide the map
_COLORS = ("#d1342f", "#2e9147", "#2f62d1", "#e0b000")  # that excite the opponent maps
_CURVES = {BOTTOM_UP: ("o-", "#333333"), TOP_DOWN: ("*--", "#c8338c")}


def figures(report: Report, patterns: Sequence[str] = ()) -> dict[str, Callable[[], Figure]]:
    """For each file's name, a function that draws it. `patterns` pick stimuli, as in "10*.jpg"."""
    names = list(dict.fromkeys(part.stimulus.name for part in report.conditions))
    picked = set() if patterns else set(names[:_STIMULI])
    for pattern in patterns:
        if not (
            matches := [name for name in names if name == pattern or fnmatchcase(name, pattern)]
        ):
            raise ValueError(f"no stimulus to plot is named {pattern!r}: one is {names[0]!r}")
        picked.update(matches)
    drawers = {"summary.png": partial(summary, report)}
    for part in report.conditions:
        if part.stimulus.name in picked:
            stem = re.sub(r"[^\w.-]+", "_", f"{part.stimulus.path.stem} {part.target}".strip())
            if part.path is not None:
                name = next(name for name in _numbered(f"order-{stem[:60]}") if name not in drawers)
                drawers[name] = partial(order, part, report.name)
            free = (name for name in _numbered(f"scanpaths-{stem[:60]}") if name not in drawers)
            for first in range(0, len(part.scanpaths), _VIEWERS):
                drawers[next(free)] = partial(sheet, part, part.scanpaths[first : first + _VIEWERS])
    return dict(drawers)


def summary(report: Report) -> Figure:
    """For each search target, the mean over all scanpaths of figures 5.1 and 5.4."""
    figure = Figure(figsize=(10, 3.2 * len(report.by_target)), layout="constrained")
    rows = figure.subplots(len(report.by_target), 2, squeeze=False, width_ratios=(2, 3))
    for (target, part), (left, right) in zip(report.by_target.items(), rows, strict=True):
        paths = [path for condition in part.conditions for path in condition.scanpaths]
        _bars(left, part.fm, legend=True)
        _curves(right, paths, legend=True)
        left.set_title(_task(target), loc="left", parse_math=False)
        right.set_title(f"mean of {len(paths)} scanpaths", loc="left")
    return figure


def sheet(condition: Condition, scanpaths: Sequence[Scanpath]) -> Figure:
    """A row a viewer: the scanpath over the picture and maps (figure 5.3), and its ratios."""
    stimulus = condition.stimulus
    picture = _picture(stimulus)
    grounds = {"picture" if stimulus.still else "first frame": picture, **condition.thumbnails}
    size = 3.1 * (len(grounds) + 2), 2.4 * len(scanpaths) + 0.6
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(f"{stimulus.name}: {_task(condition.target)}", parse_math=False)
    rows = figure.subplots(len(scanpaths), len(grounds) + 2, squeeze=False)
    for path, (*panels, bars, curves) in zip(scanpaths, rows, strict=True):
        top = path is scanpaths[0]
        for axes, (name, ground) in zip(panels, grounds.items(), strict=True):
            _scanpath(axes, ground, path.gaze["x"], path.gaze["y"], stimulus.size_wh)
            averaged = "" if stimulus.still or ground is picture else ", mean over time"
            axes.set_title((_spelled(name) + averaged) * top)
        panels[0].set_ylabel(_viewer(path), parse_math=False)
        _bars(bars, path.fm, legend=top)
        _curves(curves, [path], legend=top)
    return figure


def order(condition: Condition, name: str = "model") -> Figure:
    """The model's scanpath on a picture and on its map, then those of the first viewers."""
    stimulus, own = condition.stimulus, condition.path
    if own is None:
        raise ValueError(f"the model gave no scanpath for {stimulus.name}")
    picture, (width, height) = _picture(stimulus), stimulus.size_wh
    panels = [(name, picture, own.real, own.imag, _OWN)]
    panels.append(
        (f"{name}, on its map", condition.thumbnails[ATTENTION], own.real, own.imag, _OWN)
    )
    for path in condition.scanpaths[:_BESIDE]:
        panels.append((_viewer(path), picture, path.gaze["x"], path.gaze["y"], _PEOPLE))
    rows, columns = -(-len(panels) // _ACROSS), min(len(panels), _ACROSS)
    tall = 3.4 * min(height / width, 1.5) + 0.35
    figure = Figure(figsize=(3.4 * columns, tall * rows + 0.4), layout="constrained")
    title = f"{stimulus.name}: ScanMatch {condition.order.scanmatch:.2f} with people"
    if not math.isnan(between := condition.order_ceiling.scanmatch):
        title += f", and {between:.2f} between them"
    figure.suptitle(title if len(own) else f"{stimulus.name}: no foci", parse_math=False)
    for number, (label, ground, x, y, color) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        _scanpath(axes, ground, x, y, stimulus.size_wh, color)
        axes.set_title(label, parse_math=False)
    return figure


def _picture(stimulus: Stimulus) -> np.ndarray:
    scale = min(480 / max(stimulus.size_wh), 1)
    width, height = (max(round(side * scale), 1) for side in stimulus.size_wh)
    with sources.open(stimulus.path) as source:
        return cv2.cvtColor(next(iter(source)).resized((width, height)), cv2.COLOR_BGR2RGB)


def _viewer(path: Scanpath) -> str:
    return f"viewer {path.subject}" + (f", trial {path.trial}" if path.trial else "")


def _scanpath(
    axes: Axes,
    ground: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size_wh: tuple[int, int],
    color: str = _PEOPLE,
) -> None:
    edges = -0.5, size_wh[0] - 0.5, size_wh[1] - 0.5, -0.5
    axes.imshow(ground, cmap="gray", vmin=0, vmax=255, extent=edges, interpolation="bilinear")
    axes.plot(x, y, "*-", color=color, lw=1.2, ms=8, mfc="#ffe14d", mec="black", mew=0.4)
    style: dict[str, Any] = {
        "color": "white",
        "size": 7,
        "path_effects": [withStroke(linewidth=2, foreground="black")],
    }
    for number, place in enumerate(zip(x[:_NUMBERED], y[:_NUMBERED], strict=True), 1):
        label = axes.annotate(str(number), place, (4, 3), textcoords="offset points", **style)
        label.set_in_layout(False)
    axes.set(xlim=edges[:2], ylim=edges[2:], xticks=[], yticks=[])


def _bars(axes: Axes, fm: dict[str, Ratios], *, legend: bool) -> None:
    """Figure 5.1: each opponent map's F/M, over the highest of the four."""
    if not fm.keys() >= set(OPPONENTS):
        axes.set_axis_off()
        return
    plain, by_duration, _ = np.nan_to_num([fm[name] for name in OPPONENTS]).T
    places = np.arange(len(OPPONENTS))
    left, heights = places - 0.2 * by_duration.any(), plain / (plain.max() or 1)
    axes.bar(left, heights, 0.38, color="white", edgecolor=_COLORS, hatch="////", label="plain")
    if by_duration.any():
        axes.bar(
            places + 0.2, by_duration / by_duration.max(), 0.38, color=_COLORS, label="by duration"
        )
    axes.set_xticks(places, [name.replace("-", "−") for name in OPPONENTS])
    axes.set(ylabel="F/M, over the highest", ylim=(0, 1.25), yticks=(0, 0.5, 1))
    axes.spines[["top", "right"]].set_visible(False)
    if legend:
        axes.legend(ncols=2, loc="upper left", frameon=False, fontsize="small")


def _curves(axes: Axes, paths: Sequence[Scanpath], *, legend: bool) -> None:
    """Figure 5.4: F/M fixation by fixation, for as long as half of the scanpaths last."""
    length = int(np.median([len(path.gaze) for path in paths]))
    names = [name for name in _CURVES if name in paths[0].by_fixation] or [ATTENTION]
    for name in names:
        ratios = np.full((len(paths), length), np.nan)
        for row, path in zip(ratios, paths, strict=True):
            own = path.by_fixation.get(name, row)[:length]
            row[: len(own)] = own
        line, color = _CURVES.get(name, _CURVES[BOTTOM_UP])
        axes.plot(
            range(1, length + 1), known_mean(ratios), line, color=color, ms=5, label=_spelled(name)
        )
    axes.axhline(1, color="gray", lw=0.6)
    axes.set(xlabel="fixation", ylabel="F/M", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    if legend:
        axes.legend(frameon=False, fontsize="small")


def _numbered(stem: str) -> Iterator[str]:
    return (f"{stem}-{number}.png" for number in itertools.count(1))


def _task(target: str) -> str:
    return f"search for {target}" if target else "free viewing"


def _spelled(name: str) -> str:
    return name.replace("_", "-")
