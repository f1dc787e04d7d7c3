"""The stimuli of Endoh, Goto and Toriu: 10-pixel characters, jittered in 32-pixel cells."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = ("DejaVuSans", "DejaVuSansMono", "DejaVuSerif", "STIXGeneral", "cmss10")
CELL, CELLS, HEIGHT, JITTER = 32, 8, 10, 3
_FINE = 8  # glyphs are drawn this many times as large, then averaged down


@cache
def glyph(character, font):
    """One cell with the character in its middle, white on black."""
    path = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{font}.ttf"
    _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("N")
    face = ImageFont.truetype(path, round(100 * HEIGHT * _FINE / (bottom - top)))
    left, top, right, bottom = face.getbbox(character)
    cell = Image.new("L", (CELL * _FINE,) * 2)
    corner = (cell.width - left - right) / 2, (cell.height - top - bottom) / 2
    ImageDraw.Draw(cell).text(corner, character, 255, face)
    return np.asarray(cell.reduce(_FINE))


def segment(degrees):
    """A cell with a line at 45 or 135 degrees."""
    cell = cv2.line(np.zeros((CELL, CELL), np.uint8), (11, 20), (20, 11), 255, 2, cv2.LINE_AA)
    return {45: cell, 135: np.fliplr(cell)}[degrees]


def page(cells, rng):
    shifts = rng.integers(-JITTER, JITTER + 1, (len(cells), 2))
    cells = [np.roll(cell, shift, (0, 1)) for cell, shift in zip(cells, shifts, strict=True)]
    return np.block([cells[row : row + CELLS] for row in range(0, len(cells), CELLS)])


def pages(glyphs, count=12, seed=0):
    """Pictures to learn from, with the glyphs in random order."""
    rng = np.random.default_rng(seed)
    return [page(rng.choice(glyphs, CELLS**2), rng) for _ in range(count)]


def alphabet(font):
    return [glyph(character, font) for character in string.ascii_uppercase + string.digits]


def scenery(count=12, seed=0):
    """Overlapping discs of all sizes, which have the statistics of natural scenes."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        picture = np.full((CELL * CELLS,) * 2, 128, np.uint8)
        for radius in np.minimum(3 / np.sqrt(rng.random(1500)), 60):
            x, y, gray = rng.integers(0, 256, 3).tolist()
            cv2.circle(picture, (x, y), round(radius), gray, -1, cv2.LINE_AA)
        yield picture


def search_array(target, distractor, seed):
    """A picture with one target away from the border, and the index of the target's cell."""
    rng = np.random.default_rng(seed)
    row, column = rng.integers(1, CELLS - 1, 2)
    place = row * CELLS + column
    return page([target if i == place else distractor for i in range(CELLS**2)], rng), place


def standing(novelty, place):
    """The target's peak over the median distractor's."""
    full = cv2.resize(novelty, (CELL * CELLS,) * 2, interpolation=cv2.INTER_NEAREST_EXACT)
    peaks = full.reshape(CELLS, CELL, CELLS, CELL).max(axis=(1, 3)).ravel()
    return peaks[place] / np.median(np.delete(peaks, place))


def experiments(font):
    """The paper's figure 4 (a to e) and section 4: what is learned, the target, the distractors."""
    n, two, five = (glyph(character, font) for character in "N25")
    letters, turned = pages(alphabet(font)), np.rot90
    trained = pages([turned(two), two, five])  # what subject TT saw for six months
    return {
        "odd orientation": (list(scenery()), segment(45), segment(135)),
        "reversed N among Ns": (letters, np.fliplr(n), n),
        "N among reversed Ns": (letters, n, np.fliplr(n)),
        "2 among 5s": (letters, two, five),
        "rotated 2 among rotated 5s": (letters, turned(two), turned(five)),
        "rotated 5 among learned rotated 2s": (trained, turned(five), turned(two)),
        "learned rotated 2 among rotated 5s": (trained, turned(two), turned(five)),
    }


def standings(memory, target, distractor, seeds=range(100, 110)):
    arrays = (search_array(target, distractor, seed) for seed in seeds)
    return np.array([standing(memory.novelty(picture), place) for picture, place in arrays])
