"""The color matrices of ITU-T H.273 that FFmpeg's scaler lacks."""

import av
import numpy as np

_YCGCO, _CONSTANT_LUMINANCE, _ICTCP = 8, 10, 14
_SCALERS_OWN = {0, 1, 2, 3, 4, 5, 6, 7, 9}

_BGR_FROM_YCGCO = np.array([[1, -1, -1], [1, 1, 0], [1, -1, 1]], np.float32)

# BT.2020: the shares of blue, green and red in luminance, and the divisors of the two differences
_BLUE, _GREEN, _RED = 0.0593, 0.6780, 0.2627
_BLUE_BELOW, _BLUE_ABOVE, _RED_BELOW, _RED_ABOVE = 1.9404, 1.5816, 1.7184, 0.9936

# BT.2100
_LMS_FROM_BGR = np.array([[262, 2146, 1688], [462, 2951, 683], [3688, 309, 99]]) / 4096
_ICTCP_FROM_LMS = np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096
_HLG_ICTCP_FROM_LMS = np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096
_M1, _M2, _C1, _C2, _C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
_A, _B, _C = 0.17883277, 0.28466892, 0.55991073

# Each transfer curve as a table, which serves in both directions: signal, and light.
_SIGNAL = np.linspace(0, 1, 4096)
_SDR = np.where(_SIGNAL < 0.081, _SIGNAL / 4.5, ((_SIGNAL + 0.099) / 1.099) ** (1 / 0.45))
_HLG = np.where(_SIGNAL < 0.5, _SIGNAL**2 / 3, (np.exp((_SIGNAL - _C) / _A) + _B) / 12)
_ROOT = _SIGNAL ** (1 / _M2)
_PQ = (np.maximum(_ROOT - _C1, 0) / (_C2 - _C3 * _ROOT)) ** (1 / _M1)


def is_rare(frame: av.VideoFrame) -> bool:
    return frame.colorspace not in _SCALERS_OWN


def to_bgr(planes: np.ndarray, matrix: int, *, full_range: bool, hlg: bool) -> np.ndarray:
    """Three 16-bit channels as the blue, green and red signals, in 0..1."""
    black, luma, chroma = (0, 65535, 65535) if full_range else (16 << 8, 219 << 8, 224 << 8)
    signal = ((planes - [black, 2**15, 2**15]) / [luma, chroma, chroma]).astype(np.float32)
    if matrix == _YCGCO:
        bgr = signal @ _BGR_FROM_YCGCO.T
    elif matrix == _CONSTANT_LUMINANCE:
        bgr = _from_constant_luminance(signal)
    elif matrix == _ICTCP:
        mixing, curve = (_HLG_ICTCP_FROM_LMS, _HLG) if hlg else (_ICTCP_FROM_LMS, _PQ)
        cones = np.interp(signal @ np.linalg.inv(mixing).T, _SIGNAL, curve)
        bgr = np.interp(cones @ np.linalg.inv(_LMS_FROM_BGR).T, curve, _SIGNAL)
    else:
        raise ValueError(
            f"the video's color matrix is number {matrix} of H.273, which cannot be read: "
            "convert it to BT.709"
        )
    return bgr.clip(0, 1).astype(np.float32)


def _from_constant_luminance(signal: np.ndarray) -> np.ndarray:
    luma, u, v = np.moveaxis(signal, -1, 0)
    blue = luma + u * np.where(u < 0, _BLUE_BELOW, _BLUE_ABOVE)
    red = luma + v * np.where(v < 0, _RED_BELOW, _RED_ABOVE)
    luminance, blue_light, red_light = np.interp([luma, blue, red], _SIGNAL, _SDR)
    green = np.interp((luminance - _BLUE * blue_light - _RED * red_light) / _GREEN, _SDR, _SIGNAL)
    return np.dstack([blue, green, red])
