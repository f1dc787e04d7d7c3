"""Scenes for color search: shaded drums, cones and balls, in light that is dim or tinted."""

import cv2
import numpy as np

import foveate

# RGB of everyday things in good light, a few for each name.
PAINTS = {
    "red": [(200, 30, 35), (160, 28, 36), (225, 45, 40), (185, 45, 55)],
    "green": [(40, 150, 60), (30, 115, 65), (95, 185, 60), (20, 165, 95)],
    "blue": [(25, 70, 175), (20, 105, 195), (35, 55, 140), (55, 120, 210)],
    "yellow": [(240, 215, 35), (250, 230, 70), (235, 205, 25), (225, 215, 50)],
    "orange": [(250, 120, 25), (250, 100, 40), (240, 135, 35), (255, 110, 55)],
    "purple": [(115, 45, 160), (135, 60, 170), (100, 40, 125), (150, 85, 195)],
    "pink": [(245, 130, 175), (250, 105, 170), (245, 160, 190), (235, 95, 150)],
    "brown": [(115, 72, 38), (100, 62, 35), (130, 85, 48), (90, 58, 30)],
    "black": [(22, 22, 24), (30, 29, 28), (14, 15, 17), (33, 34, 37)],
    "white": [(242, 242, 240), (250, 250, 250), (236, 238, 242), (245, 243, 236)],
    "gray": [(128, 128, 130), (112, 113, 112), (145, 145, 143), (135, 137, 140)],
}
NEUTRALS = ("black", "white", "gray")
LIGHTS = {  # exposure, then gains for R, G and B
    "day": (1.0, (1.0, 1.0, 1.0)),
    "dim": (0.45, (1.0, 1.0, 1.0)),
    "warm": (0.9, (1.1, 1.0, 0.84)),
    "cool": (0.9, (0.88, 1.0, 1.1)),
    "night": (0.3, (1.12, 1.0, 0.85)),
}
SIZE = (320, 240)


def backdrop(rng, tint=(122, 120, 116)):
    """A mottled wall and floor, as float RGB."""
    mottle = cv2.resize(rng.normal(1, 0.07, (9, 12)), SIZE, interpolation=cv2.INTER_CUBIC)
    mottle[int(SIZE[1] * rng.uniform(0.4, 0.7)) :] *= 0.85
    return mottle[..., None] * tint


def paint(canvas, rgb, center, radius, shape, rng):
    """Draw a thing lit from one side, with a highlight. Returns its mask."""
    y, x = np.indices(canvas.shape[:2], np.float32)
    x, y = (x - center[0]) / radius, (y - center[1]) / radius
    half_width = {"drum": 0.7, "cone": 0.42 * (y + 1.2), "ball": np.sqrt((1 - y * y).clip(0))}[
        shape
    ]
    mask = (abs(x) < half_width) & (abs(y) < 1)
    turn = np.arcsin((x / np.maximum(half_width, 1e-3))[mask].clip(-1, 1))
    facing = np.cos(turn - rng.uniform(-0.7, 0.7)).clip(0)[:, None]
    canvas[mask] = np.array(rgb) * (0.6 + 0.4 * facing) + 22 * facing**40
    return mask


def photograph(canvas, light, rng):
    """BGR uint8, with a lens's blur and a sensor's noise."""
    exposure, gains = LIGHTS[light]
    seen = cv2.GaussianBlur(canvas * exposure * gains, (0, 0), 0.7) + rng.normal(
        0, 2.5, canvas.shape
    )
    return np.ascontiguousarray(seen.clip(0, 255).astype(np.uint8)[..., ::-1])


def scene(names, seed, light="day", background=None):
    """A picture with one thing for each name or RGB value, and their masks."""
    rng = np.random.default_rng(seed)
    if background is None:
        background = backdrop(rng)
    canvas, masks = np.array(background, float), []
    for name, cell in zip(names, rng.permutation(12), strict=False):
        rgb = rng.choice(PAINTS[name]) if name in PAINTS else name
        center = np.array([cell % 4, cell // 4]) * 80 + 40 + rng.uniform(-10, 10, 2)
        shape = rng.choice(["drum", "cone", "ball"])
        masks.append(paint(canvas, rgb, center, rng.uniform(12, 27), shape, rng))
    return photograph(canvas, light, rng), masks


def search_scene(name, seed, light, *, present=True):
    """A thing of every name, this one first or left out, before a wall of another color."""
    others = [other for other in PAINTS if other != name]
    wall = backdrop(np.random.default_rng(seed), (60, 140, 140)) if name == "gray" else None
    image, masks = scene([name] * present + others, seed, light, wall)
    return image, masks[0]


def first_focus_on(image, mask, target, **options):
    foci = foveate.analyze(image, target=target, **options).foci
    return bool(foci and foci[0].target and mask[round(foci[0].y), round(foci[0].x)])
