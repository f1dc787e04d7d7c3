"""Matching gaze to the pictures and clips that it was recorded on."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import ExifTags, Image

from foveate import sources
from foveate.scoring.screen import Screen
from foveate.scoring.table import tidy, where
from foveate.sources.pictures import is_still, open_picture, reading

log = logging.getLogger("foveate")


DEGREES = 32  # the long side's visual angle, unless given: a desktop screen at arm's length
_SIDEWAYS = (5, 6, 7, 8)  # of EXIF's orientations


@dataclass(frozen=True)
class Stimulus:
    name: str  # as the table has it
    path: Path
    still: bool
    size_wh: tuple[int, int]
    degree: float  # in its pixels
    gaze: np.ndarray  # GAZE records, with x and y in its pixels

    def points(self, gaze: np.ndarray) -> np.ndarray:
        """Some of its gaze, as fractions of the frame."""
        return (np.column_stack([gaze["x"], gaze["y"]]) + 0.5) / self.size_wh


def groups[Key: Hashable](keys: Iterable[Key]) -> dict[Key, np.ndarray]:
    """The indices that have each key, in order of first appearance."""
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return {key: np.array(members) for key, members in indices.items()}


def viewings(gaze: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
    """The rows of each subject and trial."""
    return groups(zip(gaze["subject"].tolist(), gaze["trial"].tolist(), strict=True))


def find_stimuli(
    gaze: np.ndarray,
    media: Path,
    screen: Screen,
    pixels_per_degree: float | None,
    apart: Path | None = None,
) -> list[Stimulus]:
    """Open every stimulus that the gaze names, so that a fault shows before any scoring.

    None is looked for in the folder `apart`.
    """
    screen.check(gaze)
    files = _files(media, apart)
    shown = defaultdict(list)
    for rows in groups(gaze["stimulus"]).values():
        shown[_locate(gaze[rows[0]], media, files)].append(rows)
    stimuli, points, sides = [], [], []
    for path, parts in shown.items():
        still, size_wh = _glance(path)
        own = gaze[np.sort(np.concatenate(parts))]
        zoom = screen.into_pixels(own, size_wh)
        degree = pixels_per_degree / zoom if pixels_per_degree else max(size_wh) / DEGREES
        # A tracker is good to about a degree, so gaze that near the edge is taken to be on it.
        pixels = np.column_stack([own["x"], own["y"]])
        off = (pixels > np.add(size_wh, degree)).astype(int) - (pixels < -degree)
        points.append(pixels / size_wh)
        sides.append(off)
        if (on := ~off.any(axis=1)).any():
            name = own["stimulus"][0] or path.name
            stimuli.append(Stimulus(name, path, still, size_wh, degree, _in_order(own[on], still)))
    off = np.vstack(sides)
    screen.check_fit(gaze, np.vstack(points), off, len(shown))
    if off.any():
        log.info("Left out %d samples that lie off their pictures", off.any(axis=1).sum())
    return stimuli


def plain(name: str) -> str:
    return tidy(name).casefold()


def _glance(path: Path) -> tuple[bool, tuple[int, int]]:
    """Whether it is a still, and its upright size. For the usual formats, the header tells."""
    if is_still(path):
        with open_picture(path) as picture, reading(path):
            if picture.format in ("JPEG", "MPO", "PNG", "WEBP", "BMP"):
                # PNG's own method would decode the pixels, to look behind them too.
                turned = Image.Image.getexif(picture).get(ExifTags.Base.Orientation) in _SIDEWAYS
                width, height = picture.size
                return True, (height, width) if turned else (width, height)
    with sources.open(path) as source:
        return source.still, next(iter(source)).size_wh


def _files(media: Path, apart: Path | None) -> dict[str, list[Path]]:
    """The files in a folder and its subfolders, by name and by stem, whatever the letter case."""
    if not media.exists():
        raise FileNotFoundError(f"there is no file or folder named '{media}': check the path")
    paths = [media]
    if media.is_dir():
        folders = [f for f in media.glob("*/") if not (apart and f.samefile(apart))]
        paths = [path for folder in (media, *folders) for path in folder.glob("*")]
    files = defaultdict(list)
    for path in paths:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".npy") and path.is_file():
            for key in {plain(path.name), plain(path.stem)}:
                files[key].append(path)
    return files


def _locate(record: np.void, media: Path, files: dict[str, list[Path]]) -> Path:
    if not record["stimulus"]:
        if media.is_dir():
            raise ValueError(
                f"{record['file']} has no image or clip column: name the one picture or clip "
                "after it, or the column with --column stimulus=NAME"
            )
        return media
    written = PureWindowsPath(record["stimulus"])  # which splits at either slash
    found = files.get(plain(written.name), [])
    if len(found) != 1 and (exact := media / written.as_posix()).is_file():
        return exact
    if len(found) > 1:
        raise ValueError(
            f"{where(record)}: {written.name!r} could be {' or '.join(map(str, sorted(found)))}: "
            "name the folder of the right ones after the table, or write more of the path"
        )
    if not found:
        raise FileNotFoundError(
            f"{where(record)}: there is no picture or clip {record['stimulus']!r} in {media}: "
            "name their folder after the table, or delete the row"
        )
    return found[0]


def _in_order(gaze: np.ndarray, still: bool) -> np.ndarray:
    """Sorted by time. On a picture, a fixation that is repeated for each sample counts once."""
    if still:
        fields = ("subject", "trial", "target", "order", "x", "y")  # a NaN order equals no other
        repeats = np.all([gaze[name][1:] == gaze[name][:-1] for name in fields], axis=0)
        gaze = gaze[np.append(True, ~repeats)]
    else:
        timed = ~np.isnan(gaze["time" if np.isnan(gaze["frame"]).all() else "frame"])
        if not timed.any():
            raise ValueError(
                f"{where(gaze[0])}: gaze on a clip needs a frame or a time column: "
                "add one, or name it with --column time=NAME"
            )
        if not timed.all():
            log.info("%s: left out %d samples with no time", where(gaze[~timed][0]), (~timed).sum())
        gaze = gaze[timed]
    keys = [gaze[name] for name in ("time", "frame", "order") if not np.isnan(gaze[name]).any()]
    return gaze[np.lexsort(keys)] if keys else gaze
