"""The FFT filter bank: one forward transform, shared by many filters."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from foveate.kernels.compiled import compiled
from foveate.kernels.fft.plans import plan


@dataclass(frozen=True, eq=False)
class Band:
    """Filters whose responses are needed at the same spacing.

    A complex kernel does the work of two: `a + 1j * b` on a real plane gives both responses, and
    so does a real kernel on the plane `p + 1j * q`. Define a band once and keep it: its spectra
    are cached by its identity.
    """

    kernels: Sequence[np.ndarray]
    step: int = 1  # keep one response for each `step` × `step` block
    tolerance: float = 0.0  # skip frequencies that a filter passes at less than this of its peak


class FilterBank:
    """Convolves planes of one shape with fixed kernels, mirroring the borders.

    A response is MATLAB's `conv2(plane, kernel, "same")`, sampled at every `step`-th pixel from
    pixel `(step - 1) // 2`. So a kernel whose size has the parity of `step` is centered on its
    block. An instance owns its buffers, and serves one thread at a time. Turn
    `measure` off for a shape that will be met only a few times.
    """

    def __init__(
        self, shape: tuple[int, int], bands: Sequence[Band], *, measure: bool = True
    ) -> None:
        block = math.lcm(*(band.step for band in bands))
        if shape[0] % block or shape[1] % block:
            raise ValueError(f"each side of {shape} must be a multiple of {block}")
        self._reach = max(max(kernel.shape) // 2 for band in bands for kernel in band.kernels)
        rows, columns = (_fast_length(side + 2 * self._reach, block) for side in shape)
        self.shape = shape
        self._rows = _mirrored(shape[0], rows, self._reach)
        self._columns = _mirrored(shape[1], columns, self._reach)
        self._forward = plan((rows, columns), inverse=False, measure=measure)
        self._spectra = [_spectra(band, rows, columns) for band in bands]
        self._inverses = [
            plan(
                (len(band.kernels), rows // band.step, columns // band.step),
                inverse=True,
                measure=measure,
            )
            for band in bands
        ]
        # The responses with their margins still on, below and to the right. These are contiguous,
        # which compiled loops need in order to vectorize.
        self.uncropped = [inverse.output_array for inverse in self._inverses]
        self._responses = [
            whole[:, : shape[0] // band.step, : shape[1] // band.step]
            for whole, band in zip(self.uncropped, bands, strict=True)
        ]
        self._spectrum = _floats(self._forward.output_array)
        self._folded = [_floats(inverse.input_array) for inverse in self._inverses]

    def __call__(self, plane: np.ndarray) -> list[np.ndarray]:
        """Filter a float32 or complex64 plane.

        Returns a complex64 (kernel, row, column) array for each band. The next call overwrites it.
        """
        if plane.shape != self.shape:
            raise ValueError(f"this bank filters planes of shape {self.shape}, not {plane.shape}")
        canvas, (rows, columns) = self._forward.input_array, self.shape
        canvas[:rows, :columns] = plane
        canvas[:rows, columns:] = plane.take(self._columns, axis=1)
        canvas[rows:] = canvas.take(self._rows, axis=0)
        self._forward.execute()
        for passband, folded, inverse in zip(
            self._spectra, self._folded, self._inverses, strict=True
        ):
            folded.fill(0)
            _add_folded_product(self._spectrum, *passband, folded)
            inverse.execute()
        return self._responses


class _Banks(threading.local):
    def __init__(self) -> None:
        self.get = cache(FilterBank)


_banks = _Banks()


def bank_for(
    shape: tuple[int, int], bands: tuple[Band, ...], *, measure: bool = True
) -> FilterBank:
    """This thread's bank for a shape, made once. Its responses last until the thread's next use."""
    return _banks.get(shape, bands, measure=measure)


def _fast_length(least: int, block: int) -> int:
    """The next multiple of `block` that is a power of two times 1, 3, 5 or 9: FFTW's fastest."""
    length = -(-least // block) * block
    while length // (length & -length) not in (1, 3, 5, 9):
        length += block
    return length


def _mirrored(side: int, length: int, reach: int) -> np.ndarray:
    """The source index of each place past a plane's end, on a canvas that wraps to its start."""
    padded = np.pad(np.arange(side), (reach, length - side - reach), mode="symmetric")
    return np.roll(padded, -reach)[side:]


@lru_cache(maxsize=128)
def _spectra(band: Band, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Each filter's passband, as runs of (source, destination, length) and their gains.

    Sampling every `step`-th response folds the spectrum onto one `step` times smaller. So a
    small inverse transform gives those samples exactly, wherever the passband lies.
    """
    small_rows, small_columns = rows // band.step, columns // band.step
    runs, gains = [], []
    for index, kernel in enumerate(band.kernels):
        spectrum = _transfer(kernel / (rows * columns), (rows, columns), (band.step - 1) // 2)
        pieces = spectrum.reshape(-1, small_columns)  # none of these wraps when folded
        strength = np.abs(pieces)
        passed = strength > band.tolerance * strength.max()
        piece = np.flatnonzero(passed.any(axis=1))
        start = passed[piece].argmax(axis=1)
        stop = small_columns - passed[piece, ::-1].argmax(axis=1)
        folded_row = index * small_rows + piece // band.step % small_rows
        places = np.array([piece, folded_row]) * small_columns + start
        runs.append(np.vstack([places, stop - start]).T)
        across_piece = np.arange(small_columns)
        inside = (start[:, None] <= across_piece) & (across_piece < stop[:, None])
        gains.append(pieces[piece][inside])
    return np.vstack(runs).astype(np.uint32, order="C"), _floats(np.concatenate(gains))


def _transfer(kernel: np.ndarray, shape: tuple[int, int], advance: int) -> np.ndarray:
    """The spectrum of a kernel whose middle tap lies `advance` pixels before the origin."""
    spectrum = kernel.astype(np.complex64)
    for axis, length in enumerate(shape):
        turns = np.arange(length) * (kernel.shape[axis] // 2 + advance) / length
        ramp = np.exp(2j * np.pi * turns).astype(np.complex64)
        spectrum = np.fft.fft(spectrum, length, axis) * np.expand_dims(ramp, 1 - axis)
    return spectrum


@compiled
def _add_folded_product(
    spectrum: np.ndarray, runs: np.ndarray, gains: np.ndarray, folded: np.ndarray
) -> None:
    """Complex numbers come as pairs of floats, and indices unsigned, so that this vectorizes."""
    used, one, two = np.uint64(0), np.uint64(1), np.uint64(2)
    for run in range(len(runs)):
        here, there, length = runs[run, 0], runs[run, 1], np.uint64(runs[run, 2])
        for i in range(length):
            source, gain, out = two * (here + i), two * (used + i), two * (there + i)
            a, b, c, d = spectrum[source], spectrum[source + one], gains[gain], gains[gain + one]
            folded[out] += a * c - b * d
            folded[out + one] += a * d + b * c
        used += length


def _floats(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1).view(np.float32)
