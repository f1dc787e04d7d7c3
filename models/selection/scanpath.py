"""The order in which a still picture is looked at."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from foveate.models.catalog import MODELS
from foveate.models.frame import Size
from foveate.models.geometry.region import Region
from foveate.models.selection.places import around, cells, choices, with_parts
from foveate.models.selection.saccades import Choices, Weights, centered, fitted, logits
from foveate.models.settings import Settings

_POP_OUT = 10  # times the runner-up's score: 1 photo in 25 has such a thing, and every search array


def scanpath(
    things: Sequence[Region], saliency: np.ndarray, size_wh: Size, settings: Settings
) -> list[Region]:
    """A picture's foci, from its things, best first. With a seed, they are one viewer's."""
    model = MODELS[settings.model]
    if not things or (settings.seed is None and not model.predicts_gaze):
        return list(things[: settings.foci])
    # A search goes from the best match to the worst, whatever people do in free viewing.
    searching = model.pursues_matches and settings.weight
    lead = max((n for n, thing in enumerate(things, 1) if searching and thing.target), default=0)
    if lead >= settings.foci:
        return list(things[: settings.foci])
    if settings.seed is None:
        path = _typical(things, max(lead, 1), saliency, size_wh, settings)
    else:
        pops_out = all(things[0].score > _POP_OUT * other.score for other in things[1:2])
        path = _viewer(things, max(lead, pops_out), saliency, size_wh, settings)
    return list(islice(path, settings.foci))


def typical_order(
    open_to: Choices, lead: int, weights: Weights, center_bias: float = 1.0
) -> Iterator[np.ndarray]:
    """The index of each choice in turn, after the first so many. Leading axes are a batch."""
    indices = np.arange(open_to.places.shape[-1])
    path, taken = open_to.places[..., :lead], indices < lead
    for _ in indices[lead:]:
        merit = np.where(taken, -np.inf, logits(open_to, path, weights, center_bias))
        best = merit.argmax(axis=-1, keepdims=True)
        yield best
        taken = taken | (indices == best)
        path = np.concatenate([path, np.take_along_axis(open_to.places, best, -1)], axis=-1)


def _typical(
    things: Sequence[Region], lead: int, saliency: np.ndarray, size_wh: Size, settings: Settings
) -> Iterator[Region]:
    """The one path that has most in common with people's. It visits no place twice."""
    yield from things[:lead]
    # In a search the map is mostly the target's, and a second look at a match finds nothing new.
    places = things if things[0].target else with_parts(things, saliency, size_wh)
    open_to = choices(places, size_wh, len(things))
    for best in typical_order(open_to, lead, fitted()["typical"], settings.center_bias):
        yield places[best.item()]


def _viewer(
    things: Sequence[Region], lead: int, saliency: np.ndarray, size_wh: Size, settings: Settings
) -> Iterator[Region]:
    """Fixations drawn one by one. As people do, it makes small corrections and comes back."""
    yield from things[:lead]
    random, (rows, columns) = np.random.default_rng(settings.seed), saliency.shape
    spots, heights = cells(saliency.shape)[saliency.ravel() > 0], saliency[saliency > 0]
    open_to = Choices(centered(spots, size_wh), heights, np.zeros(len(spots), bool))
    path = choices(things[:lead], size_wh).places
    while len(spots):
        merit = logits(open_to, path, fitted()["viewer"], settings.center_bias)
        drawn = (merit + random.gumbel(size=len(spots))).argmax()  # a draw from the softmax
        across, down = random.uniform(-0.5, 0.5, 2).tolist()
        spot = spots.item(drawn) + complex(across / columns, down / rows)
        target = next(
            (t.target for t in things if t.target and t.holds(spot.real, spot.imag)), None
        )
        yield around(spot, heights.item(drawn), size_wh)._replace(target=target)
        path = np.append(path, centered(np.array(spot), size_wh))
