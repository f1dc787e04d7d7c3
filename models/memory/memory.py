"""Saliency from memory, after Endoh, Goto and Toriu: what learned features fail to describe."""

import math
import numbers
import os
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from foveate.kernels.pixels.pictures import as_bgr, resize
from foveate.kernels.subspace.autocorrelation import local_autocorrelation
from foveate.kernels.subspace.karhunen_loeve import Basis, Moments, squared_length
from foveate.models.memory import file as memory_file

WORKING_SIDE = 256  # at 160, letters are too small for the search asymmetry to show
LAG, WINDOW = 6, 12
# Shares of the variance that each basis keeps. With 98% in the scene too, the asymmetries weaken.
IN_MEMORY, IN_SCENE = 0.98, 0.995
TYPICAL = 0.97  # of a scene's cells teach its basis; the rest is about the area of one object
# A residual of this much for each lag is full novelty. Sensor noise stays far below it.
_FAINTEST = 4e-4
_UNREST = 2  # where things always move, as a fan does, a change counts a third as much
_REFRESH = 0.25  # seconds between a live memory's K-L transforms


class _Features:
    """What both memories see in a picture."""

    def __init__(self, lag: int, window: int) -> None:
        self.lag = _whole_number("lag", lag, memory_file.MAX_LAG)
        self.window = _whole_number("window", window, memory_file.MAX_WINDOW)

    @staticmethod
    def input_size(size_wh: tuple[int, int]) -> tuple[int, int]:
        """The working size for a frame of this size. Small frames are not scaled up."""
        scale = min(WORKING_SIDE / max(size_wh), 1)
        return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)

    def _features(self, image: np.ndarray) -> tuple[np.ndarray, tuple[int, ...]]:
        """A feature vector for each cell, in columns, and the shape of the grid of cells."""
        image = as_bgr(image)
        image = resize(image, self.input_size((image.shape[1], image.shape[0])))
        gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
        # With its local mean left in, brightness alone would fill the basis of a real scene.
        side = 2 * self.lag + 1
        around = cv2.boxFilter(gray, -1, (side, side), normalize=False)  # exact: flat gives zero
        contrast = (gray * side**2 - around) / (255 * side**2)
        features = local_autocorrelation(contrast, lag=self.lag, window=self.window)
        return features.reshape(len(features), -1), features.shape[1:]


class Memory(_Features):
    """Features learned from pictures. It never changes, so threads and streams may share it."""

    def __init__(self, basis: Basis, lag: int, window: int) -> None:
        super().__init__(lag, window)
        self.basis = basis

    @classmethod
    def learn(cls, images: Iterable[np.ndarray], *, lag: int = LAG, window: int = WINDOW) -> Memory:
        """Learn from BGR or gray uint8 pictures, of which one at a time is held.

        `lag` and `window` are the paper's N and M: half-widths, in pixels of the working size.
        """
        eye = _Features(lag, window)
        if isinstance(images, np.ndarray) and (images.ndim == 2 or images.shape[2:] == (3,)):
            images = [images]  # one picture, whose rows would pass for pictures
        moments, cells = None, 0
        for image in images:
            features, _ = eye._features(image)
            cells += features.shape[1]
            seen = Moments.of(features)
            moments = moments.blend(seen, features.shape[1] / cells) if moments else seen
        if moments is None:
            raise ValueError("there is nothing to remember: give at least one picture")
        if not moments.covariance.any():
            raise ValueError("there is nothing to remember: the pictures are blank or too small")
        return cls(Basis.principal(moments, IN_MEMORY), lag, window)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Memory:
        return cls(*memory_file.read(Path(path).expanduser()))

    def save(self, path: str | os.PathLike[str]) -> None:
        memory_file.write(Path(path).expanduser(), self.basis, self.lag, self.window)

    def novelty(self, image: np.ndarray, time: float | None = None) -> np.ndarray:
        """How unfamiliar each part of a picture is: float32 in 0..1, a cell to 8 working pixels."""
        features, shape = self._features(image)
        return _scaled(residual(features, self.basis), len(features)).reshape(shape)

    def reset(self) -> None:
        """Nothing to forget: it learns nothing from what it watches."""

    def __repr__(self) -> str:
        return f"<Memory of {len(self.basis.axes)} features, lag={self.lag}, window={self.window}>"


