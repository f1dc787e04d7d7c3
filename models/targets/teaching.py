"""Teaching a target by example: the thing's pixels against those of the rest of the scene."""

import logging
import pkgutil
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features, relight
from foveate.models.catalog import PALETTES, model_named
from foveate.models.targets.marks import Example, color_bins
from foveate.models.targets.mlp import export, fit

# Rows of the thing, of its scene, and of every color, so that one never seen does not match.
THING, SCENE, UNSEEN = 1200, 1200, 1000
EXPOSURE, BALANCE, GLARE = 0.3, 0.06, 0.25  # standard deviations of the changes of light
_DECAY = 0.05


class Rows(NamedTuple):
    """The net's inputs: three sets to fit it to, and the scene as it is, to check it on."""

    thing: np.ndarray
    rivals: np.ndarray
    unseen: np.ndarray
    scene: np.ndarray
    decay: float  # of the weights, as suits these inputs


def teach(examples: Sequence[Example], name: str, model: str) -> bytes:
    """A target file. The same examples always give the same one."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError(f"a target's name must be one line of text, not {name!r:.60}")
    palette = model_named(model).palette
    lesson = pkgutil.resolve_name(PALETTES[palette].lesson)
    thing, *others, scene, decay = lesson(examples, np.random.default_rng(0))
    rows = np.vstack([thing, *others])
    net = fit(rows, np.arange(len(rows)) < len(thing), hidden=8, steps=150, decay=decay)
    if np.mean(net.predict(thing) >= 0.5) < 0.5:
        raise ValueError(
            "the marked thing's colors do not set it apart from its scene: "
            "check the mark, or use a picture of it against another background"
        )
    if len(scene) and (share := np.mean(net.predict(scene) >= 0.5)) > 0.2:
        logging.getLogger("foveate").warning(
            "%.0f%% of the rest of the scene matches too: check the mark", 100 * share
        )
    return export(net, name, palette)


def color_rows(examples: Sequence[Example], rng: np.random.Generator) -> Rows:
    colors = [relight(image) for image, _ in examples]
    thing, scene = draw(colors, [mask for _, mask in examples], rng, 30 * SCENE)
    rivals = scene
    if len(scene):  # rare colors count for more: a small rival teaches more than a wide wall
        bins = color_bins(scene)
        odds = 1 / np.sqrt(np.bincount(bins)[bins])
        rivals = rng.choice(scene, SCENE, p=odds / odds.sum())
    unseen = rng.uniform(0, 255, (UNSEEN, 3))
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
    glare = rng.normal(0, GLARE, each) * (colors.max(axis=1, keepdims=True) - colors)
    gains = rng.lognormal(0, EXPOSURE, each) * rng.lognormal(0, BALANCE, colors.shape)
    return ((colors + glare) * gains).clip(0, 255)
