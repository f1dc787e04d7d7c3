"""The whole of a thing, in a close look at a blob: its core, and that paint in shade and glare."""

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.peaks.blobs import (
    AREA,
    COLUMNS,
    LEFT,
    MEAN,
    TOP,
    X,
    Y,
    move_inside_in_place,
    widen_in_place,
)

type Paint = tuple[float, float, float]  # B, G and R in 0..255

_CORE, _GROWN = 1, 2  # the values of a mask
_VIVID = 0.25  # the saturation from which a paint is told by its hue
_SAME_HUE = 0.22  # the tangent of the angle between two hues of one paint
_PALEST, _PALEST_GLARE = 0.6, 0.4  # of the core's saturation
_DARKEST = 0.25  # of the core's brightness
_HALO = 0.3  # of its brightest pixel
_LEAK = 0.06  # growth that reaches this much of the view's rim has left the thing
_SOLID = 0.6  # a thing that fills this much of its outline has glare or stripes, and no hole


@compiled
def core(
    match: np.ndarray,
    floor: int,
    cells: np.ndarray,
    parts: np.ndarray,
    box: tuple[int, int, int, int],
    size_wh: tuple[int, int],
) -> np.ndarray:
    """A mask of the pixels from `floor` up that lie in a blob, or connect to such pixels.

    `match` covers a box of a frame of `size_wh`, and `cells` all of it. `parts` is true for those
    numbers in `cells` that are the blob's.
    """
    height, width = match.shape
    columns = _cells(box[0], box[2], width, cells.shape[1] / size_wh[0])
    rows = _cells(box[1], box[3], height, cells.shape[0] / size_wh[1])
    mask = np.empty((height, width), np.uint8)
    for y in range(height):
        line = cells[rows[y]]
        for x in range(width):
            mask[y, x] = parts[np.uint32(line[columns[x]])] & (match[y, x] >= floor)
    _flood_in_place(mask, match >= floor, np.uint8(_CORE))
    return mask


@compiled
def _cells(start: int, length: int, count: int, scale: float) -> np.ndarray:
    cells = np.empty(count, np.uint32)
    for i in range(count):
        cells[i] = (start + (i + 0.5) * length / count) * scale
    return cells


@compiled
def mean_color(colors: np.ndarray, mask: np.ndarray) -> Paint:
    pixels, inside = colors.reshape(-1), mask.reshape(-1)
    blue = green = red = count = np.uint32(0)
    for i in range(len(inside)):
        on = np.uint32(inside[i] == _CORE)
        blue, green = (
            np.uint32(blue + on * pixels[3 * i]),
            np.uint32(green + on * pixels[3 * i + 1]),
        )
        red, count = np.uint32(red + on * pixels[3 * i + 2]), np.uint32(count + on)
    share = 1 / max(int(count), 1)
    return float(blue) * share, float(green) * share, float(red) * share


@compiled
def trim_in_place(mask: np.ndarray, colors: np.ndarray) -> None:
    """Take a small thing's halo off its mask: compression smears its color over dark neighbors."""
    pixels, inside, brightest = colors.reshape(-1), mask.reshape(-1), 0
    for i in range(len(inside)):
        if inside[i]:
            brightest = max(brightest, pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2])
    for i in range(len(inside)):
        if max(pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2]) < _HALO * brightest:
            inside[i] = 0


@compiled
def grow_in_place(mask: np.ndarray, colors: np.ndarray, joined: np.ndarray, paint: Paint) -> None:
    """Add the shade and glare of the core's paint to a mask, unless they run on out of view.

    A dull paint has no hue to be told by, so it takes the pixels where `joined` is true.
    """
    _flood_in_place(mask, _same_paint(colors, joined, paint), np.uint8(_GROWN))
    height, width = mask.shape
    leaks = 0
    for y in range(height):
        for x in range(0, width, 1 if y in (0, height - 1) else max(width - 1, 1)):
            leaks += mask[y, x] == _GROWN
    if leaks > _LEAK * 2 * (height + width):
        flat = mask.reshape(-1)
        for i in range(len(flat)):
            flat[i] &= _CORE


