"""Joining the cues' maps into one, and finding what competes in it."""

import numpy as np

from foveate.kernels.peaks.regions import regions
from foveate.kernels.pixels.grids import resampled, value_at
from foveate.models.catalog import CHANNELS, MODELS, TOP_DOWN
from foveate.models.cue import CONTRAST, Percept
from foveate.models.geometry.region import Region
from foveate.models.selection.ignore import IgnoreMask
from foveate.models.settings import DEFAULT_WEIGHT, Settings

_FAINTEST = 0.005  # a peak lower than this, on a map whose highest is 1, is not a thing
_FAINTEST_AROUND = 1e-6  # for a head: a face that it has centered outshines the rest by so much
_VISIBLE = 0.04  # the contrast that so faint a peak needs, or it is only a ripple of the map
_SPARE_REGIONS = 9  # beyond the foci asked for: those that inhibition may turn to
_STILL_REGIONS = 100  # always as many, so that a longer scanpath begins as a shorter one does
_LOYALTY = 2.0  # how far a rival must lead to change a thing's cause, or its label would flutter


def fuse(
    percept: Percept,
    settings: Settings,
    mask: IgnoreMask | None,
    *,
    roving: bool = False,
    still: bool = False,
) -> tuple[np.ndarray, list[Region]]:
    """The attention map, and the regions that compete for the focus, best first.

    Where the model pursues matches, each is a region of its own. Otherwise the maps are summed as
    in the thesis, and a peak that lies on a match takes its name. `roving` says that the camera
    has a pose, and may turn to what it finds.
    """
    weight, pursue = settings.weight, MODELS[settings.model].pursues_matches
    saliency = percept.gaze
    grid = saliency.shape
    for pull in percept.pulls.values():
        saliency = saliency + resampled(pull, grid)
    if TOP_DOWN in percept.maps and not pursue:  # the plain sum, at the default weight
        saliency = (1 - weight) / (1 - DEFAULT_WEIGHT) * saliency
        saliency += weight / DEFAULT_WEIGHT * resampled(percept.maps[TOP_DOWN], grid)
    if mask:
        saliency = saliency * mask.keep(grid)
    peak = saliency.max()
    saliency = saliency / peak if peak > 0 else saliency.copy()

    things = saliency if percept.resting is None or not peak else saliency - percept.resting / peak
    most = _STILL_REGIONS if still else settings.foci + _SPARE_REGIONS
    rivals = [
        Region(x, y, left, top, right, bottom, score, _match_at(percept, x, y))
        for x, y, left, top, right, bottom, score in regions(
            things, _FAINTEST_AROUND if roving else _FAINTEST, most
        ).tolist()
        if score > _FAINTEST or value_at(percept.features[CONTRAST], x, y) > _VISIBLE
    ]
    if percept.matches and pursue and weight:
        rivals = _with_matches(rivals, percept.matches, things, weight)
        top_down = resampled(percept.maps[TOP_DOWN], grid)
        top_down = top_down * mask.keep(grid) if mask else top_down
        saliency = np.minimum(saliency + weight * (top_down - saliency), 1)
    # The middle of a curved region can lie outside it.
    return saliency, list(mask.outside(rivals)) if mask else rivals


def cause(region: Region, percept: Percept, settings: Settings, former: str | None = None) -> str:
    """The name of the map that did most for a region. Its `former` one stands unless outdone."""
    if region.target and settings.weight:
        return TOP_DOWN
    x, y, maps = region.x, region.y, percept.maps
    if percept.pulls:
        pull, name = max((value_at(values, x, y), name) for name, values in percept.pulls.items())
        if pull * (_LOYALTY if former == name else 1) > value_at(percept.gaze, x, y):
            return name
    weights = {name: settings.channels.get(name, 1.0) for name in CHANNELS if name in maps}
    if former in weights:
        weights[former] *= _LOYALTY
    return max([(weight * value_at(maps[name], x, y), name) for name, weight in weights.items()])[1]


def _with_matches(
    peaks: list[Region], matches: tuple[Region, ...], things: np.ndarray, weight: float
) -> list[Region]:
    rivals = [peak.scored((1 - weight) * peak.score) for peak in peaks if not peak.target]
    for match in matches:
        striking = value_at(things, match.x, match.y)
        rivals.append(match.scored(weight * match.score + (1 - weight) * striking))
    return sorted(rivals, key=lambda region: -region.score)


def _match_at(percept: Percept, x: float, y: float) -> str | None:
    for match in percept.matches:
        if match.holds(x, y):
            return match.target
    return None
