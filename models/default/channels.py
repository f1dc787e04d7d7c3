"""The default model's still channels: intensity, color and orientation, cell by cell."""

import numpy as np

from foveate.kernels.fft.bank import Band, bank_for
from foveate.kernels.fft.filters import gabor, gaussian
from foveate.kernels.pixels import features as rows
from foveate.kernels.pixels.contrast import fill_quadrature_energy
from foveate.kernels.pixels.grids import blurred, smooth_in_place
from foveate.models.catalog import COLOR, INTENSITY, OPPONENTS, ORIENTATION
from foveate.models.cue import CONTRAST, Percept
from foveate.models.default.planes import COLORS, SHARP_LUMA

_ANGLES = (0, 45, 90, 135)
# The finest center-surround contrast, as the imaginary part of its response.
_HALF = Band([1j * (gaussian(16, 0.8) - gaussian(16, 2.5))], step=2, tolerance=0.002)
_FINE = Band([gabor(16, sigma=1.8, wavelength=4, degrees=a) for a in _ANGLES], 2, 0.02)
_BROAD = Band([gabor(16, sigma=3.2, wavelength=8, degrees=a) for a in _ANGLES], 4, 0.02)
_NEAR, _FAR = (11, 1.5), (21, 4.0)  # the size and σ of the two surrounds, in cells

_MAPS = (INTENSITY, COLOR, ORIENTATION, *OPPONENTS)
STILL_FEATURES = "still features"  # (feature, row, column), as `features.FEATURES` names them


def channels(planes: Percept, *, still: bool = True) -> Percept:
    """Filter a frame's planes. Only a stream repays measuring its FFT plans."""
    luma, colors = planes.features[SHARP_LUMA], planes.features[COLORS]
    grid = colors.shape[1:]
    bank = bank_for(luma.shape, (_HALF, _FINE, _BROAD), measure=not still)

    def stack(count: int) -> np.ndarray:
        return np.empty((count, *grid), np.float32)

    centers = stack(rows.MEASURES)
    centers[: rows.ALL_ENERGY] = colors
    bank(luma)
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
    shown = dict(zip(_MAPS, maps, strict=True))
    return Percept(shown, {STILL_FEATURES: features, CONTRAST: contrast})


def _flat(stack: np.ndarray) -> np.ndarray:
    return stack.reshape(len(stack), -1)
