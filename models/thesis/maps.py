"""The model of Vaingankar (2004), chapter 3, as its appendix computes it."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from foveate.kernels.fft.bank import Band, FilterBank
from foveate.kernels.pixels.normalization import SIDE, planes, promotion, rectify, to_unit
from foveate.models.percept import Percept
from foveate.models.targets.search import matches
from foveate.models.targets.target import Target
from foveate.models.thesis.filters import (
    DOG_SIZES,
    GABOR_ANGLES,
    GABOR_SIZES,
    cosine_gabor,
    dog,
    halved,
    lateral_dog,
    pooled,
)

CELLS = 64  # a side of every map that the model reports


def _pairs(kernels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Real kernels of one size, two to a complex one."""
    return [a + 1j * b for a, b in zip(kernels[::2], kernels[1::2], strict=True)]


_DOGS = [np.pad(dog(size), (DOG_SIZES[-1] - size) // 2) for size in DOG_SIZES]
_CENTER_SURROUND = (Band(_pairs(_DOGS), 1, 1e-4),)
# The center filters R − G and the surround G − R, so together they filter R − G with |DoG|.
# The finest scale passes single pixels, so half size is as far down as these planes can go.
_OPPONENCY = (Band([halved(np.abs(kernel)) for kernel in _DOGS]),)
# Sampled once a cell, and so averaged first, except the finest, which that would blur away.
_SHAPES = [
    [pooled(cosine_gabor(angle, size), block) for angle in GABOR_ANGLES]
    for size, block in zip(GABOR_SIZES, (1, 2, 2), strict=True)
]
_GABORS = tuple(Band(shapes, SIDE // CELLS, 0.05) for shapes in _SHAPES)
_GABOR_PAIRS = tuple(Band(_pairs(shapes), SIDE // CELLS, 0.05) for shapes in _SHAPES)
_LATERAL = (Band([lateral_dog(CELLS)]),)


class ThesisModel:
    """Intensity, color and orientation, to be summed with a net's map of the target's color.

    `lateral_inhibition` is the number of DoG iterations that thin out the bottom-up map.
    """

    pursues_matches = False

    def __init__(self, lateral_inhibition: int = 0) -> None:
        self.lateral_inhibition = lateral_inhibition
        self._luma = np.empty((SIDE, SIDE), np.float32)
        self._colors = np.empty((SIDE, SIDE, 2), np.float32)
        # Each bank is built when first used: a model may be asked only for its size or its colors.
        self._bank = cache(lambda side, bands: FilterBank((side, side), bands))

    def input_size(self, size_wh: tuple[int, int]) -> tuple[int, int]:
        return SIDE, SIDE

    def reset(self) -> None:
        """Nothing to forget: the thesis sees each frame alone."""

    def perceive(self, image: np.ndarray, time: float | None, targets: Sequence[Target]) -> Percept:
        opponents = self.opponents(image)
        contrasts = _rectified(self._bank(SIDE, _CENTER_SURROUND), self._luma)
        channels = {
            "intensity": to_unit(contrasts.sum(axis=0)),
            "color": _color(opponents),
            "orientation": self._orientation(contrasts),
        }
        maps = {name: cells(channel) for name, channel in channels.items()}
        weighted = [promotion(channel) * maps[name] for name, channel in channels.items()]
        maps["bottom_up"] = self._inhibit(to_unit(np.sum(weighted, axis=0)))
        maps |= _opponent_maps(opponents)
        if not targets:
            return Percept(maps)
        rows = net_inputs(opponents)
        # A net's biases answer a little even to no color at all.
        responses = [_top_down(target, rows) * rows.any() for target in targets]
        maps["top_down"], found = matches(responses, targets)
        return Percept(maps, found)

    def opponents(self, image: np.ndarray) -> np.ndarray:
        """R+G- and B+Y-, signed, as (scale, row, column, 2). The next call overwrites them."""
        planes(image, self._luma, self._colors)
        if (image[0] == image[0, 0]).all() and (image == image[0]).all():
            self._colors[:] = 0  # these filters are low-pass, and would light up a flat frame
        half = cv2.resize(self._colors, (SIDE // 2, SIDE // 2), interpolation=cv2.INTER_AREA)
        (responses,) = self._bank(SIDE // 2, _OPPONENCY)(half.view(np.complex64)[..., 0])
        return responses[..., None].view(np.float32)

    def _orientation(self, contrasts: np.ndarray) -> np.ndarray:
        """Twelve Gabors on the three finer contrast maps, of which two travel as one plane."""
        finest, fine, broad = map(to_unit, contrasts[:3])
        both = cv2.merge([finest, fine]).view(np.complex64)[..., 0]
        total = _rectified(self._bank(SIDE, _GABORS), both).sum(axis=0)
        return to_unit(total + _rectified(self._bank(SIDE, _GABOR_PAIRS), broad).sum(axis=0))

    def _inhibit(self, saliency: np.ndarray) -> np.ndarray:
        for _ in range(self.lateral_inhibition):
            (responses,) = self._bank(CELLS, _LATERAL)(saliency)
            saliency = to_unit(np.maximum(saliency + responses[0].real, 0))
        return saliency


def cells(values: np.ndarray) -> np.ndarray:
    """A map averaged down to the size that the model reports."""
    return cv2.resize(values, (CELLS, CELLS), interpolation=cv2.INTER_AREA)


def net_inputs(opponents: np.ndarray) -> np.ndarray:
    """The color net's twelve inputs, a row for each cell."""
    rows = np.empty((CELLS, CELLS, 2, 3, 2), np.float32)  # axis of color, scale, sign
    for scale in range(3):
        rows[..., scale, 0] = cells(opponents[scale])
    np.negative(rows[..., 0], out=rows[..., 1])
    return rows.reshape(-1, 12)


def _rectified(bank: FilterBank, plane: np.ndarray) -> np.ndarray:
    """The magnitudes of the two real responses in each complex one. The bands share a step."""
    count, *shape = bank(plane)[0].shape
    maps = np.empty((len(bank.uncropped), 2 * count, *shape), np.float32)
    for responses, band in zip(bank.uncropped, maps, strict=True):
        rectify(responses, band)
    return maps.reshape(-1, *shape)


def _color(opponents: np.ndarray) -> np.ndarray:
    red_green, blue_yellow = cv2.split(np.abs(opponents).sum(axis=0))
    return to_unit(to_unit(red_green) + to_unit(blue_yellow))


def _opponent_maps(opponents: np.ndarray) -> dict[str, np.ndarray]:
    """Each kind of opponent cell, summed over the scales. The four share one scale."""
    red, blue = cv2.split(cells(opponents.sum(axis=0)))
    rectified = to_unit(np.maximum([red, -red, blue, -blue], 0))
    return dict(zip(("R+G-", "R-G+", "B+Y-", "B-Y+"), rectified, strict=True))


def _top_down(target: Target, rows: np.ndarray) -> np.ndarray:
    """The net's positive part as uint8, scaled down if it passes 1, and never up."""
    response = np.maximum(target.respond(rows), 0).reshape(CELLS, CELLS)
    return cv2.convertScaleAbs(response, alpha=255 / max(float(response.max()), 1))
