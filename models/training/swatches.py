"""The thesis model's named colors, fitted to pictures of color swatches."""

from collections.abc import Iterator

import numpy as np
from sklearn.neural_network import MLPRegressor

from foveate.kernels.pixels.normalization import SIDE
from foveate.models.catalog import PALETTES
from foveate.models.targets.mlp import export, fit
from foveate.models.thesis.bottom_up import cells, luma_and_opponents
from foveate.models.thesis.top_down import net_inputs

_BGR = {
    "red": (0, 0, 255),
    "green": (0, 255, 0),
    "blue": (255, 0, 0),
    "yellow": (0, 255, 255),
    "orange": (0, 135, 255),
    "chartreuse": (0, 255, 140),
    "cyan": (255, 255, 0),
    "magenta": (255, 0, 255),
    "black": (0, 0, 0),
}
# As in figures 3.8 and 3.10, a net answers partly to the next hue, though too little for a match.
_NEIGHBORS = (
    {"red", "orange"},
    {"orange", "yellow"},
    {"yellow", "chartreuse"},
    {"chartreuse", "green"},
)
_PARTLY = 0.25
_CHARTS, _ACROSS, _ROWS = 24, 6, 8000


def swatch_nets() -> Iterator[tuple[str, bytes]]:
    for name in PALETTES["thesis"].colors:
        yield name, export(swatch_net(name), name, "thesis")


def swatch_net(name: str) -> MLPRegressor:
    return fit(*swatch_rows(name), hidden=8, steps=600, decay=2)


def swatch_rows(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Inputs and answers. The thesis's swatches are pure; these vary, as real paint does."""
    rng = np.random.default_rng(0)
    colors = np.array(list(_BGR.values()))
    answers = np.array([(key == name) + _PARTLY * ({key, name} in _NEIGHBORS) for key in _BGR])
    rows, wanted = [], []
    for _ in range(_CHARTS):
        kinds = rng.integers(len(colors), size=(_ACROSS, _ACROSS))
        strength = rng.uniform(0.45, 1.1, (*kinds.shape, 1)).clip(0, 1)
        grayness = rng.uniform(0, 255, strength.shape) * (1 - strength)
        chart = colors[kinds] * strength + grayness + rng.normal(0, 10, (*kinds.shape, 3))
        picture = _spread(chart.clip(0, 255).astype(np.uint8))
        _, opponents = luma_and_opponents(picture)
        rows.append(net_inputs(opponents))
        wanted.append(cells(_spread(answers[kinds])).ravel())
    chosen = rng.choice(_CHARTS * len(wanted[0]), _ROWS, replace=False)
    return np.vstack(rows)[chosen], np.hstack(wanted)[chosen]


def _spread(grid: np.ndarray) -> np.ndarray:
    swatch = np.arange(SIDE) * _ACROSS // SIDE
    return grid[np.ix_(swatch, swatch)]
