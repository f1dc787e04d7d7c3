"""Search arrays and moving scenes, made apart from those that the readout was fitted to.

The items are scattered or set in a honeycomb, where the training arrays have square grids. Their
shapes (stars, hexagons, half discs, capsules and spindles) are not among the training shapes.
"""

import cv2
import numpy as np

import foveate

WIDTH, HEIGHT = 640, 480
STILL_KINDS = ("hue", "gray", "brightness", "orientation", "size")
MOVING_KINDS = ("motion", "flicker", "pan")

_ARC = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 9))
COMPACT = (
    np.exp(2j * np.pi * np.arange(10) / 10) * np.tile([1.25, 0.65], 5),
    np.exp(2j * np.pi * np.arange(6) / 6),
    1.3 * (_ARC - 0.4),
)
ELONGATED = (
    np.concatenate([1.3 + 0.36 * _ARC, -1.3 - 0.36 * _ARC]),
    np.array([1.8, 0.5 + 0.45j, -0.5 + 0.45j, -1.8, -0.5 - 0.45j, 0.5 - 0.45j]),
)


def paint(image, outline, color):
    corners = np.rint(np.column_stack([outline.real, outline.imag]) * 16).astype(np.int32)
    cv2.fillPoly(image, [corners], [float(c) for c in color], cv2.LINE_AA, 4)


def hue_color(degrees, value=220):
    return cv2.cvtColor(np.uint8([[[degrees % 360 / 2, 220, value]]]), cv2.COLOR_HSV2BGR)[0, 0]


