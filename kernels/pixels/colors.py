"""Color as the target nets see it: the light taken out, then a table of every color."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.peaks.blobs import MATCH
from foveate.kernels.peaks.extent import Paint

LEVELS = 64  # of each channel in a table: 256 kB, of which a frame touches little
_SPACING = 1.25  # an exponent that sets the levels closer in the dark, where hue turns fastest
_LEVEL = np.rint((np.arange(256) / 255) ** (1 / _SPACING) * (LEVELS - 1)).astype(np.uint32)

_DARK = 0.08  # near black, color is mostly noise: saturation fades out below this brightness

_LIT_MEAN, _LIT_HIGHLIGHT = 125.0, 240.0  # a frame that falls short of both is dim
_HIGHLIGHTS = 0.01  # the share of a frame that they average, so that a small lamp counts little
_MOST_GAIN = 4.0
# The strongest casts that are undone. Lights range from blue to amber, but hardly to green.
_WARMTH, _TINT = 0.18, 0.06
_STRIDE = 5  # pixels between the samples that the light is judged from

# On one surface: the steepest shading from pixel to pixel, and the most change of tint.
_SMOOTH, _SAME_HUE = 0.16, 0.08
_BRIGHTER = 1.05


def features(bgr: np.ndarray) -> np.ndarray:
    """Lightness, red-green and yellow-blue, about -1..1, for (..., 3) colors in 0..255.

    The last two are divided by brightness, so shading moves a surface along the first alone.
    """
    blue, green, red = np.moveaxis(np.asarray(bgr, np.float32) / 255, -1, 0)
    brightness = np.maximum(np.maximum(blue, green), red)
    scale = 1 / (brightness + _DARK)
    across, along = red - (green + blue) / 2, (green - blue) * 0.75**0.5
    return np.stack([2 * np.sqrt(brightness) - 1, across * scale, along * scale], axis=-1)


@lru_cache(maxsize=16)
def hue_turn(hue: float) -> np.ndarray:
    """The matrix that rotates BGR about its gray axis, so that a hue in radians becomes red."""
    return cv2.Rodrigues(np.full(3, hue / 3**0.5))[0]


def table_colors() -> np.ndarray:
    """The BGR color of each entry of a table."""
    levels = 255 * np.linspace(0, 1, LEVELS, dtype=np.float32) ** _SPACING
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")).reshape(3, -1).T


def table_of(respond: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """A net's answer to every color, as uint8, so that no frame has to run the net."""
    return np.rint(255 * respond(table_features()).clip(0, 1)).astype(np.uint8)


@cache
def table_features() -> np.ndarray:
    return features(table_colors())


class Light(NamedTuple):
    """The gains that undo a scene's light: one for all channels, and one for each."""

    gain: float
    blue: float
    green: float
    red: float

    @classmethod
    def of(cls, image: np.ndarray) -> Light:
        balance = _white_balance(image)
        return cls(_exposure(image, *balance), *balance)

    def undone(self, pixels: np.ndarray) -> np.ndarray:
        return _scaled(pixels, *self)


def relight(image: np.ndarray) -> np.ndarray:
    """A contiguous BGR picture as it would be in ample white light, as far as that can be told."""
    return Light.of(image).undone(image)


@compiled
def _white_balance(image: np.ndarray) -> tuple[float, float, float]:
    """Gains for B, G and R that make the bright, nearly neutral surfaces neutral."""
    warmth = tint = 0.0
    for _ in range(2):  # mean shift from neutral, so that a vivid wall is not taken for a cast
        weights, warmths, tints = 1.0, 0.0, 0.0
        for y in range(0, image.shape[0], _STRIDE):
            for x in range(0, image.shape[1], _STRIDE):
                blue, green, red = image[y, x, 0] + 1.0, image[y, x, 1] + 1.0, image[y, x, 2] + 1.0
                mean = (blue + green + red) / 3
                warm, greenish = (red - blue) / (2 * mean), green / mean - 1
                distance = ((warm - warmth) / _WARMTH) ** 2 + ((greenish - tint) / _TINT) ** 2
                weight = mean * mean * max(1 - distance / 6, 0.0) ** 3
                weights += weight + 0.01 * mean * mean  # a few pale things are no evidence
                warmths += weight * warm
                tints += weight * greenish
        warmth = min(max(warmths / weights, -_WARMTH), _WARMTH)
        tint = min(max(tints / weights, -_TINT), _TINT)
    return 1 / (1 - warmth - tint / 2), 1 / (1 + tint), 1 / (1 + warmth - tint / 2)


@compiled
def _exposure(image: np.ndarray, blue: float, green: float, red: float) -> float:
    """The gain that brightens a dim picture, once balanced. It is 1 for any other."""
    counts, samples, total = np.zeros(512), 0, 1.0
    for y in range(0, image.shape[0], _STRIDE):
        for x in range(0, image.shape[1], _STRIDE):
            brightness = max(image[y, x, 0] * blue, image[y, x, 1] * green, image[y, x, 2] * red)
            counts[int(brightness)] += 1
            total += brightness
            samples += 1
    highlight, left = 1.0, _HIGHLIGHTS
    for value in range(len(counts) - 1, 0, -1):
        share = min(counts[value] / samples, left)
        highlight += value * share / _HIGHLIGHTS
        left -= share
    return max(min(_LIT_MEAN * samples / total, _LIT_HIGHLIGHT / highlight, _MOST_GAIN), 1.0)


