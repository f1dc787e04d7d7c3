"""Teaching a target by example: the thing's pixels against those of the rest of the scene."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.pixels.colors import features, relight
from foveate.kernels.pixels.normalization import SIDE
from foveate.kernels.pixels.pictures import resize
from foveate.models.targets.marks import Example, color_bins
from foveate.models.targets.mlp import export, fit

# Rows of the thing, of its scene, and of every color, so that one never seen does not match.
_THING, _SCENE, _UNSEEN = 1200, 1200, 1000
_EXPOSURE, _BALANCE, _GLARE = 0.3, 0.06, 0.25  # standard deviations of the changes of light
_DECAY = {"default": 0.05, "thesis": 3.0}  # twelve inputs, all much alike, invite overfitting


class Rows(NamedTuple):
    """The net's inputs: three sets to fit it to, and the scene as it is, to check it on."""

    thing: np.ndarray
    rivals: np.ndarray
    unseen: np.ndarray
    scene: np.ndarray


def teach(examples: Sequence[Example], name: str, model: str) -> bytes:
    """A target file. The same examples always give the same one."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError(f"a target's name must be one line of text, not {name!r:.60}")
    if model not in _DECAY:
        raise ValueError(f"unknown model {model!r}: choose 'default' or 'thesis'")
    rng = np.random.default_rng(0)
    thing, *others, scene = (_color_rows if model == "default" else _opponent_rows)(examples, rng)
    rows = np.vstack([thing, *others])
    net = fit(rows, np.arange(len(rows)) < len(thing), hidden=8, steps=150, decay=_DECAY[model])
    if np.mean(net.predict(thing) >= 0.5) < 0.5:
        raise ValueError(
            "the marked thing's colors do not set it apart from its scene: "
            "check the mark, or use a picture of it against another background"
        )
    if len(scene) and (share := np.mean(net.predict(scene) >= 0.5)) > 0.2:
        logging.getLogger("foveate").warning(
            "%.0f%% of the rest of the scene matches too: check the mark", 100 * share
        )
    return export(net, name, model)


def _color_rows(examples: Sequence[Example], rng: np.random.Generator) -> Rows:
    colors = [relight(image) for image, _ in examples]
    thing, scene = _draw(colors, [mask for _, mask in examples], rng, 30 * _SCENE)
    rivals = scene
    if len(scene):  # rare colors count for more: a small rival teaches more than a wide wall
        bins = color_bins(scene)
        odds = 1 / np.sqrt(np.bincount(bins)[bins])
        rivals = rng.choice(scene, _SCENE, p=odds / odds.sum())
    unseen = rng.uniform(0, 255, (_UNSEEN, 3))
    return Rows(*map(features, (_varied(thing, rng), _varied(rivals, rng), unseen, scene)))


def _opponent_rows(examples: Sequence[Example], rng: np.random.Generator) -> Rows:
    from foveate.models.thesis.maps import CELLS, ThesisModel, cells, net_inputs

    model = ThesisModel()

    def inputs(picture: np.ndarray) -> np.ndarray:
        return net_inputs(model.opponents(resize(picture.astype(np.uint8), (SIDE, SIDE))))

    shares = [cells(mask.astype(np.float32)) for _, mask in examples]
    masks = [(share > share.max() / 2).astype(np.uint8) for share in shares]
    thing, scene = _draw(
        [inputs(image).reshape(CELLS, CELLS, -1) for image, _ in examples], masks, rng, _SCENE
    )
    chart = inputs(rng.uniform(0, 255, (16, 16, 3)).repeat(16, axis=0).repeat(16, axis=1))

    def varied(rows: np.ndarray) -> np.ndarray:
        """The inputs are linear in contrast: exposure scales them all, and a cast each axis."""
        axes = rng.lognormal(0, 3 * _BALANCE, (len(rows), 2)).repeat(6, axis=1)
        return rows * axes * rng.lognormal(0, _EXPOSURE, (len(rows), 1))

    return Rows(varied(thing), varied(scene), rng.choice(chart, _UNSEEN), scene)


def _draw(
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

    return sample(things, _THING), sample(scenes, outside)


def _varied(colors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each color under another exposure and white balance, and with more or less glare."""
    each = (len(colors), 1)
    glare = rng.normal(0, _GLARE, each) * (colors.max(axis=1, keepdims=True) - colors)
    gains = rng.lognormal(0, _EXPOSURE, each) * rng.lognormal(0, _BALANCE, colors.shape)
    return ((colors + glare) * gains).clip(0, 255)
