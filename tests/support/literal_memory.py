"""The memory with no short cut: every lag, at every pixel, in double precision, by LAPACK."""

import cv2
import numpy as np


def autocorrelation(plane, a, b, window):
    """Equation 1 at every pixel of a plane with mirrored borders, which stay on as `margin`."""
    margin = 2 * (window + max(abs(a), abs(b))) + 8
    padded = np.pad(plane.astype(float), margin, "symmetric")
    products = padded * np.roll(padded, (-b, -a), (0, 1))
    return cv2.blur(products, (2 * window + 1,) * 2), margin


def features(gray, lag=6, window=12):
    contrast = gray / 255 - cv2.blur(gray / 255, (2 * lag + 1,) * 2)
    reach = range(-lag, lag + 1)
    planes = (autocorrelation(contrast, a, b, window) for a in reach for b in reach)
    return np.column_stack([plane[m:-m, m:-m].ravel() for plane, m in planes])


def karhunen_loeve(vectors, contribution):
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    shares = np.cumsum(variances[::-1]) / variances.sum()
    return vectors.mean(axis=0), axes[:, ::-1][:, : np.searchsorted(shares, contribution) + 1]


def residual(learned, seen):
    """From rows of feature vectors, the distance to each one's projection through both bases."""
    mean, memorized = karhunen_loeve(learned, 0.98)
    local = (seen - mean) @ memorized
    scene_mean, scene = karhunen_loeve(local, 0.995)
    coefficients = (local - scene_mean) @ scene
    mahalanobis = np.linalg.norm(coefficients / coefficients.std(axis=0), axis=1)
    scene_mean, scene = karhunen_loeve(local[mahalanobis <= np.quantile(mahalanobis, 0.97)], 0.995)
    projected = mean + (scene_mean + (local - scene_mean) @ scene @ scene.T) @ memorized.T
    return np.linalg.norm(seen - projected, axis=1)
