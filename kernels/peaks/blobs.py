"""The connected things in a map of how well each pixel matches."""

import numpy as np

from foveate.kernels.compiled import compiled

MATCH = 128  # one half: a blob has at least one pixel this high
_JOINED = 77  # weaker pixels still join, so that glare, shade and noise don't break a thing up
_CORE = 0.7  # of a blob's peak. What is weaker is more likely a wall or the sky behind it.


@compiled
def blobs(match: np.ndarray) -> np.ndarray:
    """Measure each blob of a uint8 map, by its core.

    A row is: x, y of a point well inside; left, top, right, bottom, all in pixels from the map's
    corner; area; mean match in 0..1; the length of the map's edge that it touches.
    """
    runs = _runs(match)
    owners, peaks = _connect(runs)
    height, width = match.shape
    found, cores = np.zeros((len(peaks), 9)), np.zeros((height, width), np.int16)
    for run in range(len(runs)):
        index, y, start, stop = owners[run], runs[run, 0], runs[run, 1], runs[run, 2]
        if index < 0 or runs[run, 3] < _CORE * peaks[index]:
            continue
        blob, floor = found[index], int(_CORE * peaks[index])
        while match[y, start] < floor:
            start += 1
        while match[y, stop - 1] < floor:
            stop -= 1
        line, labels = match[y, start:stop], cores[y, start:stop]
        area = moment = mass = 0
        for i in range(len(line)):
            inside = line[i] >= floor
            labels[i] = inside * (index + 1)
            area += inside
            moment += inside * i
            mass += inside * line[i]
        if blob[6] == 0:
            blob[2], blob[3] = start, y
        blob[0] += moment + area * (start + 0.5)
        blob[1] += area * (y + 0.5)
        blob[2], blob[4], blob[5] = min(blob[2], start), max(blob[4], stop), y + 1
        blob[6] += area
        blob[7] += mass / 255
        blob[8] += area if y == 0 or y == height - 1 else (start == 0) + (stop == width)
    for index in range(len(found)):
        blob = found[index]
        blob[0], blob[1], blob[7] = blob[0] / blob[6], blob[1] / blob[6], blob[7] / blob[6]
        _move_inside(cores, index + 1, blob)
    return found


@compiled
def _runs(match: np.ndarray) -> np.ndarray:
    """Each stretch of a row that may belong to a blob, as (y, start, stop, peak)."""
    height, width = match.shape
    runs, count = np.empty((height * (width // 2 + 1), 4), np.int32), 0
    for y in range(height):
        line, x, highest = match[y], 0, np.uint8(0)
        for i in range(width):
            highest = max(highest, line[i])
        while highest >= _JOINED and x < width:
            start, peak = x, np.uint8(0)
            while x < width and line[x] >= _JOINED:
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
def _move_inside(cores: np.ndarray, label: int, blob: np.ndarray) -> None:
    """Move a blob's point off its centroid, if that lies in a hole or near the outline."""
    center_x, center_y = blob[0], blob[1]
    enough = min(int(0.25 * blob[6] ** 0.5), 4) + 1
    best = float(_depth(cores, label, int(center_x), int(center_y), enough)) or -np.inf
    if best == enough:
        return
    for y in range(int(blob[3]), int(blob[5])):
        for x in range(int(blob[2]), int(blob[4])):
            if cores[y, x] == label:
                cost = 0.1 * ((x + 0.5 - center_x) ** 2 + (y + 0.5 - center_y) ** 2) ** 0.5
                if enough - cost > best:
                    merit = _depth(cores, label, x, y, enough) - cost
                    if merit > best:
                        best, blob[0], blob[1] = merit, x + 0.5, y + 0.5


@compiled
def _depth(cores: np.ndarray, label: int, x: int, y: int, limit: int) -> int:
    """How many steps it takes to leave a blob, in the worst of eight directions."""
    room = min(x + 1, y + 1, cores.shape[1] - x, cores.shape[0] - y, limit)
    for step in range(room):
        for i in range(9):
            if cores[y + (i // 3 - 1) * step, x + (i % 3 - 1) * step] != label:
                return step
    return room
