"""The Karhunen-Loève (K-L) transform of vectors that stand in the columns of a float32 array.

NumPy's products and `eigh` would serve, but at these sizes they wake BLAS threads, which then spin
on every other core between frames. These loops stay on the caller's thread.
"""

import math
from typing import NamedTuple

import numpy as np

from foveate.kernels.compiled import compiled

RUN = 32  # rows are padded to a multiple of this, which vector loops take without a scalar tail
_RIGHT_ANGLE = 1e-4  # a cosine below this is taken for zero
_ROUNDING = 1e-13  # so is a product of rows below this, where the variances add up to 1
_SWEEPS = 30  # a bound only: Jacobi's method takes under ten


class Moments(NamedTuple):
    mean: np.ndarray  # a column
    covariance: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Moments:
        mean = vectors.mean(axis=1, keepdims=True)
        scatter = np.empty((len(vectors), len(vectors)))
        _scatter(vectors - mean, scatter)
        return cls(mean.astype(float), scatter / vectors.shape[1])

    def blend(self, other: Moments, share: float) -> Moments:
        """The moments of a mixture in which `other` has this share."""
        step = other.mean - self.mean
        within = (1 - share) * self.covariance + share * other.covariance
        return Moments(self.mean + share * step, within + share * (1 - share) * step * step.T)


class Basis(NamedTuple):
    """An affine subspace."""

    mean: np.ndarray  # a column
    axes: np.ndarray  # orthonormal rows, by falling variance

    @classmethod
    def principal(cls, moments: Moments, contribution: float) -> Basis:
        """The fewest principal components that reach this cumulative share of the variance."""
        size, total = len(moments.covariance), np.trace(moments.covariance)
        rows = np.zeros((size, -(-size // RUN) * RUN), np.float32)
        rows[:, :size] = moments.covariance / (total or 1)
        _orthogonalize(rows)
        variances = np.sqrt(squared_length(rows.T))
        order = np.argsort(-variances)
        before = np.cumsum(variances[order]) - variances[order]
        kept = order[before < contribution * variances.sum()]
        axes = rows[kept, :size] / variances[kept, None]
        return cls(moments.mean.astype(np.float32), axes)

    def expand(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each vector's coefficients, and its squared distance from its projection."""
        centered = vectors - self.mean
        coefficients = np.zeros((len(self.axes), vectors.shape[1]), np.float32)
        _add_product(self.axes, centered, coefficients)
        return coefficients, np.maximum(squared_length(centered) - squared_length(coefficients), 0)


def squared_length(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", vectors, vectors)


@compiled
def _add_product(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(left)):
        for k in range(len(right)):
            factor = left[i, k]
            for j in range(right.shape[1]):
                out[i, j] += factor * right[k, j]


@compiled
def _scatter(vectors: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(vectors)):
        for j in range(i + 1):
            total = np.float32(0)
            for k in range(vectors.shape[1]):
                total += vectors[i, k] * vectors[j, k]
            out[i, j] = out[j, i] = total


@compiled
def _orthogonalize(rows: np.ndarray) -> None:
    """One-sided Jacobi: turn a covariance's rows into its eigenvectors times their eigenvalues."""
    count, size = rows.shape
    for _ in range(_SWEEPS):
        settled = True
        for p in range(count):
            for q in range(p + 1, count):
                pp = qq = pq = np.float32(0)
                for k in range(size):
                    pp += rows[p, k] * rows[p, k]
                    qq += rows[q, k] * rows[q, k]
                    pq += rows[p, k] * rows[q, k]
                if pq * pq > _RIGHT_ANGLE**2 * pp * qq + _ROUNDING**2:
                    settled = False
                    gap = np.float32(0.5) * (pp - qq)
                    long = abs(gap) + math.sqrt(gap * gap + pq * pq)
                    cos, sin = (long, pq) if gap >= 0 else (pq, long)  # the longer row goes first
                    length = math.sqrt(cos * cos + sin * sin)
                    cos, sin = cos / length, sin / length
                    for k in range(size):
                        first, second = rows[p, k], rows[q, k]
                        rows[p, k] = cos * first + sin * second
                        rows[q, k] = cos * second - sin * first
        if settled:
            return
