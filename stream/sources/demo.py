"""A generated scene that shows what attention does: a koi pond from above.

It repeats every 16 seconds, and a red koi is always in view, to search for.

    0 s   one golden lily pad among green ones   color pop-out
    4 s   the camera pans, and a pale minnow swims the other way   motion, with the pan taken out
    8 s   one leaf lies across the others   orientation pop-out
    10 s  a flower appears   a sudden onset
    12 s  the camera pans on, to where it began
"""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from foveate.models.frame import Frame
from foveate.sources.source import Source

Color = tuple[float, float, float]

WIDTH, HEIGHT = 1280, 720  # of a frame; the pond is two frames wide, and its ends join
RATE = 30
PERIOD = 16.0
ONSET = 10.0
GOLDEN_PAD, CROSSED_LEAF, FLOWER = (940, 190), (460, 530), (980, 420)  # in the frame
# From which second on the viewer shows each.
CAPTIONS = (
    (0.0, "Color pop-out: one lily pad is golden among green ones."),
    (4.0, "Motion: the camera pans, and only what swims counts as moving."),
    (8.0, "Orientation pop-out: one leaf lies across all the others."),
    (ONSET, "Sudden onset: a flower appears, and takes the focus at once."),
    (12.0, "Search: pick red, or click a thing, and the focus stays with it."),
)

_SHADOW: Color = (52, 42, 10)
_AROUND = np.linspace(0, 2 * np.pi, 48)


class DemoSource(Source):
    """The scene, for `seconds`, or for ever if that is None. One seed always gives one video."""

    name = "demo"
    rate = float(RATE)

    def __init__(self, seconds: float | None = PERIOD, *, seed: int = 0, start: float = 0) -> None:
        if seconds is not None and not 0 < seconds < math.inf:
            raise ValueError(f"the demo cannot last {seconds} seconds: give a positive number")
        self.length = None if seconds is None else max(round(seconds * RATE), 1)
        self._first, self._pond = math.ceil(start * RATE - 1e-6), _pond(seed)

    def __iter__(self) -> Iterator[Frame]:
        for index in (
            itertools.count(self._first) if self.length is None else range(self._first, self.length)
        ):
            yield Frame(self.picture(index / RATE), index / RATE, index)

    def picture(self, time: float) -> np.ndarray:
        """The scene at any moment."""
        time %= PERIOD
        pan = round(WIDTH * (_ease((time - 4) / 4) + _ease((time - 12) / 4)))
        image = self._pond[:, pan : pan + WIDTH].copy()
        if 4 < time < 8.5:
            place = complex(*minnow_position(time))
            _fish(image, place, -0.62, time, (205, 215, 205), (170, 175, 160))
        if time >= ONSET:
            _flower(image, complex(FLOWER[0] + WIDTH - pan, FLOWER[1]))
        sway = 0.12 * math.cos(4 * math.pi * time / PERIOD)
        _fish(
            image,
            complex(*koi_position(time)),
            np.exp(1j * sway),
            time,
            (32, 28, 214),
            (50, 56, 232),
        )
        return image


def koi_position(time: float) -> tuple[float, float]:
    phase = 2 * math.pi * time / PERIOD
    return 480 - 190 * math.cos(phase), 352 + 26 * math.sin(2 * phase)


def minnow_position(time: float) -> tuple[float, float]:
    return WIDTH + 100 - (time - 4) * 340, 450 + 14 * math.sin(2 * time)


def _ease(progress: float) -> float:
    return (1 - math.cos(math.pi * min(max(progress, 0), 1))) / 2


def _fill(image: np.ndarray, outline: np.ndarray, color: Color) -> None:
    """Outlines are complex numbers, x + iy, so that one product turns and scales them."""
    sixteenths = np.column_stack([outline.real, outline.imag]) * 16
    cv2.fillPoly(image, [sixteenths.astype(np.int32)], color, cv2.LINE_AA, shift=4)


def _float(image: np.ndarray, outline: np.ndarray, color: Color) -> None:
    _fill(image, outline + (4 + 6j), _SHADOW)
    _fill(image, outline, color)


def _lens(length: float, width: float) -> np.ndarray:
    """A shape with two pointed ends, along x."""
    return length / 2 * np.cos(_AROUND) + 0.5j * width * np.sin(_AROUND) * abs(np.sin(_AROUND))


