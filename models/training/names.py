"""The default model's named colors, fitted to the answers of the xkcd color survey."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.neighbors import KDTree

from foveate.kernels.pixels.colors import features, hue_turn
from foveate.models.targets.doubts import NOT_SKIN, SKIN
from foveate.models.targets.mlp import export, fit
from foveate.models.training.skin import skin_likeness


class Name(NamedTuple):
    kinds: str  # the survey's words for kinds of it, besides those that contain its name
    enough: float  # the share of answers from which a color counts as a match
    # The saturation of a bare match, and of a perfect one. People call a faint tint blue on a
    # screen; in a scene it is a gray thing in bluish light.
    saturation: tuple[float, float]
    shade: float = 1.0  # a color also counts if it would when made up to this much brighter
    turn: float = 0.0  # degrees by which a camera records it redder than people see it


# Orange, yellow, pink and white get little shade: it turns them to brown, olive, mauve and gray.
# The orange of cones and vests is fluorescent, and saturates a sensor's red.
_NAMES = {
    "red": Name("maroon crimson burgundy brick wine", 0.45, (0.4, 0.7), 2.0),
    "green": Name("lime mint chartreuse", 0.6, (0.27, 0.6), 1.6),
    "blue": Name("cerulean azure", 0.55, (0.33, 0.7), 2.0),
    "yellow": Name("gold goldenrod", 0.4, (0.35, 0.7), 1.35),
    "orange": Name("coral", 0.25, (0.43, 0.7), 1.45, turn=4),
    "purple": Name("violet lavender lilac plum eggplant", 0.5, (0.24, 0.55), 1.5),
    "pink": Name("rose dustyrose fuchsia magenta", 0.5, (0.14, 0.35), 1.2),
    "brown": Name("burntsienna", 0.45, (0.27, 0.5)),
    "black": Name("", 0.3, (0.26, 0.1)),
    "white": Name("", 0.2, (0.15, 0.05), 1.15),
    "gray": Name("", 0.68, (0.15, 0.05)),
}
_NEUTRALS = ("black", "white", "gray")
_COLORS, _SAMPLES = 50_000, 7000  # candidates, and how many of them a net is fitted to
_GLARE, _WASHED = 80, 0.4  # red under so much white is no match, but joins those beside it
_REDDEST_ORANGE = (4, 7.5, 11)  # degrees of hue: no match, a bare one and a perfect one
_GRAYEST_SKIN = (0.1, 0.2)  # saturations: a pale face may have less, but so has every wall
_SHADE_COST = 0.12  # of the match, at the deepest shade: the plainer example ranks first


def named_nets(survey: Path, skin: np.ndarray) -> Iterator[tuple[str, bytes]]:
    """Each name's target file and then skin's, from a CSV of `L,a,b,term,count` and BGR rows."""
    bins, terms, counts = _read(survey)
    nearest = KDTree(bins)
    rng = np.random.default_rng(0)
    colors = _sample_colors(rng)
    rows = features(colors)
    saturation = np.hypot(rows[:, 1], rows[:, 2])
    hue = np.degrees(np.arctan2(rows[:, 2], rows[:, 1]))

    def share(name: str, gain: float = 1, glare: float = 0) -> np.ndarray:
        """How much of the answers is this name, for each color brightened or rid of glare."""
        word, kinds = name.replace("gray", "grey"), _NAMES[name].kinds.split()
        votes = counts[:, [word in term or term in kinds for term in terms]].sum(axis=1)
        # On a screen the faintest tint gets a hue's name, so a neutral goes by its lightness.
        asked = colors @ hue_turn(-np.radians(_NAMES[name].turn)).T
        if name in _NEUTRALS:
            asked = colors.mean(axis=1, keepdims=True).repeat(3, axis=1)
        brighter = asked * np.minimum(gain, 255 / asked.max(axis=1, keepdims=True))
        near = nearest.query(_lab((brighter - glare).clip(0)), 4, return_distance=False)
        return votes[near].sum(axis=1) / counts.sum(axis=1)[near].sum(axis=1)

    def net_for(name: str, wanted: np.ndarray) -> tuple[str, bytes]:
        # A name covers little of color space, so draw more from near it.
        odds = 1 + 12 * (wanted > 0)
        chosen = rng.choice(_COLORS, _SAMPLES, replace=False, p=odds / odds.sum())
        net = fit(rows[chosen], wanted[chosen], hidden=24, steps=1500, decay=0.02, sharpness=6)
        return name, export(net, name, "default")

    like_skin = skin_likeness(skin, colors)
    # What nearly everybody calls brown is brown, and not orange or red in the shade.
    may_be_shade = np.interp(share("brown"), [0.55, 0.8], [1, 0])
    for name, rule in _NAMES.items():
        knots = [rule.enough / 2, rule.enough, min(rule.enough + 0.35, 0.9)]
        plain, *shaded = (
            np.interp(share(name, rule.shade**depth), knots, [0, 0.5, 1])
            * (1 - _SHADE_COST * depth)
            for depth in np.linspace(0, 1, 4)
        )
        named = np.maximum(plain, may_be_shade * np.max(shaded, axis=0))
        if name == "red":  # the one name that glare changes, as on the roof of a car
            washed = np.interp(colors.min(axis=1), [0.6 * _GLARE, _GLARE], [0, _WASHED])
            named = np.maximum(
                named, washed * np.interp(share(name, glare=_GLARE), knots[:2], [0, 1])
            )
        bare, perfect = rule.saturation
        beyond = (saturation - bare) / (perfect - bare)
        wanted = np.minimum(named, np.interp(beyond, [-0.4, 0, 1], [0, 0.5, 1]))
        if rule.turn:  # but no further than to where plain red begins
            wanted = np.minimum(wanted, np.interp(hue, _REDDEST_ORANGE, [0.01, 0.5, 1]))
        if name in NOT_SKIN:
            wanted = np.minimum(wanted, np.interp(like_skin, [0.3, 0.7, 1], [1, 0.5, 0.1]))
        yield net_for(name, wanted)
    yield net_for(SKIN, like_skin * np.interp(saturation, _GRAYEST_SKIN, [0, 1]))


def _read(survey: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Lab bins, the terms, and a (bin, term) table of answers."""
    with survey.open(newline="", encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    labs = [[float(line[axis]) for axis in "Lab"] for line in lines]
    bins, row = np.unique(labs, axis=0, return_inverse=True)
    terms, column = np.unique([line["term"] for line in lines], return_inverse=True)
    counts = np.zeros((len(bins), len(terms)))
    np.add.at(counts, (row.ravel(), column), [int(line["count"]) for line in lines])
    return bins, terms, counts


def _sample_colors(rng: np.random.Generator) -> np.ndarray:
    """BGR colors with as many dark, pale and pure ones as the nets need to get those right."""
    hue, saturation, value = rng.random((3, _COLORS))
    hsv = [360 * hue, (1.1 * saturation**1.4).clip(0, 1), (1.1 * value).clip(0.004, 1)]
    return 255 * cv2.cvtColor(np.dstack(hsv).astype(np.float32), cv2.COLOR_HSV2BGR)[0]


def _lab(colors: np.ndarray) -> np.ndarray:
    return cv2.cvtColor((colors[None] / 255).astype(np.float32), cv2.COLOR_BGR2Lab)[0]
