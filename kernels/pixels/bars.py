"""The black bars of a letterboxed or pillarboxed picture."""

from typing import NamedTuple

import numpy as np

_BLACK = 20  # video black is 16 where its range was mistaken for the full one
_GLANCE = 9  # pixels between those that tell whether an edge may be black at all
_FLAT = 6  # the most that a bar varies, once its noise is averaged down
_LIT = 0.8  # of the picture's edge must differ from the bar: things on a black ground leave gaps
_LEAST_PICTURE = 0.25  # of the frame; upright phone video in a wide frame fills 0.32


class Bars(NamedTuple):
    """How many whole rows or columns are black on each side."""

    top: int = 0
    bottom: int = 0
    left: int = 0
    right: int = 0


def black_bars(image: np.ndarray, before: Bars) -> Bars:
    """The bars of a small BGR picture. Those from `before` stay while they are still black.

    That carries them through a dark scene, whose edge can't be told from them.
    """
    edges = image[0], image[-1], image[:, 0], image[:, -1]
    if min(image.item(0, 0, 1), image.item(-1, -1, 1)) > _BLACK or not any(
        max(edge[::_GLANCE, 1].tolist()) <= _BLACK for edge in edges
    ):
        return Bars()
    level = np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2])
    lit = level > min(min(level.item(0, 0), level.item(-1, -1)) + _FLAT, _BLACK)
    rows, columns = lit.sum(axis=1), lit.sum(axis=0)
    height, width = _extent(rows), _extent(columns)
    if height * width < _LEAST_PICTURE * lit.size:
        height = width = lit.size  # no edge is lit along so much
    return Bars(
        _bar(rows, width, before.top),
        _bar(rows[::-1], width, before.bottom),
        _bar(columns, height, before.left),
        _bar(columns[::-1], height, before.right),
    )


def _extent(counts: np.ndarray) -> int:
    return len(np.trim_zeros(counts))


def _bar(counts: np.ndarray, span: int, before: int) -> int:
    """The bar at the start of `counts`, which has the number of lit pixels in each line."""
    # A subtitle hides how deep its bar is, which the opposite one then tells.
    for depth in (int((counts > 0).argmax()), int((counts[::-1] > 0).argmax())):
        if depth > 1 and counts[depth - 1] == 0 and counts[depth : depth + 2].max() >= _LIT * span:
            return depth
    return before if before and counts[before - 1] == 0 else 0
