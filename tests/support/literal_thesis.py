"""The thesis model, step by step as its appendix has it: full size, one convolution at a time.

It shares no code with the package. Unlike the appendix it mirrors every border and keeps all
256 rows and columns.
"""

import cv2
import numpy as np
from scipy import ndimage

SIDE = 256


def direct(plane, kernel, center):
    """Convolution as a sum over taps, with tap (center, center) on the output pixel."""
    return ndimage.convolve(plane, kernel, mode="reflect", origin=center - len(kernel) // 2)


def filter2d(plane, kernel, center):
    anchor = (len(kernel) - 1 - center,) * 2
    flipped = np.float32(kernel[::-1, ::-1])
    return cv2.filter2D(plane, -1, flipped, anchor=anchor, borderType=cv2.BORDER_REFLECT)


def dog(size):
    x, y = np.meshgrid(*[np.arange(1 - size // 2, size // 2 + 1)] * 2)
    excite, inhibit = (np.exp(-(x * x + y * y) / (2 * (k * size) ** 2)) for k in (0.04, 0.16))
    if size == 8:
        return 0.41 * (9.95 * excite - inhibit)
    kernel = excite * inhibit.sum() / excite.sum() - inhibit
    return kernel * dog(8).clip(0).sum() / kernel.clip(0).sum()


def shrink(square, size):
    """Bicubic reduction with a kernel widened to match, as MATLAB's `imresize` does it."""
    scale = len(square) / size
    t = abs((np.arange(size)[:, None] + 0.5) * scale - 0.5 - np.arange(len(square))) / scale
    near, far = 1.5 * t**3 - 2.5 * t**2 + 1, -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2
    weights = np.select([t <= 1, t <= 2], [near, far])
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ square @ weights.T


def gabor(degrees, size):
    orient = 2 * np.pi - np.radians(degrees)
    x, y = np.meshgrid(*[np.arange(-np.pi, np.pi, 1 / 10)] * 2)
    grating = np.cos(2 * (np.cos(orient) * x - np.sin(orient) * y))
    profile = np.exp(-0.5 * (np.linspace(-1, 1, len(x)) * len(x) / 2 / 12) ** 2)
    return shrink(grating * np.outer(profile, profile), size)


def unit(values):
    return values / values.max() if values.max() > 0 else values


def normalise(values):
    windows = values[:250, :250].reshape(25, 10, 25, 10)[:, :9, :, :9].max(axis=(1, 3))
    others = windows[(windows != 1) & (windows > 0.3)]
    return values * (1 - (float(others.mean()) if others.size else 0)) ** 2


def color_planes(image, luma):
    b, g, r = cv2.split(unit(image - image.min()))
    planes = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, r + g - 2 * (abs(r - g) + b)
    return [plane.clip(0) * (luma > 0.1 * luma.max()) for plane in planes]


class LiteralThesis:
    def __init__(self, convolve=direct):
        self.convolve = convolve
        self.dogs = [dog(size) for size in (8, 16, 32, 64)]
        self.gabors = [gabor(angle, size) for angle in (0, 45, 90, 135) for size in (7, 15, 31)]

    def center_surround(self, plane, kernel):
        return self.convolve(plane, kernel, len(kernel) // 2 - 1)

    def opponent(self, plane, kernel):
        """The center looks at one color less the other, and the surround at the reverse."""
        center = self.center_surround(plane, kernel * (kernel > 0))
        return center + self.center_surround(-plane, kernel * (kernel < 0))

    def maps(self, picture):
        """Every map of a 256 × 256 BGR picture, and under "inputs" the color net's twelve."""
        image = np.float32(picture) / 255
        luma = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        contrasts = [abs(self.center_surround(luma, kernel)) for kernel in self.dogs]
        edges = (
            abs(self.convolve(contrast, kernel, len(kernel) // 2))
            for contrast in map(unit, contrasts[:3])
            for kernel in self.gabors
        )
        red, green, blue, yellow = color_planes(image, luma)
        rg = [self.opponent(red - green, kernel) for kernel in self.dogs]
        by = [self.opponent(blue - yellow, kernel) for kernel in self.dogs]
        channels = {
            "intensity": unit(sum(contrasts)),
            "color": unit(unit(sum(map(abs, rg))) + unit(sum(map(abs, by)))),
            "orientation": unit(sum(edges)),
        }
        return channels | {
            "bottom_up": sum(map(normalise, channels.values())),
            "R+G-": sum(rg).clip(0),
            "R-G+": (-sum(rg)).clip(0),
            "B+Y-": sum(by).clip(0),
            "B-Y+": (-sum(by)).clip(0),
            # The appendix filters 1 − x for the second of each pair; a DoG takes the 1 to 0.
            "inputs": [signed for scale in rg[:3] + by[:3] for signed in (scale, -scale)],
        }

    def inhibit(self, saliency, iterations):
        x, y = np.meshgrid(*[np.arange(-len(saliency) // 4, len(saliency) // 4 + 1)] * 2)
        near, far = (
            np.exp(-(x * x + y * y) / (2 * (k * len(saliency)) ** 2)) for k in (0.02, 0.125)
        )
        kernel = 2 * (near / near.sum() - far / far.sum())
        for _ in range(iterations):
            saliency = unit((saliency + self.convolve(saliency, kernel, len(kernel) // 2)).clip(0))
        return saliency
