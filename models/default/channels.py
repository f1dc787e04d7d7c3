"""The default model's still channels: intensity, color and orientation, cell by cell."""

import numpy as np

from foveate.kernels.fft.bank import Band, bank_for
from foveate.kernels.fft.filters import gabor, gaussian
from foveate.kernels.pixels import features as rows
from foveate.kernels.pixels.contrast import CELL, fill_opponent_planes, fill_quadrature_energy
from foveate.kernels.pixels.grids import blurred, smooth_in_place
from foveate.models.catalog import COLOR, INTENSITY, OPPONENTS, ORIENTATION
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Size
from foveate.models.geometry.sizes import working_size
from foveate.models.settings import Settings

_ANGLES = (0, 45, 90, 135)
_HALF = Band(  # the plane that motion is measured on, and the finest center-surround contrast
    [gaussian(16, 1.3) + 1j * (gaussian(16, 0.8) - gaussian(16, 2.5))], step=2, tolerance=0.002
)
_FINE = Band([gabor(16, sigma=1.8, wavelength=4, degrees=a) for a in _ANGLES], 2, 0.02)
_BROAD = Band([gabor(16, sigma=3.2, wavelength=8, degrees=a) for a in _ANGLES], 4, 0.02)
_NEAR, _FAR = (11, 1.5), (21, 4.0)  # the size and σ of the two surrounds, in cells

_MAPS = (INTENSITY, COLOR, ORIENTATION, *OPPONENTS)
# What later cues get.
STILL_FEATURES = "still features"  # (feature, row, column), as `features.FEATURES` names them
CONTRAST = "contrast"  # the plain difference from the surround, with white on black at 1
LUMA = "luma"  # smooth, at two samples a cell
CHROMA = "chroma"  # red − green and blue − yellow, smooth


class OnCells(Cue):
    """A cue that works on the default model's grid."""

    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return working_size(size_wh)


class Channels(OnCells):
    def look(self, sight: Sight) -> Percept:
        return channels(sight.image, still=sight.time is None)


def channels(image: np.ndarray, *, still: bool = True) -> Percept:
    """Filter a BGR picture of a working size. Only a stream repays measuring its FFT plans."""
    height, width = image.shape[:2]
    grid = height // CELL, width // CELL
    bank = bank_for((height, width), (_HALF, _FINE, _BROAD), measure=not still)

    def stack(count: int) -> np.ndarray:
        return np.empty((count, *grid), np.float32)

    luma, centers = np.empty((height, width), np.float32), stack(rows.MEASURES)
    colors, chroma = centers[: rows.ALL_ENERGY], centers[rows.RED : rows.ALL_ENERGY]
    fill_opponent_planes(image, luma, colors)
    half_luma = bank(luma)[0][0].real.copy()
    (half,), fine, broad = bank.uncropped

    energy = stack(2 * rows.ANGLES)
    fill_quadrature_energy(fine, _FINE.step, energy[: rows.ANGLES])
    fill_quadrature_energy(broad, _BROAD.step, energy[rows.ANGLES :])
    rows.fill_orientation(_flat(energy), _flat(centers))

    near, far = blurred(colors, *_NEAR), blurred(centers, *_FAR)
    differences = rows.center_surround(_flat(centers), _flat(near), _flat(far))
    features, maps, contrast = (
        stack(len(rows.FEATURES)),
        stack(rows.MAPS),
        np.empty(grid, np.float32),
    )
    rows.fill_fine_structure(half, features)
    rows.fill_contrasts(
        _flat(centers), _flat(energy), differences, _flat(features), contrast.ravel()
    )
    rows.fill_extremes(luma, _flat(centers), contrast.ravel(), _flat(features))
    rows.fill_rarity(_flat(energy), differences, _flat(features), _flat(maps))
    smooth_in_place(maps[: rows.OPPONENT_MAPS])
    smooth_in_place(chroma)
    return Percept(
        dict(zip(_MAPS, maps, strict=True)),
        {STILL_FEATURES: features, CONTRAST: contrast, LUMA: half_luma, CHROMA: chroma},
    )


def _flat(stack: np.ndarray) -> np.ndarray:
    return stack.reshape(len(stack), -1)
