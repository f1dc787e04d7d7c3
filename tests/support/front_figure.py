"""Make the README's first picture: python -m support.front_figure docs/front.png."""

import sys

import cv2
import numpy as np
from PIL import Image

import foveate

WIDTH, HEIGHT, FINER = 640, 480, 3  # it is drawn larger, and then averaged down
PANEL_WH, GAP, GROUND = (400, 300), 10, (19, 14, 12)


def oval(image, middle, radii, color, angle=0, arc=(0, 360), thickness=-1):
    middle, radii = (np.rint(np.multiply(pair, FINER)).astype(int) for pair in (middle, radii))
    cv2.ellipse(image, middle, radii, angle, *arc, color, round(thickness * FINER), cv2.LINE_AA)


def shade(image, middle, radii, gain):
    """A soft shadow, or with a gain over 1 a highlight."""
    spot = np.zeros(image.shape[:2], np.uint8)
    oval(spot, middle, radii, 255)
    soft = cv2.GaussianBlur(spot, (0, 0), 0.45 * FINER * min(radii))[..., None] / 255
    image[:] = (image * (1 + (gain - 1) * soft)).clip(0, 255)


def person(image, x, y, size, skin, hair, shirt, *, long_hair=False):
    """`size` is half the width of the head."""

    def part(across, down, width, height, color, **how):
        oval(
            image, (x + across * size, y + down * size), (width * size, height * size), color, **how
        )

    def shadow(across, down, width, height, gain):
        shade(image, (x + across * size, y + down * size), (width * size, height * size), gain)

    part(
        0, 0.4 if long_hair else -0.35, 1.3 if long_hair else 1.08, 1.9 if long_hair else 1.15, hair
    )
    part(0, 4.3, 2.3, 2.7, shirt)
    cv2.rectangle(
        image, np.int32(FINER * np.array([x - 2.3 * size, y + 4.3 * size])),
        np.int32(FINER * np.array([x + 2.3 * size, HEIGHT])), shirt, -1,
    )  # fmt: skip
    part(0, 1.45, 0.48, 0.65, tuple(0.85 * level for level in skin))
    part(0, 0, 0.98, 1.3, skin)
    part(0.15, -1.0, 0.9, 0.42, hair, angle=10)
    for side in (-1, 1):
        shadow(0.42 * side, -0.12, 0.3, 0.2, 0.68)
        shadow(0.5 * side, 0.32, 0.25, 0.2, 1.12)
        part(0.41 * side, -0.08, 0.19, 0.085, (205, 210, 215))
        part(0.41 * side, -0.08, 0.095, 0.095, (25, 30, 40))
        part(0.43 * side, -0.28, 0.26, 0.1, hair, arc=(195, 345), thickness=0.08 * size)
    shadow(0, 0.2, 0.1, 0.28, 1.18)
    shadow(0, 0.45, 0.22, 0.08, 0.6)
    part(0, 0.72, 0.34, 0.15, tuple(np.multiply(skin, (0.6, 0.52, 0.68))), arc=(0, 180))
    part(0, 0.72, 0.26, 0.06, (220, 225, 230), arc=(0, 180))


def park():
    rows = np.linspace(0, 1, FINER * HEIGHT)[:, None, None]
    sky = (225, 195, 160) + rows * (10, 45, 90)
    image = np.where(rows < 0.58, sky, (95, 165, 125) - rows * (30, 40, 45))
    image = np.ascontiguousarray(np.repeat(image, FINER * WIDTH, axis=1), np.uint8)
    for x, y, radius in ((60, 225, 85), (170, 250, 55), (585, 235, 75), (500, 262, 40)):
        oval(image, (x, y), (radius, 0.8 * radius), (110, 150 - x % 25, 105))
    person(image, 305, 175, 33, (135, 165, 215), (30, 42, 62), (150, 105, 60))
    person(image, 425, 205, 30, (78, 105, 150), (22, 22, 28), (150, 190, 200), long_hair=True)
    shade(image, (120, 432), (34, 9), 0.6)
    oval(image, (112, 402), (30, 30), (35, 30, 210))
    shade(image, (102, 391), (11, 11), 1.3)
    return cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def searched(image, target):
    result = foveate.analyze(image, target=target, foci=2 if target == "face" else 1)
    assert all(focus.target == target for focus in result.foci)
    return foveate.draw(image, result, trail=False)


def reframed(image):
    x, _, width, _ = foveate.Reframer("9:16").update(image, foveate.analyze(image))
    dimmed = (image * 0.35).astype(np.uint8)
    dimmed[:, x : x + width] = image[:, x : x + width]
    return cv2.rectangle(dimmed, (x, 1), (x + width, HEIGHT - 2), (255, 255, 255), 3)


if __name__ == "__main__":
    scene = park()
    panels = [
        cv2.copyMakeBorder(
            cv2.resize(picture, PANEL_WH, interpolation=cv2.INTER_AREA),
            *[GAP // 2] * 4,
            cv2.BORDER_CONSTANT,
            value=GROUND,
        )
        for picture in (searched(scene, "face"), searched(scene, "red"), reframed(scene))
    ]
    Image.fromarray(np.hstack(panels)[..., ::-1]).save(sys.argv[1], optimize=True)