@compiled
def _same_paint(colors: np.ndarray, joined: np.ndarray, paint: Paint) -> np.ndarray:
    """Shade scales a color and glare adds white to it. Neither turns its hue."""
    across, along = paint[2] - (paint[0] + paint[1]) / 2, (paint[1] - paint[0]) * 0.75**0.5
    chroma, bright = np.hypot(across, along), np.float32(max(max(paint), 1.0))
    if chroma < _VIVID * bright:
        return joined
    cos, sin = np.float32(across / chroma), np.float32(along / chroma)
    pale, glared = np.float32(_PALEST * chroma / bright), np.float32(_PALEST_GLARE * chroma)
    same = np.empty(joined.shape, np.bool_)
    pixels, flat = colors.reshape(-1), same.reshape(-1)
    for i in range(len(flat)):
        blue, green = np.float32(pixels[3 * i]), np.float32(pixels[3 * i + 1])
        red = np.float32(pixels[3 * i + 2])
        u, v = red - (blue + green) * np.float32(0.5), (green - blue) * np.float32(0.75**0.5)
        toward, aside, level = u * cos + v * sin, abs(v * cos - u * sin), max(blue, green, red)
        shaded = (toward >= pale * level) & (level >= np.float32(_DARKEST) * bright)
        lit = (toward >= glared) & (level >= bright)
        flat[i] = (aside <= np.float32(_SAME_HUE) * toward) & (shaded | lit)
    return same


@compiled
def _flood_in_place(mask: np.ndarray, allowed: np.ndarray, value: np.uint8) -> None:
    """Give `value` to each allowed pixel that connects to the mask."""
    height, width = mask.shape
    stack, count = np.empty((mask.size, 2), np.int32), 0
    for y in range(height):
        above, below = mask[max(y - 1, 0)], mask[min(y + 1, height - 1)]
        for x in range(width):
            if allowed[y, x] > mask[y, x] and (
                above[x] | below[x] | mask[y, max(x - 1, 0)] | mask[y, min(x + 1, width - 1)]
            ):
                mask[y, x], stack[count, 0], stack[count, 1], count = value, x, y, count + 1
    while count:
        count -= 1
        x, y = stack[count, 0], stack[count, 1]
        for u, v in ((x - 1, y + 0), (x + 1, y + 0), (x + 0, y - 1), (x + 0, y + 1)):
            if 0 <= u < width and 0 <= v < height and allowed[v, u] > mask[v, u]:
                mask[v, u], stack[count, 0], stack[count, 1], count = value, u, v, count + 1


@compiled
def measure(
    mask: np.ndarray, match: np.ndarray, steps: tuple[float, float], striped: bool
) -> tuple[np.ndarray, float]:
    """A mask's row, as `blobs` gives them, and its mean thickness where samples lie `steps` apart.

    The point is the center of all that the mask encloses, so that glare does not shift it.
    """
    height, width = mask.shape
    blob = np.zeros(COLUMNS)
    blob[LEFT], blob[TOP] = width, height
    filled = np.zeros(mask.shape, np.int32)
    tops, bottoms = np.full(width, height), np.zeros(width, np.int64)
    area = cored = mass = sides = ends = 0
    for y in range(height):
        left, right = width, 0
        for x in range(width):
            if mask[y, x]:
                sides += (right < x) | (x == 0)  # the pixel to the left is not on it
                ends += (bottoms[x] < y) | (y == 0)
                left, right, area = min(left, x), x + 1, area + 1
                tops[x], bottoms[x] = min(tops[x], y), y + 1
                if mask[y, x] == _CORE:
                    cored, mass = cored + 1, mass + match[y, x]
        if right:
            filled[y, left:right] = 1
            widen_in_place(blob[LEFT:], (float(left), float(y), float(right), y + 1.0))
    if not area:
        return blob, 0.0
    for y in range(height):
        for x in range(width):
            filled[y, x] |= (tops[x] <= y) & (y < bottoms[x])
    if not striped and area < _SOLID * filled.sum():
        for y in range(height):
            for x in range(width):
                filled[y, x] = mask[y, x] > 0
    count = moment_x = moment_y = 0
    for y in range(height):
        for x in range(width):
            count += filled[y, x]
            moment_x, moment_y = moment_x + x * filled[y, x], moment_y + y * filled[y, x]
    blob[X], blob[Y] = moment_x / count + 0.5, moment_y / count + 0.5
    blob[AREA], blob[MEAN] = count, mass / 255 / max(cored, 1)
    move_inside_in_place(filled, np.int32(1), blob)
    return blob, area * steps[0] * steps[1] / (sides * steps[1] + ends * steps[0])


@compiled
def surround(
    colors: np.ndarray, mask: np.ndarray, chosen: np.ndarray, paint: Paint
) -> tuple[float, float]:
    """The share of the pixels outside a mask that is chosen, and their tint's distance from paint.

    Tints are compared by the share of each channel, summed.
    """
    total, count, outside = np.full(3, 1e-3), 0, 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            outside += mask[y, x] == 0
            if chosen[y, x] > mask[y, x]:
                count += 1
                for channel in range(3):
                    total[channel] += colors[y, x, channel]
    whole, own, difference = total[0] + total[1] + total[2], paint[0] + paint[1] + paint[2], 0.0
    for channel in range(3):
        difference += abs(total[channel] / whole - paint[channel] / (own + 1e-3))
    return count / max(outside, 1), difference