@compiled
def _scaled(image: np.ndarray, gain: float, blue: float, green: float, red: float) -> np.ndarray:
    scaled = np.empty_like(image)
    source, result = image.reshape(-1), scaled.reshape(-1)
    to_b, to_g, to_r, most = np.float32(blue), np.float32(green), np.float32(red), np.float32(gain)
    for i in range(len(source) // 3):
        b, g, r = source[3 * i] * to_b, source[3 * i + 1] * to_g, source[3 * i + 2] * to_r
        scale = _held_back(most, b, g, r)
        result[3 * i], result[3 * i + 1], result[3 * i + 2] = b * scale, g * scale, r * scale
    return scaled


@compiled
def _held_back(gain: np.float32, b: np.float32, g: np.float32, r: np.float32) -> np.float32:
    """Where a channel would clip, all three are held back, since clipping turns orange yellow."""
    brightest = max(b, g, r)
    return gain if gain * brightest <= np.float32(255) else np.float32(255) / brightest


@compiled
def look_up(image: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The table's uint8 entry for each pixel of a contiguous BGR picture."""
    entries = np.empty(image.shape[:2], np.uint8)
    values, flat = image.reshape(-1), entries.reshape(-1)
    for i in range(len(flat)):
        flat[i] = table[_entry(values[3 * i], values[3 * i + 1], values[3 * i + 2])]
    return entries


@compiled
def centroid(
    image: np.ndarray, step: int, table: np.ndarray, gains: tuple[float, ...]
) -> tuple[int, complex]:
    """How many of every `step`-th pixels match under a `Light`'s gains, and their middle.

    That is x + iy, in fractions of the picture.
    """
    (rows, columns, _), most = image.shape, np.float32(gains[0])
    to_b, to_g, to_r = np.float32(gains[1]), np.float32(gains[2]), np.float32(gains[3])
    count = across = down = 0
    for y in range(np.uint32(step // 2), np.uint32(rows), np.uint32(step)):
        for x in range(np.uint32(step // 2), np.uint32(columns), np.uint32(step)):
            b, g, r = image[y, x, 0] * to_b, image[y, x, 1] * to_g, image[y, x, 2] * to_r
            scale = _held_back(most, b, g, r)
            on = (
                table[_entry(np.uint8(b * scale), np.uint8(g * scale), np.uint8(r * scale))]
                >= MATCH
            )
            count, across, down = count + on, across + on * np.int64(x), down + on * np.int64(y)
    share = 1 / max(count, 1)
    return count, complex((across * share + 0.5) / columns, (down * share + 0.5) / rows)


def answer(table: np.ndarray, paint: Paint) -> int:
    """The table's entry for one color."""
    return table.item(_entry(*map(np.uint8, paint)))


@compiled
def _entry(blue: np.uint8, green: np.uint8, red: np.uint8) -> np.uint32:
    return np.uint32((_LEVEL[blue] * LEVELS + _LEVEL[green]) * LEVELS + _LEVEL[red])


@compiled
def dark_noise(image: np.ndarray, darkest: int, apart: int) -> float:
    """The median difference in color between dark pixels that lie `apart`, in levels."""
    counts = np.zeros(2 * darkest + 1)
    for y in range(0, image.shape[0], _STRIDE):
        for x in range(0, image.shape[1] - apart, 2):
            one, other = image[y, x], image[y, x + apart]
            if max(one[0], one[1], one[2], other[0], other[1], other[2]) <= darkest:
                green = np.int64(one[1]) - other[1]
                for channel in (0, 2):
                    counts[abs(np.int64(one[channel]) - other[channel] - green)] += 1
    left = counts.sum() / 2
    for level in range(len(counts)):
        if left < counts[level]:
            return max(level - 0.5 + left / counts[level], 0.0)
        left -= counts[level]
    return 0.0


@compiled
def is_shade(image: np.ndarray, match: np.ndarray, x: int, y: int) -> bool:
    """Whether a match is only the dark side of something brighter: brown on orange, gray on white.

    It is if, along a line through the point, a fifth of the same surface is too bright to match.
    """
    start = image[y, x, 0] + 1.0, image[y, x, 1] + 1.0, image[y, x, 2] + 1.0
    first = start[0] + start[1] + start[2]
    for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
        balance = 0
        for sign in (-1, 1):
            u, v, before = x, y, first
            while 0 <= u < match.shape[1] and 0 <= v < match.shape[0]:
                blue, red = image[v, u, 0] + 1.0, image[v, u, 2] + 1.0
                here = blue + image[v, u, 1] + 1.0 + red
                turn = abs(blue / here - start[0] / first) + abs(red / here - start[2] / first)
                if abs(here - before) > _SMOOTH * here or turn > _SAME_HUE:
                    break
                balance += -1 if match[v, u] >= MATCH else 4 * (here > _BRIGHTER * first)
                u, v, before = u + sign * dx, v + sign * dy, here
        if balance > 0:
            return True
    return False
