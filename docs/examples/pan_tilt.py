"""A simulated pan-tilt head saccades around a wide picture until it finds a red ball, and holds it.

python docs/examples/pan_tilt.py [PICTURE]     # with a name, it draws where the head looked
"""

import math
import sys
from collections.abc import Iterator

import cv2
import numpy as np

import foveate

SIZE_WH = (320, 240)
FOV = 70  # degrees across
RATE = 30  # frames a second
TOP_SPEED = math.radians(300)  # a second

PIXELS = 250  # of the panorama, for each radian
BALL = (2.4, 0.25)  # pan and tilt: far to the left, and below the horizon


def panorama() -> np.ndarray:
    """All the way round, with pan 0 in the middle: mottled ground, rocks, and the red ball."""
    rng = np.random.default_rng(0)
    size = round(2 * math.pi * PIXELS), round(math.pi * PIXELS)
    shade = sum(cv2.resize(rng.normal(0, 10, (n, 2 * n)), size) for n in (12, 48, 130))
    world = (shade[..., None] + (105, 125, 115)).clip(0, 255).astype(np.uint8)
    colors = [(170, 90, 40), (60, 150, 50), (40, 40, 40), (220, 220, 220), (40, 200, 210)]
    for index, pan in enumerate(np.arange(-3.1, 3.1, 0.14)):
        center = np.rint(on_panorama(pan, rng.uniform(0.05, 0.3) * (-1) ** index)).astype(int)
        axes = rng.integers(6, 15, 2).tolist()
        cv2.ellipse(world, center, axes, index * 37, 0, 360, colors[index % 5], -1, cv2.LINE_AA)
    x, y = on_panorama(*BALL)
    cv2.circle(world, (round(x), round(y)), 12, (30, 30, 210), -1, cv2.LINE_AA)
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


def follow(world: np.ndarray) -> Iterator[tuple[float, float, foveate.Result]]:
    """The closed loop, until the ball has been held for a second. Yields each pose and result."""
    attention = foveate.Attention(
        target="red", camera=foveate.Camera.from_fov(FOV), explore=1, inhibition=30, center_bias=0
    )
    pan, tilt, held = 0.0, 0.0, 0
    for index in range(60 * RATE):
        result = attention.update(photograph(world, pan, tilt), index / RATE, pose=(pan, tilt))
        yield pan, tilt, result
        if not result.foci:
            continue
        focus = result.foci[0]
        if focus.target:  # a real robot would ask its detector here, and dismiss a false match
            attention.hold(focus.id)
            if (held := held + 1) == RATE:
                return
        way = complex(math.remainder(focus.world_pan - pan, math.tau), focus.world_tilt - tilt)
        way /= max(1, abs(way) * RATE / TOP_SPEED)
        pan, tilt = math.remainder(pan + way.real, math.tau), tilt + way.imag


def drawn(world: np.ndarray, stops: list[tuple[float, float]]) -> np.ndarray:
    """The band of the panorama around the horizon, with the head's stops joined and numbered."""
    picture, white = world.copy(), (255, 255, 255)
    points = np.rint([on_panorama(*stop) for stop in stops]).astype(int)
    for number, (point, before) in enumerate(zip(points, [points[0], *points], strict=False), 1):
        if abs(point - before).max() < math.pi * PIXELS:  # not across the seam
            cv2.line(picture, before, point, white, 1, cv2.LINE_AA)
        cv2.circle(picture, point, 19, white, 1, cv2.LINE_AA)
        corner = np.add(point, (16, -16))
        cv2.putText(picture, str(number), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, white, 1)
    return picture[round(on_panorama(0, -0.6)[1]) : round(on_panorama(0, 0.6)[1])]


if __name__ == "__main__":
    scene, stops, current = panorama(), [], None
    for pan, tilt, result in follow(scene):
        if result.foci and result.foci[0].id != current:
            focus = result.foci[0]
            current, stops = focus.id, [*stops, None]
            print(
                f"{result.time:4.1f} s  on to {focus.id:3}, for its {focus.target or focus.cause}"
            )
        if stops:
            stops[-1] = pan, tilt
    print(f"The head rests at pan {pan:+.2f}, tilt {tilt:+.2f}. The ball is at {BALL}.")
    if len(sys.argv) > 1:
        cv2.imwrite(sys.argv[1], drawn(scene, stops))
