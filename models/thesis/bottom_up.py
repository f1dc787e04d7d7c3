"""The bottom-up maps of Vaingankar (2004), chapter 3, as its appendix computes it."""

from collections.abc import Sequence

import cv2
import numpy as np

from foveate.kernels.fft.bank import Band, FilterBank, bank_for
from foveate.kernels.pixels.normalization import SIDE, fill_rectified, planes, promotion, to_unit
from foveate.models.catalog import BOTTOM_UP, COLOR, INTENSITY, OPPONENTS, ORIENTATION
from foveate.models.cue import CONTRAST, Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.settings import Settings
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


OPPONENCY = "opponency"  # the signed opponent responses, for the color net


class BottomUp(Cue):
    """Intensity, color and orientation. The thesis sees each frame alone."""

    def size(self, size_wh: Size, settings: Settings) -> Size:
        return SIDE, SIDE

    def look(self, sight: Sight) -> Percept:
        return bottom_up(sight.image, sight.settings.lateral_inhibition)


def bottom_up(image: np.ndarray, lateral_inhibition: int = 0) -> Percept:
    """`lateral_inhibition` is the number of DoG iterations that thin out the map."""
    luma, opponents = luma_and_opponents(image)
    contrasts = _rectified(bank_for(luma.shape, _CENTER_SURROUND), luma)
    channels = {
        INTENSITY: to_unit(contrasts.sum(axis=0)),
        COLOR: _color(opponents),
        ORIENTATION: _orientation(contrasts),
    }
    maps = {name: cells(channel) for name, channel in channels.items()}
    weighted = [promotion(channel) * maps[name] for name, channel in channels.items()]
    saliency = to_unit(np.sum(weighted, axis=0))
    for _ in range(lateral_inhibition):
        (responses,) = bank_for(saliency.shape, _LATERAL)(saliency)
        saliency = to_unit(np.maximum(saliency + responses[0].real, 0))
    maps |= {BOTTOM_UP: saliency} | _opponent_maps(opponents)
    return Percept(maps, {OPPONENCY: opponents, CONTRAST: _plain_contrast(image)})


def luma_and_opponents(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Luma, and R+G- and B+Y-, signed, as (scale, row, column, 2).

    The thread's next call overwrites the second.
    """
    luma, colors = planes(image)
    if (image[0] == image[0, 0]).all() and (image == image[0]).all():
        colors[:] = 0  # these filters are low-pass, and would light up a flat frame
    half = cv2.resize(colors, (SIDE // 2, SIDE // 2), interpolation=cv2.INTER_AREA)
    (responses,) = bank_for((SIDE // 2, SIDE // 2), _OPPONENCY)(half.view(np.complex64)[..., 0])
    return luma, responses[..., None].view(np.float32)


def _plain_contrast(image: np.ndarray) -> np.ndarray:
    """For the frame's strength, since each of the thesis's own maps is scaled to its peak."""
    small = cells(image)
    blue, green, red = cv2.split(cv2.absdiff(small, cv2.blur(small, (21, 21))))
    return cv2.max(cv2.max(blue, green), red) / np.float32(255)


def _orientation(contrasts: np.ndarray) -> np.ndarray:
    """Twelve Gabors on the three finer contrast maps, of which two travel as one plane."""
    finest, fine, broad = map(to_unit, contrasts[:3])
    both = cv2.merge([finest, fine]).view(np.complex64)[..., 0]
    total = _rectified(bank_for(both.shape, _GABORS), both).sum(axis=0)
    return to_unit(total + _rectified(bank_for(broad.shape, _GABOR_PAIRS), broad).sum(axis=0))


def cells(values: np.ndarray) -> np.ndarray:
    """A map averaged down to the size that the model reports."""
    return cv2.resize(values, (CELLS, CELLS), interpolation=cv2.INTER_AREA)


def _rectified(bank: FilterBank, plane: np.ndarray) -> np.ndarray:
    """The magnitudes of the two real responses in each complex one. The bands share a step."""
    count, *shape = bank(plane)[0].shape
    maps = np.empty((len(bank.uncropped), 2 * count, *shape), np.float32)
    for responses, band in zip(bank.uncropped, maps, strict=True):
        fill_rectified(responses, band)
    return maps.reshape(-1, *shape)


def _color(opponents: np.ndarray) -> np.ndarray:
    red_green, blue_yellow = cv2.split(np.abs(opponents).sum(axis=0))
    return to_unit(to_unit(red_green) + to_unit(blue_yellow))


def _opponent_maps(opponents: np.ndarray) -> dict[str, np.ndarray]:
    """Each kind of opponent cell, summed over the scales. The four share one scale."""
    red, blue = cv2.split(cells(opponents.sum(axis=0)))
    rectified = to_unit(np.maximum([red, -red, blue, -blue], 0))
    return dict(zip(OPPONENTS, rectified, strict=True))
