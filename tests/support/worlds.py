"""Worlds for a simulated robot: a mosaic all the way round, and a corridor to drive along."""

import math

import cv2
import numpy as np

import foveate
from support import popout

SIZE_WH, FOV, RATE = (320, 240), 70, 30
CAMERA = foveate.Camera.from_fov(FOV)
FOCAL = SIZE_WH[0] / 2 / math.tan(math.radians(FOV) / 2)
_RIGHT = (np.arange(SIZE_WH[0], dtype=np.float32) - (SIZE_WH[0] - 1) / 2) / FOCAL
_BELOW = (np.arange(SIZE_WH[1], dtype=np.float32)[:, None] - (SIZE_WH[1] - 1) / 2) / FOCAL


def pictures(seed, count=32):
    """Stand-ins for photos: tinted mottle, with a few things on each."""
    random, made = np.random.default_rng([seed, 15485863]), []
    for index in range(count):
        ground = popout.texture([seed, index], (240, 180), random.uniform(80, 160), 20)
        image = (ground * random.uniform(0.85, 1.15, 3)).clip(0, 255).astype(np.uint8)
        for _ in range(5):
            shape = popout.COMPACT[random.integers(3)] * random.uniform(7, 14)
            place = complex(random.uniform(15, 225), random.uniform(15, 165))
            popout.paint(image, shape + place, popout.hue_color(random.uniform(0, 360)))
        made.append(image)
    return made


def mosaic(tiles):
    """Thirty-two pictures over 360° by 180°."""
    tiles = [cv2.resize(tile, (200, 200), interpolation=cv2.INTER_AREA) for tile in tiles]
    return np.vstack([np.hstack(tiles[start : start + 8]) for start in range(0, 32, 8)])


def photograph(world, pan, tilt):
    """What the camera sees of a mosaic, turned left by `pan` and then down by `tilt`."""
    down, ahead = math.sin(tilt) + _BELOW * math.cos(tilt), math.cos(tilt) - _BELOW * math.sin(tilt)
    west = (np.arctan2(_RIGHT, ahead) - float(pan)) % (2 * math.pi)
    south = np.arctan2(down, np.hypot(_RIGHT, ahead)) + math.pi / 2
    scale = len(world) / math.pi
    return cv2.remap(world, west * scale, south * scale, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)


def towards(pan, tilt):
    """A direction with x ahead, y left and z up."""
    level = math.cos(tilt)
    return np.array([math.cos(pan) * level, math.sin(pan) * level, -math.sin(tilt)])


def angles(ray, pan, tilt):
    """The pan and tilt that center a ray of a camera which has these."""
    right, below, ahead = ray
    down = ahead * math.sin(tilt) + below * math.cos(tilt)
    level = ahead * math.cos(tilt) - below * math.sin(tilt)
    return np.array([pan - math.atan2(right, level), math.asin(down)])


def apart(one, other):
    """Degrees between two pairs of pan and tilt."""
    return math.degrees(math.acos(min(towards(*one) @ towards(*other), 1)))
