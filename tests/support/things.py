"""Things to paste into any picture: balls, striped cones, ribbed drums and plain shapes."""

import cv2
import numpy as np

RED, ORANGE = (35, 30, 200), (30, 95, 250)  # BGR
_FINE = 4  # samples along each side of a pixel


def paste(image, center, size_wh, draw):
    """Blend a thing into a picture, in place, and return its box.

    `draw` takes x and y, from -1 to 1 across the thing, and gives its mask and its BGR.
    """
    center, half = np.array(center) + 0.5, np.array(size_wh) / 2
    (left, top), (right, bottom) = np.int32(center - half), np.int32(np.ceil(center + half))
    y, x = (np.indices(((bottom - top) * _FINE, (right - left) * _FINE)) + 0.5) / _FINE
    mask, colors = draw((x + left - center[0]) / half[0], (y + top - center[1]) / half[1])
    share, paint = (
        cv2.resize(np.float32(layer), (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        for layer in (mask, mask[..., None] * np.clip(colors, 0, 255))
    )
    window = image[top:bottom, left:right]
    window[:] = np.rint(window * (1 - share[..., None]) + paint)
    return (*(center - half), *size_wh)


def ball(color=RED, glare=200):
    """Lit from the upper left, with a white highlight."""

    def draw(x, y):
        z = np.sqrt((1 - x * x - y * y).clip(0))
        facing = (0.8 * z - 0.42 * (x + y)).clip(0)[..., None]
        return z > 0, np.array(color) * (0.45 + 0.6 * facing) + glare * facing**30

    return draw


def cone(color=ORANGE):
    """With two white bands."""

    def draw(x, y):
        band = (abs(y + 0.45) < 0.14) | (abs(y - 0.1) < 0.12)
        mask = (abs(x) < 0.58 + 0.42 * y) & (abs(y) < 1)
        return mask, np.where(band[..., None], 240, color) * (0.88 - 0.12 * x[..., None])

    return draw


def drum(color=RED, light=0.3):
    """With ribs, a lid and a label."""

    def draw(x, y):
        depth = np.sqrt((1 - x * x).clip(0))
        level = y - 0.12 * depth
        shade = (0.6 + 0.4 * np.cos(np.arcsin(x.clip(-1, 1)) - light)) * (
            1 - 0.4 * (abs(abs(level) - 0.33) < 0.04)
        )
        lid = x * x + ((y + 0.88) / 0.12) ** 2 < 1
        colors = np.where(lid[..., None], np.add(color, 45), np.array(color) * shade[..., None])
        colors[(abs(x + 0.2) < 0.3) & (abs(level) < 0.13)] = 225
        return lid | ((abs(level) < 0.88) & (abs(x) < 1)), colors

    return draw


def plain(shape, color=RED):
    def draw(x, y):
        inside = {"disc": x * x + y * y < 1, "box": True, "triangle": 2 * abs(x) < y + 1}[shape]
        return inside & (abs(x) < 1) & (abs(y) < 1), np.array(color)

    return draw


def wall(size_wh, seed=0):
    """Gray and mottled."""
    mottle = np.random.default_rng(seed).normal(135, 9, (9, 16)).astype(np.uint8)
    return cv2.cvtColor(cv2.resize(mottle, size_wh), cv2.COLOR_GRAY2BGR)


def as_jpeg(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1], 1)


def iou(one, other):
    (x, y, w, h), (u, v, a, b) = one, other
    shared = max(min(x + w, u + a) - max(x, u), 0) * max(min(y + h, v + b) - max(y, v), 0)
    return shared / (w * h + a * b - shared)
