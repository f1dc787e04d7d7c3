"""Teaching a target by example: the thing's pixels against those of the rest of the scene."""

import pkgutil
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features, relight, table_of
from foveate.models.catalog import PALETTES, model_named
from foveate.models.targets.checks import check_colors, check_mark
from foveate.models.targets.marks import Example, color_bins
from foveate.models.targets.mlp import export, fit
from foveate.models.targets.sittings import looks_of

# Rows of the thing, of its scene, and of every color, so that one never seen does not match.
THING, SCENE, UNSEEN = 1200, 1200, 1000
EXPOSURE, BALANCE, GLARE = 0.3, 0.06, 0.25  # standard deviations of the changes of light
_DECAY = 0.05
_MOST_GLARE = 0.4  # of the way to white
_VIVID, _MOSTLY = 0.25, 0.35  # a thing with this saturation over this share is known by that part
_NEAR_MISSES, _OTHER_HUE = 700, (15, 45)  # rows, and the degrees by which they are turned


class Rows(NamedTuple):
    """The net's inputs: three sets to fit it to, and the scene as it is, to check it on."""

    thing: np.ndarray
    rivals: np.ndarray
    unseen: np.ndarray
    scene: np.ndarray
    decay: float  # of the weights, as suits these inputs


def teach(examples: Sequence[Example], name: str, model: str, color_only: bool) -> bytes:
    """A target file. The same examples always give the same one."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError(f"a target's name must be one line of text, not {name!r:.60}")
    palette = model_named(model).palette
    color_only = color_only or not PALETTES[palette].recognizes
    for number, example in enumerate(examples, 1):
        try:
            if example.mask.any():
                check_mark(example, color_only=color_only)
        except ValueError as error:
            raise ValueError(f"in picture {number}, " * (len(examples) > 1) + str(error)) from None
    lesson = pkgutil.resolve_name(PALETTES[palette].lesson)
    thing, *others, scene, decay = lesson(examples, np.random.default_rng(0))
    rows = np.vstack([thing, *others])
    net = fit(rows, np.arange(len(rows)) < len(thing), hidden=8, steps=150, decay=decay)
    check_colors(net.predict(thing), net.predict(scene) if len(scene) else scene)
    looks = None if color_only else looks_of(examples, table_of(net.predict))
    return export(net, name, palette, looks)


def color_rows(examples: Sequence[Example], rng: np.random.Generator) -> Rows:
    colors = [relight(image) for image, _ in examples]
    thing, scene = draw(colors, [mask for _, mask in examples], rng, 30 * SCENE)
    unseen = rng.uniform(0, 255, (UNSEEN, 3))
    vivid = np.hypot(*features(thing)[:, 1:].T) > _VIVID
    if vivid.mean() > _MOSTLY:  # its windows, tires and glare are like too much else
        thing = rng.choice(thing[vivid], len(thing))
        unseen = np.vstack([unseen, _near_misses(rng.choice(thing, _NEAR_MISSES), rng)])
    rivals = scene
    if len(scene):  # rare colors count for more: a small rival teaches more than a wide wall
        bins = color_bins(scene)
        odds = 1 / np.sqrt(np.bincount(bins)[bins])
        rivals = rng.choice(scene, SCENE, p=odds / odds.sum())
    return Rows(
        features(_varied(thing, rng)),
        features(_varied(rivals, rng)),
        features(unseen),
        features(scene),
        _DECAY,
    )


def draw(
    planes: Sequence[np.ndarray],
    masks: Sequence[np.ndarray],
    rng: np.random.Generator,
    outside: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Samples from inside the masks and outside, as many from each picture. Outlines mix both."""
    things, scenes = [], []
    for plane, mask in zip(planes, masks, strict=True):
        inner, outer = cv2.erode(mask, np.ones((3, 3))), cv2.dilate(mask, np.ones((5, 5)))
        things.append(plane[(inner if inner.any() else mask) > 0])
        scenes.append(plane[outer == 0])

    def sample(groups: list[np.ndarray], count: int) -> np.ndarray:
        filled = [group for group in groups if len(group)]
        return np.vstack(
            [rng.choice(group, count // len(filled) + 1) for group in filled] or groups
        )

    return sample(things, THING), sample(scenes, outside)


def _varied(colors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each color under another exposure and white balance, and with more or less glare."""
    each = (len(colors), 1)
    glare = rng.normal(0, GLARE, each).clip(max=_MOST_GLARE) * (
        colors.max(axis=1, keepdims=True) - colors
    )
    gains = rng.lognormal(0, EXPOSURE, each) * rng.lognormal(0, BALANCE, colors.shape)
    return ((colors + glare) * gains).clip(0, 255)


def _near_misses(colors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each color with its hue turned, or nearly washed out, by more than light does either."""
    hsv = cv2.cvtColor(_varied(colors, rng).astype(np.float32)[None], cv2.COLOR_BGR2HSV)
    hue, saturation, _ = hsv[0].T
    washed = rng.random(len(colors)) < 1 / 3
    hue += ~washed * rng.choice([-1, 1], len(colors)) * rng.uniform(*_OTHER_HUE, len(colors))
    hue %= 360
    saturation *= np.where(washed, rng.uniform(0, 0.35, len(colors)), 1)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0]
