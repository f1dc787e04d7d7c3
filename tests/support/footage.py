"""Drawn footage with known events, and results with known maps, for reframing and summaries."""

import cv2
import numpy as np

from foveate import Focus, Frame, Result

SIZE = WIDTH, HEIGHT = 320, 180
RED, PALE = (30, 30, 220), (235, 235, 235)


def ground(seed=0, size_wh=SIZE, contrast=14):
    """A calm, textured scene. Each seed gives another."""
    random = np.random.default_rng(seed)
    layers = [random.normal(size=(rows, 2 * rows, 3)) * 0.4 for rows in (4, 12, 36)]
    layers = [layer + random.normal(size=(*layer.shape[:2], 1)) for layer in layers]
    texture = sum(cv2.resize(layer, size_wh, interpolation=cv2.INTER_CUBIC) for layer in layers)
    return (105 + contrast * texture).clip(30, 255).astype(np.uint8)


def disc(image, x, y=HEIGHT / 2, radius=14, color=RED):
    middle = round(16 * x), round(16 * y)
    return cv2.circle(image.copy(), middle, 16 * radius, color, -1, cv2.LINE_AA, 4)


def frames(draw, seconds, rate=10):
    """`draw` gives the picture for a time."""
    return [Frame(draw(i / rate), i / rate, i) for i in range(round(seconds * rate))]


_GROUND = ground()


def seen(subjects, seconds, rate=10, *, faces=(), matches=None, cuts=(), strength=0.7):
    """Frames with results whose maps have a blob for each (x, weight) that `subjects(time)` gives.

    Places are fractions of the width. `faces` and `matches(time)` are places too.
    """
    across, down = (np.arange(44) + 0.5) / 44, (np.arange(24) + 0.5) / 24
    for frame in frames(lambda time: _GROUND, seconds, rate):
        row = sum(w * np.exp(-(((across - x) / 0.04) ** 2)) for x, w in subjects(frame.time))
        blobs = np.outer(np.exp(-(((down - 0.5) / 0.1) ** 2)), row).astype(np.float32)
        found = matches(frame.time) if matches else ()
        foci = [Focus(x * WIDTH, 90, box(x), 0.9, "top_down", 0, "red") for x in found]
        yield (
            frame,
            Result(
                *(blobs / blobs.max(), {}, foci, None, SIZE, frame.time),
                cut=frame.time in cuts,
                faces=tuple(map(box, faces)),
                strength=strength(frame.time) if callable(strength) else strength,
            ),
        )


def box(x, side=32):
    return round(x * WIDTH - side / 2), (HEIGHT - side) // 2, side, side


def middles(boxes):
    """Of each crop, as a fraction of the width."""
    return np.array([(x + width / 2) / WIDTH for x, _, width, _ in boxes])


def hardest_change(places, rate=10):
    """The largest change of speed within a fifth of a second, in frames a second."""
    return np.abs(np.diff(places[:: rate // 5], 2)).max() * 5