class LiveMemory(_Features):
    """A memory that learns from the one stream that it watches, starting with its first frame.

    The past fades by a factor of e every `forget` seconds.
    """

    def __init__(self, forget: float = 30.0, *, lag: int = LAG, window: int = WINDOW) -> None:
        super().__init__(lag, window)
        if not isinstance(forget, numbers.Real):
            raise TypeError(f"forget must be a number of seconds, not {forget!r}")
        if not 0 < forget < math.inf:
            raise ValueError(f"forget must be a finite time above 0 seconds, not {forget}")
        self.forget: float = float(forget)
        self._past: _Past | None = None

    def novelty(self, image: np.ndarray, time: float | None = None) -> np.ndarray:
        """Map the frame as `Memory` does, less what is usual in each place, and then learn it.

        With no time it is a still, which is judged by the basis alone and leaves no trace.
        """
        features, shape = self._features(image)
        if time is None:
            past = self._past or _Past(features, shape, 0)
            return _scaled(residual(features, past.basis), len(features)).reshape(shape)
        if self._past is None or self._past.shape != shape:
            self._past = _Past(features, shape, time)
        # A basis leaves out some details of any room, which would else stay novel for ever.
        change = self._past.change(features)
        novelty = change * _scaled(change * residual(features, self._past.basis), len(features))
        self._past.learn(features, time, self.forget)
        return novelty.reshape(shape)

    def reset(self) -> None:
        """Forget everything, and start again with the next frame."""
        self._past = None

    def __repr__(self) -> str:
        return f"LiveMemory(forget={self.forget:g}, lag={self.lag}, window={self.window})"


class _Past:
    """A stream's fading averages: of all its feature vectors, and of those in each place."""

    def __init__(self, features: np.ndarray, shape: tuple[int, ...], time: float) -> None:
        self.shape = shape
        self._usual = features.copy()
        self._unrest = np.zeros(features.shape[1], np.float32)  # the variance about the usual
        self._moments = Moments.of(features)
        self.basis = Basis.principal(self._moments, IN_MEMORY)
        self._time, self._unrefreshed = time, 0.0

    def change(self, features: np.ndarray) -> np.ndarray:
        """How far each cell's vector is from its usual one, as a share of the shorter, in 0..1."""
        unusual = squared_length(features - self._usual)
        shorter = np.minimum(squared_length(features), squared_length(self._usual))
        whole = np.maximum(unusual, shorter) + _UNREST * self._unrest
        return np.sqrt(unusual / np.maximum(whole, 1e-20))

    def learn(self, features: np.ndarray, time: float, forget: float) -> None:
        elapsed, self._time = max(0, time - self._time), time
        share, step = -math.expm1(-elapsed / forget), features - self._usual
        self._usual += share * step
        self._unrest = (1 - share) * (self._unrest + share * squared_length(step))
        self._unrefreshed += elapsed
        if self._unrefreshed >= _REFRESH:
            share = -math.expm1(-self._unrefreshed / forget)
            self._moments = self._moments.blend(Moments.of(features), share)
            self.basis = Basis.principal(self._moments, IN_MEMORY)
            self._unrefreshed = 0.0


def residual(features: np.ndarray, memorized: Basis) -> np.ndarray:
    """The distance from each feature vector to its projection through memory and then the scene."""
    local, beyond_memory = memorized.expand(features)
    _, beyond_scene = Basis.principal(Moments.of(_typical(local)), IN_SCENE).expand(local)
    # The two parts are at right angles. A blank place, which may lie off both bases, has no error.
    return np.sqrt(np.minimum(beyond_memory + beyond_scene, squared_length(features)))


def _typical(local: np.ndarray) -> np.ndarray:
    """Without its outliers, each of which would win an axis of its own and so explain itself."""
    coefficients, _ = Basis.principal(Moments.of(local), IN_SCENE).expand(local)
    mahalanobis = squared_length(coefficients / np.sqrt(squared_length(coefficients.T))[:, None])
    last = int(TYPICAL * (len(mahalanobis) - 1))
    return local.compress(mahalanobis <= np.partition(mahalanobis, last)[last], axis=1)


def _scaled(errors: np.ndarray, lags: int) -> np.ndarray:
    return errors / max(float(errors.max()), _FAINTEST * math.sqrt(lags))


def _whole_number(name: str, value: int, most: int) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number of pixels, not {value!r}")
    if not 1 <= value <= most:
        raise ValueError(f"{name} must be from 1 to {most} pixels, not {value}")
    return int(value)
