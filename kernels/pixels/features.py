"""The default model's still features: how far each cell differs from its surround and the rest.

Stacks here are float32 (row, cell), and each constant below is the first row of one quantity.
"""

import numpy as np
from numpy import float32 as f32

from foveate.kernels.compiled import compiled
from foveate.kernels.pixels.contrast import CELL
from foveate.kernels.subspace.linear import dot, mean, whiten_in_place

# What is measured in a cell: luma, red − green, blue − yellow, the energy at all angles, and the
# orientation as a vector at twice its angle, so that opposite ends of a bar agree.
LUMA, RED, BLUE, ALL_ENERGY, COS, SIN, MEASURES = range(7)
ANGLES = 4  # the energy has this many rows at the fine scale, then as many at the broad one
# Differences: the first three measures less the near surround, and less the far; then orientation.
NEAR, FAR, TURN, DIFFERENCES = 0, 3, 6, 7
# The maps that are shown. The four opponent maps come last.
INTENSITY_MAP, COLOR_MAP, ORIENTATION_MAP, OPPONENT_MAPS, MAPS = 0, 1, 2, 3, 7

FEATURES = (
    *("light", "red_green", "blue_yellow"),
    *(f"fine_{quarter}" for quarter in ("top_left", "top_right", "bottom_left", "bottom_right")),
    *(f"energy_{scale}_{angle}" for scale in ("fine", "broad") for angle in (0, 45, 90, 135)),
    *("luma_near", "luma_far", "chroma_near", "chroma_far"),
    *("rare_color", "rare_orientation", "rare_energy"),
    *("brightest", "darkest", "share_of_contrast", "share_of_energy"),
)
_BRIGHTEST, _DARKEST, _SHARE_OF_CONTRAST, SHARE_OF_ENERGY = range(
    FEATURES.index("brightest"), len(FEATURES)
)
_LIGHT, _FINE, _ENERGY, _LUMA_CONTRAST, _CHROMA_CONTRAST = map(
    FEATURES.index, ("light", "fine_top_left", "energy_fine_0", "luma_near", "chroma_near")
)
_RARE_COLOR, _RARE_ORIENTATION, _RARE_ENERGY = map(
    FEATURES.index, ("rare_color", "rare_orientation", "rare_energy")
)
# What a thing itself looks like, apart from its rarity. Motion and flicker follow the features.
ALIKE_BY = (
    *(_LIGHT + RED, _LIGHT + BLUE),
    *range(_ENERGY, _LUMA_CONTRAST + 1),
    *(_CHROMA_CONTRAST, len(FEATURES), len(FEATURES) + 1),
)


@compiled
def fill_orientation(energy: np.ndarray, centers: np.ndarray) -> None:
    for i in range(energy.shape[1]):
        e0, e45 = energy[0, i] + energy[ANGLES, i], energy[1, i] + energy[ANGLES + 1, i]
        e90, e135 = energy[2, i] + energy[ANGLES + 2, i], energy[3, i] + energy[ANGLES + 3, i]
        centers[ALL_ENERGY, i] = e0 + e45 + e90 + e135
        centers[COS, i], centers[SIN, i] = e0 - e90, e45 - e135


@compiled
def center_surround(centers: np.ndarray, near: np.ndarray, far: np.ndarray) -> np.ndarray:
    """The differences from both surrounds.

    Orientation's is what is left once the surround's is allowed for, at this cell's own energy.
    So a bar among its like has none, however far apart they stand.
    """
    out = np.empty((DIFFERENCES, centers.shape[1]), f32)
    for k in (LUMA, RED, BLUE):
        for i in range(out.shape[1]):
            out[NEAR + k, i] = centers[k, i] - near[k, i]
            out[FAR + k, i] = centers[k, i] - far[k, i]
    for i in range(out.shape[1]):
        share = centers[ALL_ENERGY, i] / (far[ALL_ENERGY, i] + f32(0.003))
        cos, sin = centers[COS, i] - share * far[COS, i], centers[SIN, i] - share * far[SIN, i]
        out[TURN, i] = np.sqrt(cos * cos + sin * sin)
    return out


