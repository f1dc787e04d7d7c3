"""High dynamic range brought to ordinary range. The curves are those of ITU-R BT.2100."""

from functools import cache

import numpy as np

from foveate.kernels.compiled import compiled

_WHITE = 203.0  # cd/m²: the HDR level that stands for ordinary white (ITU-R BT.2408)
_HLG_PEAK = 1000.0  # cd/m² of the reference display, whose system gamma is 1.2
_KNEE = 0.6  # light is kept up to here; above it, highlights roll off toward white
_GAMMA = 2.4  # of an ordinary display (ITU-R BT.1886)
_STEPS = 4096  # in each table
# Linear BT.2020 to linear BT.709, with rows and columns in BGR order (ITU-R BT.2407).
_GAMUT = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]], np.float32
)


def tone_map(
    blue: np.ndarray, green: np.ndarray, red: np.ndarray, *, width: int, hlg: bool, wide: bool
) -> np.ndarray:
    """12-bit planes on the HLG or else the PQ curve, as ordinary uint8 BGR with the same hues.

    Their rows may be padded past `width`. `wide` says that the primaries are those of BT.2020,
    and not already those of BT.709.
    """
    out = np.empty((len(blue), width, 3), np.uint8)
    gamut = _GAMUT if wide else np.eye(3, dtype=np.float32)
    _tone_map((blue, green, red), *_tables(hlg), gamut, out)
    return out


@cache
def _tables(hlg: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Light by signal; then gain by luminance and code by light, each indexed by its root."""
    signal = np.linspace(0, 1, _STEPS)
    if hlg:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, bright)
        gain = _HLG_PEAK / _WHITE * (signal**2) ** 0.2
    else:
        root = signal ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
        gain = np.full(_STEPS, 10000 / _WHITE)
    code = np.rint(255 * (signal**2) ** (1 / _GAMMA))
    return light.clip(0, 1).astype(np.float32), gain.astype(np.float32), code.astype(np.uint8)


@compiled
def _tone_map(
    planes: tuple[np.ndarray, np.ndarray, np.ndarray],
    light: np.ndarray,
    gain: np.ndarray,
    code: np.ndarray,
    gamut: np.ndarray,
    out: np.ndarray,
) -> None:
    last = _STEPS - 1
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            b = light[planes[0][y, x] & last]
            g = light[planes[1][y, x] & last]
            r = light[planes[2][y, x] & last]
            scale = gain[int(last * np.sqrt(0.0593 * b + 0.6780 * g + 0.2627 * r))]
            blue = max(gamut[0, 0] * b + gamut[0, 1] * g + gamut[0, 2] * r, 0.0)
            green = max(gamut[1, 0] * b + gamut[1, 1] * g + gamut[1, 2] * r, 0.0)
            red = max(gamut[2, 0] * b + gamut[2, 1] * g + gamut[2, 2] * r, 0.0)
            peak = scale * max(blue, green, red)
            if peak > _KNEE:  # one factor for all three channels, so that the hue stays
                excess = (peak - _KNEE) / (1 - _KNEE)
                scale *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
            out[y, x, 0] = code[int(last * np.sqrt(scale * blue))]
            out[y, x, 1] = code[int(last * np.sqrt(scale * green))]
            out[y, x, 2] = code[int(last * np.sqrt(scale * red))]
