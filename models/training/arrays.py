"""Generated search arrays, which teach the readout what photos rarely show: the odd one out.

Sizes and speeds are in pixels of a frame with the area of 640×480.
"""

import colorsys
from dataclasses import dataclass, replace

import cv2
import numpy as np

STILL_KINDS = (
    *("hue", "gray", "brightness", "orientation", "size", "none", "twins", "few"),
    *("contrast", "contrast"),  # twice, as it is the hardest to tell from a difference of size
)
EQUAL_KINDS = ("none", "twins", "swarm")  # all of whose items deserve the same look
MOVING_KINDS = ("motion", "flicker", "pan", "swarm", "none", "orientation")
_SCALE = 0.5  # drawn at half size, which is still twice the working size
_SUBPIXEL = 4  # fractional bits in OpenCV's coordinates


def _polygon(corners: int) -> np.ndarray:
    return np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)


_DISC, _SQUARE, _TRIANGLE = _polygon(20), _polygon(4), _polygon(3)
_CROSS = np.concatenate([np.array([1 - 0.3j, 1 + 0.3j, 0.3 + 0.3j]) * 1j**k for k in range(4)])


@dataclass(frozen=True)
class Item:
    place: complex
    outline: np.ndarray  # corners about its middle
    color: np.ndarray
    velocity: complex = 0j
    swing: float = 0.0  # if not 0, it goes to and fro at this many radians a second
    blink: tuple[float, float] = (0.0, 0.0)  # hertz, and depth
    share: float = 1.0  # of the gaze, relative to the others