@compiled
def fill_fine_structure(half: np.ndarray, features: np.ndarray) -> None:
    """The signed fine contrast in each quarter of a cell: what tells an eye from an edge.

    `half` has two samples a cell, and `features` is (feature, row, column).
    """
    quarters = features[_FINE:_ENERGY]
    for k in range(len(quarters)):
        for y in range(quarters.shape[1]):
            line, out = half[2 * y + k // 2, k % 2 :], quarters[k, y]
            for x in range(len(out)):
                out[x] = line[2 * x].imag
    flat = quarters.reshape(-1)
    _fill_compressed(flat, flat, f32(0.003))


@compiled
def _fill_compressed(values: np.ndarray, out: np.ndarray, floor: np.float32) -> None:
    """Divisive normalization by the whole map, then a signed root. `floor` keeps noise small."""
    scale = f32(1) / (np.sqrt(dot(values, values) / f32(len(values))) + floor)
    for i in range(len(values)):
        out[i] = values[i] * scale
    for i in range(len(out)):
        out[i] /= np.sqrt(abs(out[i]) + f32(0.25))


@compiled
def fill_contrasts(
    centers: np.ndarray,
    energy: np.ndarray,
    differences: np.ndarray,
    features: np.ndarray,
    contrast: np.ndarray,
) -> None:
    """The features that are one measurement each, made free of the picture's exposure.

    `contrast` gets the plain difference from the surround, with white on black at 1.
    """
    light = mean(centers[LUMA])
    for i in range(len(contrast)):
        features[_LIGHT, i] = f32(2) * (centers[LUMA, i] - light) / (light + f32(0.3))
    for k in (RED, BLUE):
        for i in range(len(contrast)):
            features[_LIGHT + k, i] = f32(3) * centers[k, i] / (centers[LUMA, i] + f32(0.3))
    _fill_compressed(energy.reshape(-1), features[_ENERGY:_LUMA_CONTRAST].reshape(-1), f32(0.003))
    for scale, surround in enumerate((NEAR, FAR)):
        _fill_compressed(differences[surround + LUMA], features[_LUMA_CONTRAST + scale], f32(0.005))
        red, blue = differences[surround + RED], differences[surround + BLUE]
        for i in range(len(contrast)):
            contrast[i] = np.sqrt(red[i] * red[i] + blue[i] * blue[i])
        _fill_compressed(contrast, features[_CHROMA_CONTRAST + scale], f32(0.015))
    for i in range(len(contrast)):
        luma, turn = abs(differences[FAR + LUMA, i]), differences[TURN, i] / f32(2)
        contrast[i] = max(contrast[i], luma, turn)


@compiled
def fill_extremes(
    luma: np.ndarray, centers: np.ndarray, contrast: np.ndarray, features: np.ndarray
) -> None:
    """Each cell beside the picture's most extreme one.

    A thin thing's mean depends on how it falls among the cells, but its brightest pixel does not.
    """
    high, low = features[_BRIGHTEST], features[_DARKEST]
    width, columns = luma.shape[1], luma.shape[1] // CELL
    top, bottom = np.empty(width, f32), np.empty(width, f32)
    for row in range(len(luma) // CELL):
        y = CELL * row
        a, b, c, d = luma[y], luma[y + 1], luma[y + 2], luma[y + 3]
        for x in range(width):
            top[x], bottom[x] = max(a[x], b[x], c[x], d[x]), min(a[x], b[x], c[x], d[x])
        for column in range(columns):
            x, cell = CELL * column, row * columns + column
            high[cell] = max(top[x], top[x + 1], top[x + 2], top[x + 3])
            low[cell] = min(bottom[x], bottom[x + 1], bottom[x + 2], bottom[x + 3])
    light, energy = mean(centers[LUMA]), centers[ALL_ENERGY]
    span = most_contrast = most_energy = f32(0.03)
    for i in range(len(high)):
        span = max(span, high[i] - light, light - low[i])
        most_contrast, most_energy = max(most_contrast, contrast[i]), max(most_energy, energy[i])
    for i in range(len(high)):
        high[i], low[i] = f32(2) * (high[i] - light) / span, f32(2) * (light - low[i]) / span
        features[_SHARE_OF_CONTRAST, i] = f32(2) * contrast[i] / most_contrast
        features[SHARE_OF_ENERGY, i] = f32(2) * energy[i] / most_energy


@compiled
def fill_rarity(
    energy: np.ndarray, differences: np.ndarray, features: np.ndarray, maps: np.ndarray
) -> None:
    """The features and maps that say how unlike the rest of the picture each cell is."""
    size = maps.shape[1]
    for k in range(MAPS - OPPONENT_MAPS):
        opposed, sign = differences[FAR + RED + k // 2], f32(1 - 2 * (k % 2))
        for i in range(size):
            maps[OPPONENT_MAPS + k, i] = min(max(sign * opposed[i], f32(0)), f32(1))
    colors, shapes, turn = differences[FAR:TURN].copy(), energy.copy(), differences[TURN]
    whiten_in_place(colors, 0.004)
    whiten_in_place(shapes, 0.002)
    spread = np.sqrt(dot(turn, turn) / f32(size)) + f32(0.01)
    for i in range(size):
        maps[INTENSITY_MAP, i] = colors[LUMA, i] * colors[LUMA, i]
        maps[COLOR_MAP, i] = colors[RED, i] * colors[RED, i] + colors[BLUE, i] * colors[BLUE, i]
        maps[ORIENTATION_MAP, i] = turn[i] * turn[i] / (spread * spread)
        features[_RARE_ENERGY, i] = 0
    for k in range(len(shapes)):
        for i in range(size):
            features[_RARE_ENERGY, i] += shapes[k, i] * shapes[k, i]
    for i in range(size):
        features[_RARE_COLOR, i] = np.sqrt(maps[COLOR_MAP, i]) / f32(3)
        features[_RARE_ORIENTATION, i] = np.sqrt(maps[ORIENTATION_MAP, i]) / f32(3)
        features[_RARE_ENERGY, i] = np.sqrt(features[_RARE_ENERGY, i]) / f32(5)
    for k in range(OPPONENT_MAPS):
        for i in range(size):
            maps[k, i] /= maps[k, i] + f32(16)  # one half at four standard deviations
