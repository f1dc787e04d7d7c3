"""What search costs, and how well it does: `python -m bench.search DATA [TOPIC...]`.

DATA holds the public sets of docs/credits.md, in `search/`, `stills/`, `clips/` and `videos/`.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import foveate
from bench.timing import Row, frames, in_sr, updating
from foveate.models.targets.target import NAMES
from tests.support import things
from tests.support.color_scenes import LIGHTS, first_focus_on, search_scene

type Figures = Iterator[tuple[str, str]]

_RED_CAR = range(189, 240)  # the frames of car-detection.mp4 that show any of it
_WHOLE_CAR = range(206, 221)
# Each thing's clip, the frame that it is taught from, its box there, and the frames that show it.
_LESSONS = {
    "clear bottle": ("bottle-detection", 0, (286, 108, 60, 204), range(1189)),
    "white car": ("car-detection", 80, (275, 72, 160, 262), range(72, 92)),
    "school bus": ("Traffic", 0, (158, 238, 106, 86), range(150)),
    "green umbrella": ("BQSquare", 0, (146, 158, 143, 64), range(240)),
    "teddy bear": ("PartyScene", 0, (398, 142, 80, 80), range(500)),
    "orange sack": ("PartyScene", 0, (180, 227, 63, 89), range(500)),
}


def rows(footage: Path) -> Iterator[Row]:
    """A drum crosses the footage, so that there is always something to measure and recognize."""
    for width, height in ((640, 480), (1920, 1080)):
        images = frames(footage, (width, height), 150)
        lesson = things.wall((width, height))
        size = width // 12, width // 8
        box = things.paste(lesson, (width / 2, height / 2), size, things.drum())
        for step, image in enumerate(images):
            things.paste(image, (width * (0.2 + step / 250), height / 2), size, things.drum())
        base = in_sr("", updating(), images, 8).mean
        for what, options in {
            "a color": {"target": "red"},
            "a color that is everywhere": {"target": "gray"},
            "a taught thing": {"target": foveate.Target.learn(lesson, boxes=box)},
            "a color with `min_size=6`": {"target": "red", "min_size": 6},
        }.items():
            more = in_sr("", updating(**options), images, 8).mean - base
            yield Row(f"{what}, {width}×{height}", more, "SR more than no target")


def generated(_: Path) -> Figures:
    trials = list(zip(range(10_000, 10_200), itertools.cycle(LIGHTS)))  # not the tests' seeds
    for name in NAMES:
        hits = [first_focus_on(*search_scene(name, *trial), name) for trial in trials]
        without = (search_scene(name, *trial, present=False)[0] for trial in trials)
        false = [foveate.analyze(image, target=name).found for image in without]
        yield f"`{name}`: first, and false", f"{np.mean(hits):.1%}, {np.mean(false):.1%}"


def red(data: Path) -> Figures:
    photos = _barrels(data)
    yield "first on the barrel", f"{np.mean([first_focus_on(*p, 'red') for p in photos]):.1%}"
    yield "median IoU", f"{np.median([_box_iou(*photo, 'red') for photo in photos]):.2f}"


def taught(data: Path) -> Figures:
    photos, absent = _barrels(data), _pictures(data / "stills/osie-test/images")
    hits, glances, false, wins, overlaps, rng = [], [], [], [], [], np.random.default_rng(0)
    crowded = [(_among_plain_shapes(image, mask, rng), mask) for image, mask in photos]
    for index, teacher in enumerate(photos):
        try:
            target = foveate.Target.learn(*teacher)
        except ValueError as error:
            yield f"teacher {index} is refused", str(error)
            continue
        rest = photos[:index] + photos[index + 1 :]
        firsts = np.array([_first(*photo, target) for photo in rest])
        hits.append(firsts.all(axis=1).mean())
        glances.append(firsts[:, 0].mean())
        false.append(np.mean([foveate.analyze(image, target=target).found for image in absent]))
        some = [crowded[(index + step) % len(photos)] for step in range(1, len(photos), 4)]
        wins += [_first(*photo, target) for photo in some]
        overlaps += [_box_iou(*photo, target) for photo in rest[index % 8 :: 8]]
    for what, shares in (("first on the barrel", glances), ("and found there", hits)):
        yield (
            f"{what}: mean, median and worst teacher",
            _percents(np.mean(shares), np.median(shares), min(shares)),
        )
    yield "found in osie-test: mean, worst teacher", f"{np.mean(false):.1%}, {max(false):.1%}"
    yield (
        "first among three plain shapes, and found there",
        _percents(np.mean(wins, axis=0)[0], np.all(wins, axis=1).mean()),
    )
    yield "median IoU", f"{np.median(overlaps):.2f}"


def balls(data: Path) -> Figures:
    """Red balls in 1080p JPEG photos, which may hold other red things."""
    rng = np.random.default_rng(0)
    photos = _pictures(data / "stills/osie-test/images")
    for side in (6, 9, 24, 48):
        errors, overlaps = [], []
        for photo in photos:
            image, center = cv2.resize(photo, (1920, 1080)), rng.uniform(60, (1860, 1020))
            box = things.paste(image, center, (side, side), things.ball())
            foci = foveate.analyze(things.as_jpeg(image), target="red", min_size=6, foci=8).foci
            matches = [focus for focus in foci if focus.target]
            errors.append(min((np.hypot(*(center - (f.x, f.y))) for f in matches), default=np.inf))
            overlaps.append(max((things.iou(box, f.box) for f in matches), default=0))
        yield (
            f"{side} pixels: within 1.5, median error, median IoU",
            f"{np.mean(np.less(errors, 1.5)):.1%}, {np.median(errors):.2f}, "
            f"{np.median(overlaps):.2f}",
        )


def skin(data: Path) -> Figures:
    for clip in ("Vidyo4", "Vidyo1", "KristenAndSara"):
        (path,) = data.glob(f"clips/*/clips/{clip}.mp4")
        for name in ("pink", "red", "orange"):
            yield f"`{name}` found in {clip}", f"{np.mean(_found(path, name)):.1%}"


def car(data: Path) -> Figures:
    path = data / "videos/intel/car-detection.mp4"
    lesson = _frame(path, 212)
    for mark in ({"points": (384, 181)}, {"boxes": (318, 62, 145, 262)}):
        found = _found(path, foveate.Target.learn(lesson, **mark))
        yield (
            f"by {mark}: found when whole, when any of it shows, and when absent",
            f"{found[_WHOLE_CAR].mean():.1%}, {found[_RED_CAR].mean():.1%}, "
            f"{np.delete(found, _RED_CAR).mean():.1%}",
        )


def others(data: Path) -> Figures:
    """Other things, each taught from one frame of its clip."""
    photos = _pictures(data / "stills/osie-test/images")
    for name, (clip, index, box, shown) in _LESSONS.items():
        (path,) = data.rglob(f"{clip}.mp4")
        target = foveate.Target.learn(_frame(path, index), boxes=box)
        false = np.mean([foveate.analyze(image, target=target).found for image in photos])
        hits = _found(path, target)[shown].mean()
        yield f"{name}: found in its clip, and in osie-test", _percents(hits, false)


def _frame(clip: Path, index: int) -> np.ndarray:
    with foveate.open(clip) as source:
        return next(itertools.islice(source, index, None)).image


def _percents(*shares: float) -> str:
    return ", ".join(f"{share:.1%}" for share in shares)


def _first(image: np.ndarray, mask: np.ndarray, target: object) -> tuple[bool, bool]:
    """Whether the first focus is on the mask, and whether it is a match."""
    first = foveate.analyze(image, target=target).foci[0]
    return mask[round(first.y), round(first.x)], first.target is not None


def _found(clip: Path, target: object) -> np.ndarray:
    attention = foveate.Attention(target=target)
    with foveate.open(clip) as source:
        return np.array([attention.update(frame).found for frame in source])


def _pictures(folder: Path) -> list[np.ndarray]:
    return [cv2.imread(path) for path in sorted(folder.iterdir())]


def _barrels(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    images, masks = (_pictures(data / "search/red-barrel" / part) for part in ("images", "masks"))
    return [(image, mask[..., 0] > 127) for image, mask in zip(images, masks, strict=True)]


def _box_iou(image: np.ndarray, mask: np.ndarray, target: object) -> float:
    first = foveate.analyze(image, target=target).foci[0]
    return things.iou(first.box, cv2.boundingRect(np.uint8(mask))) if first.target else 0


def _among_plain_shapes(
    image: np.ndarray, mask: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A disc, a box and a triangle, of the thing's own color and size."""
    crowded, color = image.copy(), np.median(image[mask], axis=0)
    taken = [cv2.boundingRect(np.uint8(mask))]
    width, height = np.minimum(taken[0][2:], 140).tolist()
    for shape, size in {
        "disc": (height,) * 2,
        "box": (width, height),
        "triangle": (height,) * 2,
    }.items():
        while True:
            center = rng.uniform(height, np.subtract(image.shape[1::-1], height))
            room = (*(center - 0.65 * height), 1.3 * height, 1.3 * height)
            if not any(things.iou(room, box) for box in taken) or rng.random() < 0.001:
                break
        taken.append(things.paste(crowded, center, size, things.plain(shape, color)))
    return crowded


if __name__ == "__main__":
    topics = {topic.__name__: topic for topic in (generated, red, taught, balls, skin, car, others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("topics", nargs="*", choices=topics)
    args = parser.parse_args()
    for name in args.topics or topics:
        for what, figure in topics[name](args.data):
            print(f"| {name} | {what} | {figure} |", flush=True)