def _shade(color: Color, gain: float) -> Color:
    return color[0] * gain, color[1] * gain, color[2] * gain


@lru_cache(maxsize=1)  # the viewer opens the scene anew for each seek
def _pond(seed: int) -> np.ndarray:
    """Both halves of the pond, and the first again, so that any view is one slice."""
    random = np.random.default_rng(seed)
    noise = np.tile(random.normal(size=(18, 32)).astype(np.float32), 3)
    ripples = cv2.resize(noise, (3 * WIDTH // 4, HEIGHT // 8), interpolation=cv2.INTER_CUBIC)
    light = 1 + 0.035 * ripples[:, : WIDTH // 2] + 0.16 * np.hanning(HEIGHT // 8)[:, None]
    water = (light[..., None] * (74, 62, 18)).astype(np.uint8)
    pond = cv2.resize(water, (2 * WIDTH, HEIGHT))
    for x, y in itertools.product(range(70, WIDTH - 40, 124), (70, 190, 545, 660)):
        golden = math.dist((x, y), GOLDEN_PAD) < 60
        place = complex(x, y) + complex(*random.uniform(-9, 9, 2)) + (28 if y in (70, 545) else 0)
        color = (40, 196, 240) if golden else _shade((78, 132, 58), random.uniform(0.94, 1.06))
        _pad(pond, place, random.uniform(40, 47) * np.exp(2j * np.pi * random.random()), color)
    # Among many small leaves, the network knows the koi for an object, and it outshines the rest.
    for x, y in itertools.product(range(100, WIDTH - 40, 120), (70, 190, 530, 650)):
        angle = (0.8 if (x, y) == CROSSED_LEAF else -0.8) + random.normal(0, 0.05)
        place = complex(WIDTH + x, y) + complex(*random.uniform(-5, 5, 2))
        _float(pond, place + np.exp(1j * angle) * _lens(130, 34), (92, 160, 104))
        _fill(pond, place + np.exp(1j * angle) * _lens(116, 3), (78, 134, 82))
    return np.hstack([pond, pond[:, :WIDTH]])


def _pad(image: np.ndarray, place: complex, turn: complex, color: Color) -> None:
    rim = np.append(np.exp(1j * np.linspace(0.16, 2 * np.pi - 0.16, 48)), 0.1)
    _float(image, place + turn * rim, _shade(color, 0.88))
    _fill(image, place + turn * rim * 0.92, color)
    for vein in np.exp(1j * np.linspace(0.7, 2 * np.pi - 0.7, 8)):
        _fill(image, place + turn * vein * (0.44 + _lens(0.76, 0.02)), _shade(color, 0.9))


def _flower(image: np.ndarray, place: complex) -> None:
    for length, offset, color in ((58, 0, (206, 170, 248)), (42, 0.5, (240, 230, 255))):
        for turn in np.exp(2j * np.pi * (np.arange(9) + offset) / 9):
            _fill(image, place + turn * (length / 2 + _lens(length, 0.42 * length)), color)
    _fill(image, place + 10 * np.exp(1j * _AROUND), (70, 205, 255))


def _fish(
    image: np.ndarray, place: complex, heading: complex, time: float, body: Color, fins: Color
) -> None:
    """`heading` gives its direction and, by its length, its size."""
    along = np.linspace(0, 1, 24) ** 1.5  # from nose to tail, closer where the outline bends most
    spine = 58 - 130 * along + 11j * along**1.5 * np.sin(2.5 * np.pi * time - 4 * along)
    girth = 1j * (50 * np.sqrt(along) * (1 - along) + 3 * along)
    tail = (spine[-1] - spine[-3]) / abs(spine[-1] - spine[-3])
    for side in (-1, 1):
        for root, turn, length in (
            (7, np.exp(2.1j * side), 44),
            (22, tail * np.exp(0.4j * side), 46),
        ):
            fin = spine[root] + turn * (length / 2 + _lens(length, 16))
            _fill(image, place + heading * fin, fins)
    _fill(image, place + heading * np.concatenate([spine + girth, (spine - girth)[::-1]]), body)
    _fill(
        image,
        place + heading * np.concatenate([spine + girth / 7, (spine - girth / 7)[::-1]])[7:-7],
        fins,
    )
    for side in (-1, 1):
        _fill(image, place + heading * (46 + 9j * side + 2.2 * np.exp(1j * _AROUND)), _SHADOW)
