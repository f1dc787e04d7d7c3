"""Which pixels of a mask were painted, however the program that drew it saves them."""

import numpy as np

_FEW = 32  # levels up to this one are too dark to be paint, so they are labels
_NEAR = 1 / 8  # of the brightest level: what still counts as black, or as that level
_MOST = 0.9  # of a drawing's pixels are ground or paint, and only its edges are neither


def painted(levels: np.ndarray, alpha: np.ndarray | None = None, *, lossy: bool) -> np.ndarray:
    """From each pixel's brightest channel, and its opacity."""
    if alpha is None or alpha.min() == alpha.max():
        return _marked(levels, lossy)
    opaque = alpha > alpha.max() / 2
    if opaque.all() or (opaque.mean() > 0.5 and _is_drawing(levels[opaque])):
        return _marked(np.where(opaque, levels, levels[opaque].min()), lossy)
    return opaque


def _is_drawing(levels: np.ndarray) -> bool:
    """Paint on black, as against one color or a photograph that has been cut out."""
    dark, bright = levels <= levels.max() * _NEAR, levels >= levels.max() * (1 - _NEAR)
    return bool(levels.max() > 0 and dark.any() and (dark | bright).mean() > _MOST)


def _marked(levels: np.ndarray, lossy: bool) -> np.ndarray:
    """Every label counts, but not a soft edge, a JPEG's ripples or a dark gray ground."""
    top = levels.max()
    if lossy:
        return levels > top / 2
    if top <= _FEW and levels.dtype.kind != "f":
        return levels > 0
    marked = levels > (levels.min() if levels.min() <= top / 2 else 0)
    faint = (marked & (levels <= top / 2))[:-1, :-1]
    own = levels[:-1, :-1]
    flat = (own == levels[1:, :-1]) & (own == levels[:-1, 1:])
    labels = 2 * np.count_nonzero(faint & flat) > np.count_nonzero(faint)
    return marked if labels else levels > top / 2
