"""Finding a turn of the camera that is too far for slopes to lead back.

On a sphere, a turn is nearly a shift and a roll, so one correlation tries every shift at once.
A lens is the pinhole's matrix, from a ray to a sample.
"""

import contextlib
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from foveate.kernels.motion.likeness import moved

_COLUMNS = 40  # of the sphere's grid, along the picture's longer side
_ROLLS = np.radians([0, -7, 7, -14, 14])  # a tilted head rolls its camera as it pans
_LEAST_OVERLAP = 0.12
_CHANCE = 4.8  # the best score of nine in ten unrelated photos is under this, and 1% of turns'


class _Globe(NamedTuple):
    """A grid of longitudes and latitudes over a picture, once for each roll."""

    rays: np.ndarray  # (roll, row, column, xyz)
    samples: np.ndarray  # (roll, row, column, xy): where they meet the picture
    inside: np.ndarray  # (roll, row, column)
    weights: np.ndarray  # by roll and shift: what makes sums over unequal overlaps comparable


def best_turn(then: np.ndarray, now: np.ndarray, lens: np.ndarray) -> np.ndarray | None:
    """The homography under which two planes of structure agree most, unless that is by chance."""
    globe = _globe(then.shape, tuple(lens.ravel().tolist()))
    earlier = _spectrum(cv2.remap(then, globe.samples[0], None, cv2.INTER_LINEAR))
    rolled = (cv2.remap(now, samples, None, cv2.INTER_LINEAR) for samples in globe.samples)
    scores = globe.weights * [_correlation(earlier, _spectrum(plane)) for plane in rolled]
    if scores.max() < _CHANCE:
        return None
    roll, *shift = np.unravel_index(scores.argmax(), scores.shape)
    shape = globe.inside.shape[1:]
    before = np.argwhere(globe.inside[0])[::7]
    after = (before + shift) % scores.shape[1:]
    both = (after < shape).all(axis=1)
    products = globe.rays[roll][*after[both].T].T @ globe.rays[0][*before[both].T]
    return _refined(then, now, lens @ nearest_rotation(products) @ np.linalg.inv(lens))


def _refined(then: np.ndarray, now: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """Correct a homography that is off by a sample or two."""
    rest, shown = np.eye(3, dtype=np.float32), moved(np.ones(then.shape, np.uint8), forward)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 2e-3)
    with contextlib.suppress(cv2.error):  # it does not converge on unlike pictures
        rest[:2] = cv2.findTransformECC(
            now, moved(then, forward), rest[:2].copy(), cv2.MOTION_AFFINE, until, shown, 3
        )[1]
    return cv2.invert(rest)[1] @ forward


def nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    _, left, right = cv2.SVDecomp(matrix)
    if cv2.determinant(left @ right) < 0:
        left[:, -1] *= -1
    return left @ right


@lru_cache(maxsize=16)
def _globe(shape: tuple[int, ...], numbers: tuple[float, ...]) -> _Globe:
    lens, size = np.reshape(numbers, (3, 3)), np.array(shape[::-1])
    first, last = np.arctan((np.array([(0, 0), size - 1]) - lens[:2, 2]) / lens.diagonal()[:2])
    pitch = max(last - first) / _COLUMNS
    east, south = np.meshgrid(*(np.arange(a, b, pitch) for a, b in zip(first, last, strict=True)))
    level = np.dstack([np.sin(east) * np.cos(south), np.sin(south), np.cos(east) * np.cos(south)])
    rays = np.array([level @ cv2.Rodrigues(np.array([0, 0, roll]))[0] for roll in _ROLLS])
    samples = ((rays / rays[..., 2:]) @ lens[:2].T).astype(np.float32)
    inside = ((samples >= 0) & (samples <= size - 1)).all(axis=-1)
    upright, *_ = spectra = [_spectrum(mask.astype(np.float32)) for mask in inside]
    overlaps = np.array([_correlation(upright, spectrum) for spectrum in spectra])
    weights = (overlaps > _LEAST_OVERLAP * overlaps.max()) / np.sqrt(overlaps.clip(1))
    return _Globe(rays, samples, inside, weights)


def _spectrum(plane: np.ndarray) -> np.ndarray:
    """With room for every shift, so that nothing wraps around."""
    rows, columns = (cv2.getOptimalDFTSize(2 * side) - side for side in plane.shape)
    return cv2.dft(cv2.copyMakeBorder(plane, 0, rows, 0, columns, cv2.BORDER_CONSTANT))


def _correlation(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    product = cv2.mulSpectrums(later, earlier, 0, conjB=True)
    return cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