@dataclass(frozen=True)
class Scene:
    ground: np.ndarray
    items: list[Item]
    pan: complex
    hollow: bool

    def draw(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        """The picture at a time, and where gaze should fall on it."""
        shift = self.pan * time * _SCALE
        move = np.array([[1, 0, shift.real], [0, 1, shift.imag]])
        size = self.ground.shape[1::-1]
        picture = cv2.warpAffine(self.ground, move, size, borderMode=cv2.BORDER_REFLECT)
        gaze = np.zeros(picture.shape[:2], np.float32)
        for item in self.items:
            travel = np.sin(item.swing * time) / item.swing if item.swing else time
            corners = (item.place + item.velocity * travel + item.outline) * _SCALE + shift
            points = [np.rint(corners.view(float).reshape(-1, 2) * 2**_SUBPIXEL).astype(np.int32)]
            fade = item.blink[1] * np.clip(0.5 + 2 * np.sin(2 * np.pi * item.blink[0] * time), 0, 1)
            color = ((1 - fade) * item.color + fade * self.ground[0, 0]).tolist()
            if self.hollow:
                cv2.polylines(picture, points, True, color, 2, cv2.LINE_AA, _SUBPIXEL)
            else:
                cv2.fillPoly(picture, points, color, cv2.LINE_AA, _SUBPIXEL)
            area = cv2.contourArea(points[0]) / 4**_SUBPIXEL + 20
            cv2.fillPoly(gaze, points, item.share / area, cv2.LINE_8, _SUBPIXEL)
        return picture, gaze


def scene(kind: str, aspect: float, moving: bool, random: np.random.Generator) -> Scene:
    """A random array in which one item is odd in this way.

    In "none", no item is, and "twins" are a few like things anywhere. "few" and "swarm" hold a few
    unlike things, still and moving, that all deserve a look. Among still ones, the larger and
    bolder come first.
    """
    size = complex(aspect**0.5, aspect**-0.5) * (640 * 480) ** 0.5
    level = max(random.uniform(*((-10, 70), (70, 180), (180, 265))[random.integers(3)]), 0)
    level = min(level, 255)
    panning = kind == "pan" or (moving and kind != "motion" and random.random() < 0.4)
    pan = _velocity(25, 280, random) if panning else 0j
    if kind in ("few", "swarm"):
        items = _unlike_items(size, level, kind == "swarm", random)
    elif kind == "twins":
        items = _twins(size, level, random)
    else:
        items = _array(kind, size, level, pan, random)
        if kind != "none" and random.random() < (0.7 if moving and kind in STILL_KINDS else 0.25):
            items = _with_rival(items, size, level, moving, random)
    ground = _ground(size, level, random)
    return Scene(ground, items, pan, hollow=random.random() < 0.06)


def _array(
    kind: str, size: complex, level: float, pan: complex, random: np.random.Generator
) -> list[Item]:
    pitch = 56 * 3.8 ** (random.random() ** 1.4)
    columns, rows = (max(round(side / pitch), 2) for side in (size.real, size.imag))
    margin, jitter = random.uniform(0.35, 0.9), max(random.uniform(-0.12, 0.25), 0) * pitch
    xs, ys = (
        (np.arange(count) + margin) / (count - 1 + 2 * margin) * side
        for count, side in ((columns, size.real), (rows, size.imag))
    )
    places = (xs + 1j * ys[:, None]).ravel()
    places += random.uniform(-jitter, jitter, (len(places), 2)) @ np.array([1, 1j])
    places = random.permutation(places)[: round(len(places) * min(random.uniform(0.6, 2), 1))]

    elongated = kind == "orientation" or random.random() < 0.45
    radius = min(pitch, 150) * (
        random.uniform(0.17, 0.4) if elongated else random.uniform(0.08, 0.27)
    )
    outline = _outline(elongated, random) * radius * (0.8 if kind == "size" else 1)
    colored = kind in ("hue", "gray") or random.random() < (0.25 if kind == "contrast" else 0.45)
    hue, color = _color(level, colored, random)
    odd_color = color
    if kind == "contrast":  # the same thing, fainter: the odd one in a quarter of the arrays
        color = (
            color
            if colored
            else np.full(3, random.uniform(0, 60) if level > 127 else random.uniform(195, 255))
        )
        pair = [level + (color - level) * random.uniform(0.3, 0.68), color]
        color, odd_color = pair if random.random() < 0.75 else pair[::-1]
    turn = max(random.uniform(-0.1, 0.1), 0)
    if kind != "orientation" and random.random() < 0.12:
        turn = np.pi
    motley = kind in ("gray", "motion", "flicker", "pan") and random.random() < 0.15
    wobble = 0.05 * (kind != "none" and random.random() < 0.4)
    items = [
        Item(
            place,
            outline * np.exp(1j * random.uniform(-turn, turn)) * random.normal(1, wobble),
            _color(level, True, random)[1] if motley else color * random.normal(1, wobble / 2),
        )
        for place in places
    ]
    if kind != "none":
        odd = replace(items[0], color=odd_color)
        odd = odd if kind == "contrast" else _odd(kind, items[0], hue, level, pan, random)
        items[0] = replace(odd, share=6 * len(items))
    return items[::-1]


def _twins(size: complex, level: float, random: np.random.Generator) -> list[Item]:
    first = _unlike_items(size, level, False, random)[0]
    reach = np.abs(first.outline).max()
    places: list[complex] = []
    for x, y in random.uniform(
        reach, (size.real - reach, size.imag - reach), (random.integers(2, 12), 2)
    ):
        if all(abs(complex(x, y) - other) > 2 * reach + 20 for other in places):
            places.append(complex(x, y))
    return [replace(first, place=place) for place in places]


def _with_rival(
    items: list[Item], size: complex, level: float, moving: bool, random: np.random.Generator
) -> list[Item]:
    """Clear a space for a bold, unlike thing. The odd item must still get its look beside that."""
    *plain, odd = items
    rival = _unlike_items(size, level, moving, random)[0]
    reach = np.abs(rival.outline).max() + np.abs(odd.outline).max() + abs(rival.velocity) / 4
    if abs(odd.place - rival.place) < reach:
        return items
    clear = [item for item in plain if abs(item.place - rival.place) > reach]
    return [*clear, odd, replace(rival, share=odd.share)]


def _odd(
    kind: str, item: Item, hue: float, level: float, pan: complex, random: np.random.Generator
) -> Item:
    luma = np.array([0.114, 0.587, 0.299])
    if kind == "hue":
        _, saturation, value = colorsys.rgb_to_hsv(*item.color[::-1])
        color = np.array(
            colorsys.hsv_to_rgb((hue + random.uniform(0.12, 0.88)) % 1, saturation, value)
        )[::-1]
        if random.random() < 0.4:
            color = color + luma @ (item.color - color)
        return replace(item, color=color.clip(0, 255))
    if kind == "gray":
        gray = luma @ item.color + random.choice([0, random.normal(0, 30)])
        while abs(gray - level) < 25 or not 0 <= gray <= 255:
            gray = random.uniform(0, 255)
        return replace(item, color=np.full(3, gray))
    if kind == "brightness":
        was = gray = luma @ item.color
        while abs(gray - was) < 45 or abs(gray - level) < 25:
            gray = random.uniform(0, 255)
        scaled = item.color * gray / max(was, 1)
        return replace(
            item,
            color=scaled if 0 < scaled.max() <= 255 else (item.color + gray - was).clip(0, 255),
        )
    if kind == "orientation":
        return replace(
            item, outline=item.outline * np.exp(1j * np.radians(random.uniform(28, 152)))
        )
    if kind == "size":
        factor = random.uniform(1.45, 2.4) if random.random() < 0.72 else random.uniform(0.4, 0.6)
        return replace(item, outline=item.outline * factor)
    if kind == "flicker":
        return replace(item, blink=(random.uniform(3, 7.5), min(random.uniform(0.35, 1.5), 1)))
    velocity = (
        -pan * random.choice([1, 2])
        if pan and random.random() < 0.4
        else _velocity(32, 220, random)
    )
    return replace(item, velocity=velocity, swing=random.uniform(2, 8) * (random.random() < 1 / 3))


def _unlike_items(
    size: complex, level: float, moving: bool, random: np.random.Generator
) -> list[Item]:
    count = random.integers(1, 8)
    items = []
    for radius in random.uniform(10, 110 / count**0.5, count):
        x, y = random.uniform(0.05, 0.95, 2)
        outline = _outline(random.random() < 0.2, random) * radius
        color = _color(level, random.random() < 0.7, random)[1]
        velocity = _velocity(20, 200, random) if moving else 0j
        share = 1.0 if moving else float(np.linalg.norm(color - level) * radius) ** 0.5
        place = complex(x * size.real, y * size.imag)
        items.append(Item(place, outline, color, velocity, share=share))
    return items


def _outline(elongated: bool, random: np.random.Generator) -> np.ndarray:
    if elongated:
        base = _SQUARE * 2**0.5 if random.random() < 0.7 else _DISC
        outline = base.real + 1j * base.imag / random.uniform(2.3, 8)
    elif random.random() < 0.2:
        outline = _letter(random)
    else:
        outline = (_DISC, _DISC, _SQUARE * 1.2, _TRIANGLE * 1.3, _CROSS * 1.2)[random.integers(5)]
    eighths = random.choice([2 * random.integers(4), random.integers(8), random.uniform(0, 8)])
    return outline * np.exp(1j * np.pi * eighths / 4)


def _letter(random: np.random.Generator) -> np.ndarray:
    """A stroke through a few points of a 3×3 grid, as the letters of search experiments are."""
    path = random.choice((np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel(), 4, False)
    sides = 0.2j * np.exp(1j * np.angle(np.gradient(path)))
    return np.concatenate([path + sides, (path - sides)[::-1]])


def _color(level: float, colored: bool, random: np.random.Generator) -> tuple[float, np.ndarray]:
    """A hue, and a BGR color of it that shows against a gray ground."""
    while True:
        hue, value = random.random(), random.uniform(110 if colored else 0, 255)
        saturation = min(random.uniform(0.4, 1.15), 1) if colored else 0
        color = np.array(colorsys.hsv_to_rgb(hue, saturation, value))[::-1]
        if np.abs(color - level).max() > 40:
            return hue, color


def _velocity(slowest: float, fastest: float, random: np.random.Generator) -> complex:
    quarters = random.integers(4) if random.random() < 0.4 else random.uniform(0, 4)
    return complex(slowest * (fastest / slowest) ** random.random() * 1j**quarters)


def _ground(size: complex, level: float, random: np.random.Generator) -> np.ndarray:
    """Plain half of the time; otherwise tinted, shaded and mottled."""
    width, height = round(size.real * _SCALE), round(size.imag * _SCALE)
    ground = np.full((height, width, 3), level, np.float32)
    if random.random() < 0.5:
        ground += random.normal(0, 6, 3).astype(np.float32)
        for grain in (200, random.uniform(3, 30)):
            shape = round(height / grain) + 1, round(width / grain) + 1
            mottle = random.normal(0, random.uniform(0, 16), shape).astype(np.float32)
            ground += cv2.resize(mottle, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    return ground.clip(0, 255).astype(np.uint8)
