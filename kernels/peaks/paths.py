"""How alike two scanpaths are. A path is an array of complex places, in order."""

import numpy as np

from foveate.kernels.compiled import compiled

FIRST_PLACES = 5  # that `in_common` compares
_THRESHOLD = 3.5  # ScanMatch's: bins apart at which two fixations no longer add to the score


@compiled
def in_common(a: np.ndarray, b: np.ndarray, near: float) -> float:
    """Of each path's first places, the most that both visit in the same order."""
    a, b = first_places(a, near), first_places(b, near)
    gains = _distances(a, b)
    for i in range(len(a)):
        for j in range(len(b)):
            gains[i, j] = gains[i, j] < near
    return _needleman_wunsch(gains)


@compiled
def scanmatch(a: np.ndarray, b: np.ndarray) -> float:
    """Cristino and others' (2010) score of two paths of bins, with no gap penalty."""
    gains = _distances(a, b)
    for i in range(len(a)):
        for j in range(len(b)):
            gains[i, j] = 1 - gains[i, j] / _THRESHOLD
    return _needleman_wunsch(gains) / max(len(a), len(b))


@compiled
def multimatch(a: np.ndarray, b: np.ndarray, diagonal: float, out: np.ndarray) -> None:
    """Dewhurst and others' (2012) shape, direction, length and position, with no simplification.

    Each path needs two saccades, or all four are NaN.
    """
    if min(len(a), len(b)) < 3:
        out[:] = np.nan
        return
    u, v = _saccades(a), _saccades(b)
    rows, columns = len(u), len(v)
    costs, totals = _distances(u, v), np.full((rows + 1, columns + 1), np.inf)
    totals[0, 0] = 0
    for i in range(rows):
        for j in range(columns):
            totals[i + 1, j + 1] = costs[i, j] + min(
                totals[i, j], totals[i, j + 1], totals[i + 1, j]
            )

    differences, count = np.empty((4, rows + columns)), 0
    i, j = rows - 1, columns - 1
    while i >= 0:  # back along the cheapest pairing
        turn = abs(np.arctan2(u[i].imag, u[i].real) - np.arctan2(v[j].imag, v[j].real))
        differences[0, count] = costs[i, j] / (2 * diagonal)
        differences[1, count] = min(turn, 2 * np.pi - turn) / np.pi
        differences[2, count] = abs(_length(u[i]) - _length(v[j])) / diagonal
        differences[3, count] = _length(a[i] - b[j]) / diagonal
        count += 1
        both, up, left = totals[i, j], totals[i, j + 1], totals[i + 1, j]
        i, j = i - (min(both, up) <= left), j - (min(both, left) <= up or both <= min(up, left))
    for k in range(4):
        out[k] = 1 - _median_in_place(differences[k, :count])


@compiled
def compare_pairs(
    places: np.ndarray,
    bins: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    near: float,
    diagonal: float,
) -> np.ndarray:
    """`in_common`, `scanmatch` and `multimatch` in a row for each pair of paths' numbers.

    The paths lie end to end, and `starts` has where each begins, and then where the last ends.
    """
    scores = np.empty((len(pairs), 6))
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        a, b = slice(starts[i], starts[i + 1]), slice(starts[j], starts[j + 1])
        scores[k, 0] = in_common(places[a], places[b], near)
        scores[k, 1] = scanmatch(bins[a], bins[b])
        multimatch(places[a], places[b], diagonal, scores[k, 2:])
    return scores


@compiled
def first_places(path: np.ndarray, near: float) -> np.ndarray:
    """A fixation near an earlier place is no new one, so that staring earns nothing."""
    kept, count = np.empty(FIRST_PLACES, np.complex128), 0
    for place in path:
        new = count < FIRST_PLACES
        for k in range(count):
            new = new and _length(place - kept[k]) >= near
        if new:
            kept[count] = place
            count += 1
    return kept[:count]


@compiled
def _saccades(path: np.ndarray) -> np.ndarray:
    jumps = np.empty(len(path) - 1, np.complex128)
    for i in range(len(jumps)):
        jumps[i] = path[i + 1] - path[i]
    return jumps


@compiled
def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    distances = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            distances[i, j] = _length(a[i] - b[j])
    return distances


@compiled
def _length(vector: complex) -> float:
    """Several times as fast as `abs`, which guards against an overflow that pixels can't cause."""
    return np.sqrt(vector.real**2 + vector.imag**2)


@compiled
def _needleman_wunsch(gains: np.ndarray) -> float:
    """The highest sum of gains over pairs that keep their order. A gap costs nothing."""
    rows, columns = gains.shape
    best = np.zeros((rows + 1, columns + 1))
    for i in range(rows):
        for j in range(columns):
            best[i + 1, j + 1] = max(best[i, j] + gains[i, j], best[i, j + 1], best[i + 1, j])
    return best[-1, -1]


@compiled
def _median_in_place(values: np.ndarray) -> float:
    """By insertion, which for a dozen values is quicker than NumPy's, to compile and to run."""
    for end in range(1, len(values)):
        k = end
        while k and values[k - 1] > values[k]:
            values[k - 1], values[k] = values[k], values[k - 1]
            k -= 1
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
