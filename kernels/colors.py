"""Color as the target nets see it: the light taken out, then a table of every color."""

import numpy as np

from foveate.kernels.compiled import compiled

LEVELS = 64  # of each channel in a table: 256 kB, of which a frame touches little
_SPACING = 1.25  # an exponent that sets the levels closer in the dark, where hue turns fastest
_LEVEL = np.rint((np.arange(256) / 255) ** (1 / _SPACING) * (LEVELS - 1)).astype(np.uint32)

_DARK = 0.08  # near black, color is mostly noise: saturation fades out below this brightness

_LIT_MEAN, _LIT_HIGHLIGHT = 105.0, 215.0  # a frame that falls short of both is dim
_MOST_GAIN = 3.5
_CAST_SPREAD = 0.22  # surfaces about this close to neutral, or closer, show the light's color
_MOST_CAST = 0.2


def features(bgr: np.ndarray) -> np.ndarray:
    """Lightness, red-green and yellow-blue, about -1..1, for (..., 3) colors in 0..255.

    The last two are divided by brightness, so shading moves a surface along the first alone.
    """
    blue, green, red = np.moveaxis(np.asarray(bgr, np.float32) / 255, -1, 0)
    brightness = np.maximum(np.maximum(blue, green), red)
    scale = 1 / (brightness + _DARK)
    across, along = red - (green + blue) / 2, (green - blue) * 0.75**0.5
    return np.stack([2 * np.sqrt(brightness) - 1, across * scale, along * scale], axis=-1)


def table_colors() -> np.ndarray:
    """The BGR color of each entry of a table."""
    levels = 255 * np.linspace(0, 1, LEVELS, dtype=np.float32) ** _SPACING
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")).reshape(3, -1).T


@compiled
def light_gains(image: np.ndarray) -> np.ndarray:
    """Gains for B, G and R that brighten a dim picture and undo a color cast, within limits."""
    total, highlight, count = 0.0, 0.0, 0
    red_cast = blue_cast = 0.0
    for _ in range(2):  # mean shift from neutral, so that a vivid wall is not taken for a cast
        weights, reds, blues = 1.0, 0.0, 0.0
        for y in range(min(2, image.shape[0] - 1), image.shape[0], 5):
            for x in range(min(2, image.shape[1] - 1), image.shape[1], 5):
                blue, green, red = image[y, x, 0] + 4.0, image[y, x, 1] + 4.0, image[y, x, 2] + 4.0
                mean, brightest = (blue + green + red) / 3, max(blue, green, red)
                redness, blueness = red / mean - 1, blue / mean - 1
                distance = (redness - red_cast) ** 2 + (blueness - blue_cast) ** 2
                weight = mean * max(1 - distance / (2 * _CAST_SPREAD) ** 2, 0.0) ** 4
                weights += weight
                reds += weight * redness
                blues += weight * blueness
                total += brightest
                highlight = max(highlight, brightest)
                count += 1
        weights += 0.02 * total  # a few pale things are no evidence of the light
        red_cast, blue_cast = reds / weights, blues / weights
    gain = max(min(_LIT_MEAN * count / total, _LIT_HIGHLIGHT / highlight, _MOST_GAIN), 1.0)
    gains = np.empty(3)
    for channel, cast in enumerate((blue_cast, -red_cast - blue_cast, red_cast)):
        gains[channel] = gain / (1 + min(max(cast, -_MOST_CAST), _MOST_CAST))
    return gains


@compiled
def look_up(image: np.ndarray, gains: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The table's uint8 entry for each pixel of a contiguous BGR picture, after the gains."""
    places = np.empty((3, 256), np.uint32)
    for channel in range(3):
        stride = LEVELS ** (2 - channel)
        for value in range(256):
            places[channel, value] = _LEVEL[min(int(value * gains[channel] + 0.5), 255)] * stride
    entries = np.empty(image.shape[:2], np.uint8)
    pixels, flat = image.reshape(-1, 3), entries.reshape(-1)
    for i in range(len(flat)):
        flat[i] = table[places[0, pixels[i, 0]] + places[1, pixels[i, 1]] + places[2, pixels[i, 2]]]
    return entries
