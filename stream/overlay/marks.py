"""The foci and the path between them. Every length is in units that grow with the picture."""

import itertools
import math

import numpy as np

from foveate.kernels.pixels.paint import Color, Point, stroke
from foveate.models.frame import Size
from foveate.models.result import Box, Focus, Result
from foveate.overlay.text import INK, WHITE, draw_label

MATCH: Color = (190, 245, 80)  # mint, the color furthest from all of the heat map's

_FADE = 3.0  # seconds that a visit stays on the trail
_LABEL = 26  # units; the height of a label
_EDGE, _EDGE_OPACITY = 1.6, 0.85  # of the dark outline that keeps a white mark visible on white


def unit(picture: np.ndarray) -> float:
    """One pixel at 720p. Small pictures get relatively larger marks, so that they stay legible."""
    height, width = picture.shape[:2]
    scale = math.sqrt(width * height / (1280 * 720))
    return min(max(scale, 0.3 + 0.7 * scale), min(width, height) / 160)


def _place(picture: np.ndarray, size_wh: Size, x: float, y: float) -> Point:
    return x * picture.shape[1] / size_wh[0], y * picture.shape[0] / size_wh[1]


def draw_trail(picture: np.ndarray, result: Result) -> None:
    """On video, a dot for each recent visit, fading with age. On a still, the numbered scanpath."""
    if result.time is None:
        stops = [(focus.x, focus.y, 1.0) for focus in result.foci]
    else:
        width, height = result.size_wh  # a pan carries visits out of the frame
        stops = [
            (visit.x, visit.y, 1 - (visit.age / _FADE) ** 2)
            for visit in result.trail
            if visit.age < _FADE and -1 < visit.x < width and -1 < visit.y < height
        ]
    size = unit(picture)
    path = [(_place(picture, result.size_wh, x, y), fade) for x, y, fade in stops]
    for (start, fade), (end, _) in itertools.pairwise(path):
        stroke(picture, start, end, 2.4 * size, INK, 0.6 * fade)
        stroke(picture, start, end, 1.1 * size, WHITE, 0.85 * fade)
    for number, (at, fade) in enumerate(path, 1):
        if result.time is None:
            draw_label(picture, str(number), at, _LABEL * size, centered=True, edge=_EDGE * size)
        else:
            stroke(picture, at, at, (4 + _EDGE) * size, INK, _EDGE_OPACITY * fade)
            stroke(picture, at, at, 4 * size, WHITE, fade)


def draw_foci(picture: np.ndarray, result: Result) -> None:
    """Bold corners and a label for the current focus, and light ones for the next winners."""
    for rank, focus in reversed(list(enumerate(result.foci))):
        _draw_focus(picture, result, focus, current=rank == 0)


def draw_box(picture: np.ndarray, box: Box, size_wh: Size) -> None:
    """Bold corners around a box in a frame of this size, of which the picture is a copy."""
    _draw_corners(picture, box, size_wh, WHITE, current=True)


def _draw_focus(picture: np.ndarray, result: Result, focus: Focus, *, current: bool) -> None:
    color = MATCH if focus.target else WHITE
    text = focus.target or (focus.cause.replace("_", "-") if current else "")
    _draw_corners(picture, focus.box, result.size_wh, color, text, current=current)


def _draw_corners(
    picture: np.ndarray, box: Box, size_wh: Size, color: Color, text: str = "", *, current: bool
) -> None:
    size = unit(picture)
    x, y, width, height = box
    left, top = _place(picture, size_wh, x, y)
    right, bottom = _place(picture, size_wh, x + width - 1, y + height - 1)
    radius, opacity = (2.2 * size, 1.0) if current else (1.1 * size, 0.7)
    arm = min((26 if current else 14) * size, (right - left) / 3, (bottom - top) / 3)
    arms = [
        ((corner_x, corner_y), end)
        for corner_x, dx in ((left, arm), (right, -arm))
        for corner_y, dy in ((top, arm), (bottom, -arm))
        for end in ((corner_x + dx, corner_y), (corner_x, corner_y + dy))
    ]
    for corner, end in arms:
        stroke(picture, corner, end, radius + _EDGE * size, INK, _EDGE_OPACITY * opacity)
    for corner, end in arms:
        stroke(picture, corner, end, max(radius, 0.5), color, opacity)
    if text:
        gap = 0.8 * _LABEL * size
        at = left - radius, top - gap if top > 1.5 * gap else bottom + gap
        tall, edge = _LABEL * size, _EDGE * size
        draw_label(picture, text, at, tall, fill=color, color=INK, opacity=opacity, edge=edge)
