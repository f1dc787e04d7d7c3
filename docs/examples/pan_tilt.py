"""A simulated pan-tilt camera looks around a wide picture, finds a red ball and centers it.

python docs/examples/pan_tilt.py [FOLDER]     # with a folder, it saves what the camera saw
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate

SIZE_WH = (640, 480)
FOV = 60  # degrees across
RATE = 30  # frames a second
SWEEP = 0.8  # radians a second while it looks around
TOP_SPEED = 1.5  # radians a second
GAIN = 6.0  # radians a second for each radian off center

PIXELS = 500  # of the panorama, for each radian
BALL = (1.6, 0.25)  # pan and tilt: far to the left, and below the horizon


def panorama() -> np.ndarray:
    """All the way round, with pan 0 in the middle: mottled ground, rocks, and the red ball."""
    rng = np.random.default_rng(0)
    size = round(2 * math.pi * PIXELS), round(math.pi * PIXELS)
    shade = sum(cv2.resize(rng.normal(0, 14, (n, 2 * n)), size) for n in (12, 48, 190))
    world = (shade[..., None] + (105, 125, 115)).clip(0, 255).astype(np.uint8)
    colors = [(170, 90, 40), (60, 150, 50), (40, 40, 40), (220, 220, 220), (40, 200, 210)]
    for index in range(60):
        center = rng.integers(size).tolist()
        axes = rng.integers(12, 45, 2).tolist()
        cv2.ellipse(world, center, axes, index * 37, 0, 360, colors[index % 5], -1, cv2.LINE_AA)
    x, y = on_panorama(*BALL)
    cv2.circle(world, (round(x), round(y)), 24, (30, 30, 210), -1, cv2.LINE_AA)
    return world


def on_panorama(pan, tilt):
    return (math.pi - pan) * PIXELS, (math.pi / 2 + tilt) * PIXELS


def photograph(world: np.ndarray, pan: float, tilt: float) -> np.ndarray:
    """What a pinhole camera sees, turned left by `pan` and then down by `tilt`."""
    width, height = SIZE_WH
    focal = width / 2 / math.tan(math.radians(FOV) / 2)
    right = (np.arange(width, dtype=np.float32) - (width - 1) / 2) / focal
    below = (np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2) / focal
    down, ahead = math.sin(tilt) + below * math.cos(tilt), math.cos(tilt) - below * math.sin(tilt)
    x, y = on_panorama(pan - np.arctan2(right, ahead), np.arctan2(down, np.hypot(right, ahead)))
    return cv2.remap(world, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def follow(seconds: float = 4.0) -> Iterator[tuple[float, float, np.ndarray, foveate.Result]]:
    """The closed loop. Yields the head's pan and tilt, what it saw, and the result."""
    world, pan, tilt = panorama(), 0.0, 0.0
    attention = foveate.Attention(target="red", camera=foveate.Camera.from_fov(FOV))
    for index in range(round(seconds * RATE)):
        image = photograph(world, pan, tilt)
        result = attention.update(image, index / RATE)
        yield pan, tilt, image, result
        if match := next((focus for focus in result.foci if focus.target), None):
            pan += max(-TOP_SPEED, min(GAIN * match.pan, TOP_SPEED)) / RATE
            tilt += max(-TOP_SPEED, min(GAIN * match.tilt, TOP_SPEED)) / RATE
        else:
            pan += SWEEP / RATE


if __name__ == "__main__":
    for index, (pan, tilt, image, result) in enumerate(follow()):
        if index % 10 == 9:
            state = "following" if result.found else "looking around"
            print(f"{result.time:.1f} s  pan {pan:+.3f}  tilt {tilt:+.3f}  {state}")
        if len(sys.argv) > 1:
            Path(sys.argv[1]).mkdir(exist_ok=True)
            cv2.imwrite(f"{sys.argv[1]}/{index:03d}.jpg", foveate.draw(image, result))
    print(f"The ball is at pan {BALL[0]:+.3f}, tilt {BALL[1]:+.3f}.")
