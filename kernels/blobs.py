"""The connected things in a map of how well each pixel matches."""

import numpy as np

from foveate.kernels.compiled import compiled

MATCH = 128  # one half: a blob has at least one pixel this high
_JOINED = 100  # weaker pixels still join, so that shading and noise don't break a thing in two
_CORE = 0.7  # of a blob's peak. What is weaker is more likely a wall or the sky behind it.


@compiled
def blobs(match: np.ndarray) -> np.ndarray:
    """Measure each blob of a uint8 map, by its core.

    A row is: x, y of a point well inside; left, top, right, bottom, all in pixels from the map's
    corner; area; mean match in 0..1; the length of the map's edge that it touches.
    """
    runs = _runs(match, _JOINED)
    owners, peaks = _connect(runs)
    height, width = match.shape
    found = np.zeros((len(peaks), 9))
    found[:, 2], found[:, 3] = width, height
    for run in range(len(runs)):
        if owners[run] < 0:
            continue
        y, blob, floor = runs[run, 0], found[owners[run]], int(_CORE * peaks[owners[run]])
        line = match[y, runs[run, 1] : runs[run, 2]]
        area = moment = mass = 0
        for i in range(len(line)):
            inside = line[i] >= floor
            area += inside
            moment += inside * i
            mass += inside * line[i]
        if area == 0:
            continue
        left, right = runs[run, 1], runs[run, 2]
        while match[y, left] < floor:
            left += 1
        while match[y, right - 1] < floor:
            right -= 1
        blob[0] += moment + area * (runs[run, 1] + 0.5)
        blob[1] += area * (y + 0.5)
        blob[2], blob[3] = min(blob[2], left), min(blob[3], y)
        blob[4], blob[5] = max(blob[4], right), y + 1
        blob[6] += area
        blob[7] += mass / 255
        blob[8] += area if y == 0 or y == height - 1 else (left == 0) + (right == width)
    for index in range(len(found)):
        blob = found[index]
        blob[0], blob[1], blob[7] = blob[0] / blob[6], blob[1] / blob[6], blob[7] / blob[6]
        _move_inside(match, int(_CORE * peaks[index]), runs, owners, index, blob)
    return found


@compiled
def _runs(match: np.ndarray, floor: int) -> np.ndarray:
    """Each stretch of a row that is at or above the floor, as (y, start, stop, peak)."""
    height, width = match.shape
    runs, count = np.empty((height * (width // 2 + 1), 4), np.int32), 0
    for y in range(height):
        line, x, highest = match[y], 0, np.uint8(0)
        for i in range(width):
            highest = max(highest, line[i])
        while highest >= floor and x < width:
            start, peak = x, np.uint8(0)
            while x < width and line[x] >= floor:
                peak = max(peak, line[x])
                x += 1
            if x > start:
                runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, x, peak
                count += 1
            x += 1
    return runs[:count]


@compiled
def _connect(runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Join runs that touch. Returns each run's blob, or -1, and each blob's peak."""
    count = len(runs)
    parents, peaks, above = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for run in range(count):
        y, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        parents[run], peaks[run] = run, runs[run, 3]
        while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] <= start):
            above += 1
        other = above
        while runs[other, 0] < y and runs[other, 1] < stop:
            root = other
            while parents[root] != root:
                parents[root] = parents[parents[root]]
                root = parents[root]
            parents[root], peaks[run] = run, max(peaks[run], peaks[root])
            other += 1
    owners, kept, found = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for run in range(count - 1, -1, -1):  # a parent always comes after its children
        if parents[run] != run:
            owners[run] = owners[parents[run]]
        elif peaks[run] >= MATCH:
            owners[run], kept[found] = found, peaks[run]
            found += 1
        else:
            owners[run] = -1
    return owners, kept[:found]


@compiled
def _move_inside(
    match: np.ndarray,
    floor: int,
    runs: np.ndarray,
    owners: np.ndarray,
    index: int,
    blob: np.ndarray,
) -> None:
    """Move a blob's point off its centroid, if that lies in a hole or near the edge."""
    center_x, center_y = blob[0], blob[1]
    enough = min(int(0.3 * blob[6] ** 0.5), 6)
    within = blob[2] < center_x < blob[4] and _depth(match, floor, center_x, center_y, enough)
    best = -np.inf
    for run in range(len(runs)):
        if owners[run] != index:
            continue
        y, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        if within > enough and y == int(center_y) and start <= center_x < stop:
            blob[0], blob[1] = center_x, center_y
            return
    for run in range(len(runs)):
        if owners[run] != index:
            continue
        y = runs[run, 0]
        for x in range(runs[run, 1], runs[run, 2]):
            cost = 0.1 * ((x + 0.5 - center_x) ** 2 + (y + 0.5 - center_y) ** 2) ** 0.5
            if enough + 1 - cost > best and match[y, x] >= floor:
                merit = _depth(match, floor, x, y, enough) - cost
                if merit > best:
                    best, blob[0], blob[1] = merit, x + 0.5, y + 0.5


@compiled
def _depth(match: np.ndarray, floor: int, across: float, down: float, limit: int) -> int:
    """How many steps from a place, in the worst of eight directions, to fall below the floor."""
    x, y = int(across), int(down)
    room = min(x, y, match.shape[1] - 1 - x, match.shape[0] - 1 - y, limit)
    for step in range(room + 1):
        for dy in (-step, 0, step):
            if min(match[y + dy, x - step], match[y + dy, x], match[y + dy, x + step]) < floor:
                return step
    return room + 1
