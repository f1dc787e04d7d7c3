"""Boxes from a detector's maps, in which each cell votes for the head that it lies on."""

import numpy as np

from foveate.kernels.compiled import compiled

HEAT, ACROSS, DOWN, WIDTH, HEIGHT = range(5)  # a logit, the way to the middle, and the log size
_SIZE, _CHANCE = 2, 4  # where these follow the middle, in a vote's row and in a box's
_COVERED = 0.45  # of a box


def voted_boxes(votes: np.ndarray, least: float, most: int) -> list[list[float]]:
    """Up to `most` rows of x, y, width and height, as fractions of the map, and a chance.

    The surest come first. Cells whose logit is under `least` have no vote.
    """
    _, rows, columns = votes.shape
    down, across = np.nonzero(votes[HEAT] > least)
    cast = votes[:, down, across]
    chance, size = 1 / (1 + np.exp(-cast[HEAT])), np.exp(cast[WIDTH:])
    middle = np.array([across, down]) + 0.5 + cast[ACROSS:WIDTH] * size
    found = np.empty((most, _CHANCE + 1))
    count = _fill_merged(np.vstack([middle, size, chance]).T.copy(), found)
    return (found[:count] / (columns, rows, columns, rows, 1)).tolist()


@compiled
def _fill_merged(cast: np.ndarray, found: np.ndarray) -> int:
    """Merge the votes for each head in turn, and use them up. Returns how many heads there are."""
    for head in range(len(found)):
        best, total = 0, 0.0
        for i in range(len(cast)):
            best = i if cast[i, _CHANCE] > cast[best, _CHANCE] else best
        if not (len(cast) and cast[best, _CHANCE]):
            return head
        for k in range(_CHANCE):
            found[head, k] = 0
        found[head, _CHANCE] = cast[best, _CHANCE]
        for i in range(len(cast)):
            same, covered = True, 1.0
            for axis in range(2):
                gap = abs(cast[i, axis] - cast[best, axis])
                own, other = cast[i, _SIZE + axis], cast[best, _SIZE + axis]
                same &= gap < max(own, other) / 2  # one's middle lies inside the other's box
                covered *= max(min((own + other) / 2 - gap, own), 0.0) / own
            weight = same * cast[i, _CHANCE] ** 2
            total += weight
            for k in range(_CHANCE):
                found[head, k] += weight * cast[i, k]
            # What mostly lies under a surer head is that head again, seen less well.
            if same or covered > _COVERED:
                cast[i, _CHANCE] = 0
        for k in range(_CHANCE):
            found[head, k] /= total
    return len(found)
