"""The steps of Vaingankar (2004) that come before and after its filters."""

import numpy as np

from foveate.kernels.compiled import compiled

SIDE = 256  # of the picture that the thesis works on
_ROUNDING = 1e-4  # less than this is the FFT's rounding, which must not be scaled up into a map


@compiled
def planes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture's luma, and R − G and B − Y as two channels."""
    height, width, _ = image.shape
    luma, opponents = (
        np.empty((height, width), np.float32),
        np.empty((height, width, 2), np.float32),
    )
    values, lumas, pairs = image.reshape(-1), luma.reshape(-1), opponents.reshape(-1)
    darkest, brightest, top = np.uint8(255), np.uint8(0), np.int32(0)
    for i in range(len(values)):
        darkest, brightest = min(darkest, values[i]), max(brightest, values[i])
    for i in range(len(lumas)):
        weighted = np.int32(114 * values[3 * i] + 587 * values[3 * i + 1] + 299 * values[3 * i + 2])
        top = max(top, weighted)
        lumas[i] = np.float32(weighted) * np.float32(1 / 255_000)
    valid = np.float32(0.1 * top / 255_000)  # a darker pixel shows no color
    stretch = np.float32(1 / max(int(brightest) - int(darkest), 1))
    zero, half, two = np.float32(0), np.float32(0.5), np.float32(2)
    for i in range(len(lumas)):
        b, g = np.float32(values[3 * i]), np.float32(values[3 * i + 1])
        r = np.float32(values[3 * i + 2])
        red, green = max(r - (g + b) * half, zero), max(g - (r + b) * half, zero)
        blue, yellow = max(b - (r + g) * half, zero), max(r + g - two * (abs(r - g) + b), zero)
        scale = stretch if lumas[i] > valid else zero
        pairs[2 * i], pairs[2 * i + 1] = (red - green) * scale, (blue - yellow) * scale
    return luma, opponents


@compiled
def fill_rectified(responses: np.ndarray, maps: np.ndarray) -> None:
    """Fill two maps from each response, with |real| and |imaginary|, less the bank's margins."""
    parts = responses.view(np.float32)
    for response in range(len(parts)):
        for y in range(maps.shape[1]):
            source, first, second = (
                parts[response, y],
                maps[2 * response, y],
                maps[2 * response + 1, y],
            )
            for x in range(len(first)):
                first[x], second[x] = abs(source[2 * x]), abs(source[2 * x + 1])


def to_unit(values: np.ndarray) -> np.ndarray:
    """A map over its maximum. One that is empty or flat becomes zeros."""
    least, peak = values.min(), values.max()
    return values / peak if peak - least > _ROUNDING else np.zeros_like(values)


@compiled
def promotion(unit: np.ndarray) -> float:
    """The weight (M − m)² of a map whose maximum M is 1: high if one peak stands alone.

    m is the mean of the other maxima above 0.3 M, in 9 × 9 windows 10 apart at the thesis's size.
    """
    scale = len(unit) / SIDE
    span, total, count = round(9 * scale), 0.0, 0
    for row in range(25):
        for column in range(25):
            top, left = round(10 * row * scale), round(10 * column * scale)
            peak = np.float32(0)
            for y in range(top, top + span):
                for x in range(left, left + span):
                    peak = max(peak, unit[y, x])
            if 0.3 < peak < 1 - _ROUNDING:
                total += float(peak)
                count += 1
    return (1 - total / max(count, 1)) ** 2
