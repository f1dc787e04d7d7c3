"""The connected things in a map of how well each pixel matches."""

import numpy as np

from foveate.kernels.compiled import compiled

MATCH = 128  # one half: a blob has at least one pixel this high
JOINED = 77  # weaker pixels still join, so that glare, shade and noise don't break a thing up
CORE = 0.7  # of a blob's peak. What is weaker is more likely a wall or the sky behind it.


# The columns of a blob's row. Places are in pixels from the map's corner.
X, Y = 0, 1  # a point well inside
LEFT, TOP, RIGHT, BOTTOM = 2, 3, 4, 5
AREA, MEAN = 6, 7  # the second is the mean match, in 0..1
EDGE = 8  # the length of the map's edge that it touches
FLOOR = 9  # the weakest match in its core
OUTER = 10  # four columns: the box of its weak pixels too
COLUMNS = 14


@compiled
def blobs(match: np.ndarray, joined: int) -> tuple[np.ndarray, np.ndarray]:
    """Measure each blob of a uint8 map, by its core. Pixels from `joined` up hold it together.

    Returns a row for each, and a map in which each core has its row's number, counted from 1.
    """
    runs = _runs(match, joined)
    owners, peaks = _connect(runs)
    height, width = match.shape
    found, cores = np.zeros((len(peaks), COLUMNS)), np.zeros((height, width), np.int32)
    for index in range(len(found)):
        found[index, LEFT] = found[index, OUTER] = width
        found[index, TOP] = found[index, OUTER + 1] = height
        found[index, FLOOR] = max(int(CORE * peaks[index]), joined)
    for run in range(len(runs)):
        index, y, start, stop = owners[run], runs[run, 0], runs[run, 1], runs[run, 2]
        if index < 0:
            continue
        blob, floor = found[index], int(found[index, FLOOR])
        widen_in_place(blob[OUTER:], (float(start), float(y), float(stop), y + 1.0))
        if runs[run, 3] < floor:
            continue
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
        widen_in_place(blob[LEFT:], (float(start), float(y), float(stop), y + 1.0))
        blob[X] += moment + area * (start + 0.5)
        blob[Y] += area * (y + 0.5)
        blob[AREA] += area
        blob[MEAN] += mass / 255
        blob[EDGE] += area if y == 0 or y == height - 1 else (start == 0) + (stop == width)
    for index in range(len(found)):
        blob = found[index]
        for column in (X, Y, MEAN):
            blob[column] /= blob[AREA]
        move_inside_in_place(cores, np.int32(index + 1), blob)
    return found, cores


@compiled
def widen_in_place(box: np.ndarray, other: tuple[float, float, float, float]) -> None:
    """Make the box at the start of an array hold another: left, top, right and bottom."""
    for side in range(2):
        box[side], box[side + 2] = min(box[side], other[side]), max(box[side + 2], other[side + 2])


@compiled
def merit(blob: np.ndarray, half_area: float) -> float:
    """From 0.5 to 1: highest for a thing that is true in color, large, solid and whole.

    One of `half_area` gets half the credit for size.
    """
    area = blob[AREA]
    purity = max(2 * blob[MEAN] - 1, 0.0)
    size = area / (area + half_area)
    solidity = min(area / ((blob[RIGHT] - blob[LEFT]) * (blob[BOTTOM] - blob[TOP])), 1.0)
    backdrop = blob[EDGE] ** 2 / area  # 1 for a square at the frame's edge, about 10 for the sky
    return 0.5 + 0.5 * (0.2 + 0.8 * purity) * size * solidity**0.3 / (1 + 0.2 * backdrop)


@compiled
def ranked(found: np.ndarray, half_area: float, most: int) -> np.ndarray:
    """The numbers of the rows with the most merit, best first. Rows with no area are left out."""
    merits, count = np.zeros(len(found)), 0
    for index in range(len(found)):
        if found[index, AREA]:
            merits[index], count = merit(found[index], half_area), count + 1
    order = np.empty(min(most, count), np.int64)
    for place in range(len(order)):
        order[place] = merits.argmax()
        merits[order[place]] = 0
    return order


@compiled
def _runs(match: np.ndarray, joined: int) -> np.ndarray:
    """Each stretch of a row that may belong to a blob, as (y, start, stop, peak)."""
    height, width = match.shape
    runs, count = np.empty((height * (width // 2 + 1), 4), np.int32), 0
    for y in range(height):
        line, x, highest = match[y], 0, np.uint8(0)
        for i in range(width):
            highest = max(highest, line[i])
        while highest >= joined and x < width:
            start, peak = x, np.uint8(0)
            while x < width and line[x] >= joined:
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
def move_inside_in_place(cores: np.ndarray, label: np.int32, blob: np.ndarray) -> None:
    """Move a blob's point off its centroid, if that lies in a hole or near the outline."""
    center_x, center_y = blob[X], blob[Y]
    enough = min(int(0.25 * blob[AREA] ** 0.5), 4) + 1
    best = float(_depth(cores, label, int(center_x), int(center_y), enough)) or -np.inf
    if best == enough:
        return
    for y in range(int(blob[TOP]), int(blob[BOTTOM])):
        for x in range(int(blob[LEFT]), int(blob[RIGHT])):
            if cores[y, x] == label:
                cost = 0.1 * ((x + 0.5 - center_x) ** 2 + (y + 0.5 - center_y) ** 2) ** 0.5
                if enough - cost > best:
                    worth = _depth(cores, label, x, y, enough) - cost
                    if worth > best:
                        best, blob[X], blob[Y] = worth, x + 0.5, y + 0.5


@compiled
def _depth(cores: np.ndarray, label: np.int32, x: int, y: int, limit: int) -> int:
    """How many steps it takes to leave a blob, in the worst of eight directions."""
    room = min(x + 1, y + 1, cores.shape[1] - x, cores.shape[0] - y, limit)
    for step in range(room):
        for i in range(9):
            if cores[y + (i // 3 - 1) * step, x + (i % 3 - 1) * step] != label:
                return step
    return room