def texture(seed, size_wh=(WIDTH, HEIGHT), level=120, contrast=14):
    """Gray mottle at several scales."""
    random = np.random.default_rng(seed)
    width, height = size_wh
    layers = [
        cv2.resize(
            random.standard_normal((height // grain + 2, width // grain + 2), np.float32),
            size_wh,
            interpolation=cv2.INTER_CUBIC,
        )
        for grain in (10, 25, 70)
    ]
    gray = (level + contrast * sum(layers) / 1.5).clip(0, 255).astype(np.uint8)
    return cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)


def _places(random):
    if random.random() < 0.5:
        return np.array(
            [
                complex(48 + 84 * column + 42 * (row % 2), 48 + 96 * row)
                + complex(*random.uniform(-8, 8, 2))
                for row in range(5)
                for column in range(7)
            ]
        )
    places = []
    for x, y in random.uniform((36, 36), (WIDTH - 36, HEIGHT - 36), (3000, 2)):
        if len(places) < 35 and all(abs(complex(x, y) - other) > 72 for other in places):
            places.append(complex(x, y))
    return np.array(places)


def array(kind, seed):
    """A function from a time to the picture, and the odd item's place. Every fifth is a corner."""
    random = np.random.default_rng([seed, (STILL_KINDS + MOVING_KINDS).index(kind), 7919])
    places, dark = _places(random), seed % 2
    corner = complex(WIDTH * random.integers(2), HEIGHT * random.integers(2))
    odd = random.integers(len(places)) if seed % 5 else np.abs(places - corner).argmin()
    ground = np.full(3, random.uniform(10, 60) if dark else random.uniform(200, 245))
    shapes = ELONGATED if kind == "orientation" else COMPACT + ELONGATED
    shape = shapes[random.integers(len(shapes))] * np.exp(2j * np.pi * random.random())
    shape = odd_shape = shape * random.uniform(12, 17)
    hue = random.uniform(0, 360)
    color = odd_color = hue_color(hue) if random.random() < 0.5 else np.full(3, 200 if dark else 60)
    if kind == "hue":
        color, odd_color = hue_color(hue), hue_color(hue + random.uniform(60, 300))
    elif kind == "gray":
        color = hue_color(hue, 220 if dark else 180)
        odd_color = np.full(3, max(color @ [0.114, 0.587, 0.299], ground[0] + 45 if dark else 0))
    elif kind == "brightness":  # the odd one has more contrast in two trials of three
        weak, strong = (115, 230) if dark else (140, 25)
        color, odd_color = (np.full(3, v) for v in ((weak, strong) if seed % 3 else (strong, weak)))
    elif kind == "orientation":
        odd_shape = shape * np.exp(1j * np.radians(random.uniform(45, 135)))
    elif kind == "size":
        odd_shape = shape * random.uniform(1.6, 2)

    inward = np.exp(1j * (np.angle(complex(320, 240) - places[odd]) + random.uniform(-0.8, 0.8)))
    own = inward * random.choice([45, 45, 80, 140]) if kind in ("motion", "pan") else 0
    pan = np.exp(2j * np.pi * random.random()) * random.uniform(45, 150) if kind == "pan" else 0
    hertz = random.uniform(4.5, 5.5)

    def at(time):
        image = cv2.merge([np.full((HEIGHT, WIDTH), ground[0], np.uint8)] * 3)
        for place in np.delete(places, odd) + pan * (time - 0.6):
            paint(image, shape + complex(place.real % WIDTH, place.imag % HEIGHT), color)
        place = places[odd] + (own + pan) * (time - 0.6 if time is not None else 0)
        if kind != "flicker" or time * hertz % 1 < 0.5:
            paint(image, odd_shape + place, odd_color)
        return image, place

    return at


def finds_the_odd_one(kind, seed, **options):
    """Whether the first focus, or on video the map's peak from 0.5 s on, is within 36 pixels."""
    at = array(kind, seed)
    if kind in STILL_KINDS:
        image, place = at(0.6)
        focus = foveate.analyze(image, **options).foci[0]
        return abs(complex(focus.x, focus.y) - place) < 36
    attention, hits = foveate.Attention(**options), []
    for time in np.arange(22) / 30:
        image, place = at(time)
        saliency = attention.update(image, time).saliency
        if time >= 0.5:
            y, x = (
                np.array(np.unravel_index(saliency.argmax(), saliency.shape)) + 0.5
            ) / saliency.shape
            hits.append(abs(complex(x * WIDTH, y * HEIGHT) - place) < 36)
    return np.mean(hits) > 0.8


def finds_the_odd_bar(seed, **options):
    """One white bar among gray ones on a dark ground, or the reverse, on a plain 7×5 grid."""
    random = np.random.default_rng([seed, 613])
    ground, plain, odd_one = (25, 125, 225) if seed % 2 else (225, 125, 25)
    bar = np.array([22 + 6j, -22 + 6j, -22 - 6j, 22 - 6j]) * 1j ** random.choice([0, 1, 0.5])
    columns, rows = (np.mgrid[:7, :5].reshape(2, -1) + 0.5) * [[WIDTH / 7], [HEIGHT / 5]]
    places, odd = columns + 1j * rows, random.integers(35)
    image = np.full((HEIGHT, WIDTH, 3), ground, np.uint8)
    for number, place in enumerate(places):
        paint(image, bar + place, [odd_one if number == odd else plain] * 3)
    focus = foveate.analyze(image, **options).foci[0]
    return abs(complex(focus.x, focus.y) - places[odd]) < 36


def equal_things(seed, **options):
    """The lowest score among like things, on a grid or anywhere, over the highest."""
    random = np.random.default_rng([seed, 3571])
    if seed % 2:
        places = random.permutation(_places(random))[: random.integers(2, 9)]
    else:
        across, down = random.integers(3, 8), random.integers(2, 6)
        columns, rows = np.mgrid[:across, :down].reshape(2, -1) + 0.5
        places = columns * WIDTH / across + 1j * rows * HEIGHT / down
    ground, gray = (40, 220) if random.random() < 0.5 else (200, 50)
    color = hue_color(random.uniform(0, 360)) if random.random() < 0.5 else [gray] * 3
    shape = (COMPACT + ELONGATED)[random.integers(5)] * random.uniform(12, 17)
    image = np.full((HEIGHT, WIDTH, 3), ground, np.uint8)
    for place in places:
        paint(image, shape + place, color)
    saliency = foveate.analyze(image, center_bias=0, **options).saliency
    rows, columns = np.indices(saliency.shape) + 0.5
    cells = columns * WIDTH / saliency.shape[1] + 1j * rows * HEIGHT / saliency.shape[0]
    scores = [saliency[np.abs(cells - place) < 30].max() for place in places]
    return min(scores) / max(scores)


def five_objects(seed):
    """A function from a time to five wandering things under a pan: a picture and their places."""
    random = np.random.default_rng([seed, 104729])
    world = texture(seed, (1400, 1200), random.uniform(70, 170))
    pan = np.exp(2j * np.pi * random.random()) * random.uniform(30, 70)
    homes = np.array([130 + 120j, 510 + 120j, 320 + 240j, 130 + 360j, 510 + 360j])
    phases, rates = random.uniform(0, 7, 5), random.uniform(1.2, 2.4, 5) * random.choice([-1, 1], 5)
    looks = [
        (COMPACT[random.integers(3)] * random.uniform(16, 26), hue_color(random.uniform(0, 360)))
        for _ in homes
    ]

    def at(time):
        corner = 380 + 360j + pan * time
        move = np.array([[1, 0, -corner.real], [0, 1, -corner.imag]])
        image = cv2.warpAffine(world, move, (WIDTH, HEIGHT))
        places = homes + 50 * np.exp(1j * (phases + rates * time))
        for place, (shape, color) in zip(places, looks, strict=True):
            paint(image, shape + place, color)
        return image, places

    return at


def visits(at, seconds, rate=30, **options):
    """Each stay of the focus, as [which place (or None), its id, when it began]."""
    attention, stays = foveate.Attention(**options), []
    for time in np.arange(round(seconds * rate)) / rate:
        image, places = at(time)
        focus = attention.update(image, time).foci[0]
        distances = np.abs(places - complex(focus.x, focus.y))
        which = int(distances.argmin()) if distances.min() < 40 else None
        if not stays or stays[-1][:2] != [which, focus.id]:
            stays.append([which, focus.id, time])
    return stays


def visits_all_five(seed):
    seen = [which for which, _, _ in visits(five_objects(seed), 3.2) if which is not None]
    return len(set(seen[:5])) == 5
