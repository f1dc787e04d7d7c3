"""Matching gaze to the pictures and clips that it was recorded on."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from foveate import sources
from foveate.scoring.table import tidy, where

log = logging.getLogger("foveate")


DEGREES = 32  # the long side's visual angle, unless given: a desktop screen at arm's length
_MOSTLY_ON = 0.75  # with less of the gaze on the pictures, its coordinates are not theirs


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


def find_stimuli(
    gaze: np.ndarray,
    media: Path,
    *,
    pixels_per_degree: float | None,
    screen: tuple[int, int] | None,
    normalized: bool,
) -> list[Stimulus]:
    """Open every stimulus that the gaze names, so that a fault shows before any scoring."""
    if not normalized and np.percentile(np.abs([gaze["x"], gaze["y"]]), 90) <= 1:
        raise ValueError("x and y look like fractions of the picture, not pixels: add --normalized")
    files = _files(media)
    paths = {
        name: _locate(gaze[rows[0]], media, files)
        for name, rows in groups(gaze["stimulus"]).items()
    }
    stimuli, off = [], 0
    for path, rows in groups(map(paths.get, gaze["stimulus"])).items():
        assert path
        with sources.open(path) as source:
            size_wh = next(iter(source)).size_wh
        own = gaze[rows]
        scale = _to_pixels(own, size_wh, screen, normalized)
        degree = pixels_per_degree / scale if pixels_per_degree else max(size_wh) / DEGREES
        # A tracker is good to about a degree, so gaze that near the edge is taken to be on it.
        on = np.ones(len(own), bool)
        for axis, side in zip("xy", size_wh, strict=True):
            on &= (own[axis] >= -degree) & (own[axis] <= side + degree)
        off += int((~on).sum())
        if on.any():
            name = own["stimulus"][0] or path.name
            own = _in_order(own[on], source.still)
            stimuli.append(Stimulus(name, path, source.still, size_wh, degree, own))
    if off > (1 - _MOSTLY_ON) * len(gaze):
        raise ValueError(
            f"{off} of {len(gaze)} samples lie off their pictures: x and y must be pixels of the "
            "file; if they are the screen's, give its size, as in --screen 1920x1080"
        )
    if off:
        log.info("Left out %d samples that lie off their pictures", off)
    return stimuli


def _files(media: Path) -> dict[str, list[Path]]:
    """The files in a folder and its subfolders, by name and by stem, whatever the letter case."""
    if not media.exists():
        raise FileNotFoundError(f"there is no file or folder named '{media}': check the path")
    files = defaultdict(list)
    for path in [*media.glob("*"), *media.glob("*/*")] if media.is_dir() else [media]:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt") and path.is_file():
            for key in {_plain(path.name), _plain(path.stem)}:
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
    found = files.get(_plain(written.name), [])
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


def _plain(name: str) -> str:
    return tidy(name).casefold()


def _to_pixels(
    gaze: np.ndarray, size_wh: tuple[int, int], screen: tuple[int, int] | None, normalized: bool
) -> float:
    """Move gaze into a picture that filled the screen as far as its shape let it. Give the zoom."""
    screen = screen or size_wh
    scale = min(screen[0] / size_wh[0], screen[1] / size_wh[1])
    for axis, shown, side in zip("xy", screen, size_wh, strict=True):
        from_edge = gaze[axis] * shown if normalized else gaze[axis] + 0.5
        gaze[axis] = (from_edge - (shown - side * scale) / 2) / scale - 0.5
    return scale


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
