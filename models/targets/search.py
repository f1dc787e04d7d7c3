"""Search: the top-down map, and the things in a frame that match a target."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import cv2
import numpy as np

from foveate.kernels.peaks.blobs import MATCH
from foveate.kernels.pixels.grids import centers
from foveate.models.catalog import TOP_DOWN
from foveate.models.cue import Cue, Percept, Sight
from foveate.models.frame import Frame, Size
from foveate.models.geometry.region import Region
from foveate.models.geometry.scene_motion import STILL
from foveate.models.geometry.sizes import working_size
from foveate.models.settings import Settings
from foveate.models.targets.doubts import is_doubtful
from foveate.models.targets.pursuit import Pursuit
from foveate.models.targets.recognition import Watch, overlap
from foveate.models.targets.survey import BRIEF, CLOSE, Survey
from foveate.models.targets.target import Target

MOST_MATCHES = 8
_CANDIDATES = 12  # the most close looks for one color
_LEADERS = 2  # the likeliest of them get the closest
_SEEKING, _FOLLOWING = 7.5, 5.0  # surveys a second, with no match in view and with one
_WATCHING = 10.0  # the first, for a taught thing, which may look like itself for only a moment
_GLANCE = 4.0  # the pull of a near miss at full weight, where bottom-up saliency peaks at 1
_SAME_THING = 0.4  # the overlap from which two matches are one


class ColorSearch(Cue):
    """It surveys the whole frame several times a second, and when a match comes, goes or darts."""

    reads_pixels = True
    reach = 0.06

    _pursuit: Pursuit
    _top_down: np.ndarray

    def __init__(self) -> None:
        self._watches: dict[Target, Watch] = {}
        self._since = STILL  # the camera's motion since the last survey

    def size(self, size_wh: Size, settings: Settings) -> Size | None:
        return working_size(size_wh) if color_targets(settings) else None

    def look(self, sight: Sight) -> Percept:
        targets = color_targets(sight.settings)
        survey = Survey(sight.frame, sight.image, sight.settings.min_size, sight.keep)
        maps = {target: survey.match(target.table) for target in targets}
        kept = {} if sight.anew or sight.earlier.cut else self._watches
        self._watches = {
            target: kept.get(target)
            or Watch(target.name, target.table, target.looks, target.strictness)
            for target in targets
            if target.looks
        }
        motion, self._since = self._since.then(sight.earlier.motion), STILL
        alike = [
            region
            for target, watch in self._watches.items()
            for region in watch.find(survey, maps[target], sight.time or 0, motion)
        ]
        things = [region for region in alike if region.target]
        colors = _colored(survey, {t: match for t, match in maps.items() if not t.looks})
        found: list[Region] = []
        for region in (*best_first(things), *best_first(list(colors))):
            if len(found) < MOST_MATCHES and not any(_repeats(region, one) for one in found):
                found.append(region)
        width, height = working_size(sight.frame.size_wh)
        top_down = _top_down(reduce(np.maximum, maps.values()), found, (width // 2, height // 2))
        percept = Percept({TOP_DOWN: top_down}, matches=tuple(best_first(found)))
        if alike and not found:  # the likeliest is worth a look, though it is not found
            pull = _GLANCE * sight.settings.weight * _spot(best_first(alike)[0], top_down.shape)
            percept.pulls[TOP_DOWN] = pull
        if sight.time is not None:
            tables = {target.name: target.table for target in targets}
            self._pursuit = Pursuit(sight.frame, survey.light, tables, percept.matches)
            self._top_down, seeking = top_down, _WATCHING if self._watches else _SEEKING
            self.rate = _FOLLOWING if found else seeking
        return percept

    def follow(self, last: Percept, frame: Frame, earlier: Percept) -> Percept | None:
        pairs = None if earlier.onset else self._pursuit.step(frame, earlier.motion)
        if pairs is None:
            return None
        self._since = self._since.then(earlier.motion)
        shown, matches = _moved(self._top_down, pairs), tuple(now for _, now in pairs)
        return Percept({TOP_DOWN: shown}, pulls=last.pulls, matches=matches)


def color_targets(settings: Settings) -> list[Target]:
    return [target for target in settings.target if isinstance(target, Target)]


def best_first(regions: list[Region]) -> list[Region]:
    return sorted(regions, key=lambda region: -region.score)


def matches_best(match: np.ndarray, maps: Sequence[np.ndarray], region: Region) -> bool:
    """Whether a thing's point is truest in this map, since it belongs to one target only."""
    cell = int(region.y * match.shape[0]), int(region.x * match.shape[1])
    return max(maps, key=lambda other: other.item(cell)) is match


def _colored(survey: Survey, maps: dict[Target, np.ndarray]) -> Iterator[Region]:
    for target, match in maps.items():
        room = MOST_MATCHES
        for rank, blob in enumerate(survey.blobs(match, _CANDIDATES)):
            if len(maps) > 1 and not matches_best(match, list(maps.values()), blob.region):
                continue
            shape = survey.shape(blob, target.table, CLOSE if rank < _LEADERS else BRIEF)
            if shape and not is_doubtful(blob, shape, target, survey):
                yield shape.region._replace(target=target.name)
                if not (room := room - 1):
                    break


def _repeats(region: Region, earlier: Region) -> bool:
    return earlier.holds(region.x, region.y) and overlap(region, earlier) > _SAME_THING


def _spot(region: Region, shape: tuple[int, ...]) -> np.ndarray:
    """A bell of height 1 on a region."""
    y, x = (centers(side) + 0.5 for side in shape)
    across = np.exp(-((3 * (x - region.x) / (region.right - region.left)) ** 2))
    down = np.exp(-((3 * (y - region.y) / (region.bottom - region.top)) ** 2))
    return np.outer(down, across).astype(np.float32)


def _moved(top_down: np.ndarray, pairs: list[tuple[Region, Region]]) -> np.ndarray:
    """The map with each match's patch where that match is now."""
    (rows, columns), moved = top_down.shape, top_down
    for old, new in pairs:
        dx, dy = round((new.x - old.x) * columns), round((new.y - old.y) * rows)
        if dx or dy:
            moved = top_down.copy() if moved is top_down else moved
            left, right = max(int(old.left * columns), -dx), math.ceil(old.right * columns)
            top, bottom = max(int(old.top * rows), -dy), math.ceil(old.bottom * rows)
            moved[top:bottom, left:right] = 0
            patch = top_down[top : min(bottom, rows - dy), left : min(right, columns - dx)]
            moved[top + dy :, left + dx :][: len(patch), : patch.shape[1]] = patch
    return moved


def _top_down(match: np.ndarray, found: list[Region], size_wh: Size) -> np.ndarray:
    """The color of the matches as it is, and that of everything else scaled to below one half."""
    match = np.asarray(cv2.resize(match, size_wh, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    rows, columns = match.shape
    shown = match >> 1
    for x, y, left, top, right, bottom, *_ in found:
        cells = np.s_[
            int(top * rows) : math.ceil(bottom * rows),
            int(left * columns) : math.ceil(right * columns),
        ]
        shown[cells] = match[cells]
        point = int(y * rows), int(x * columns)  # a small match may lie between cells
        shown[point] = max(shown.item(point), MATCH)
    return shown / np.float32(255)
