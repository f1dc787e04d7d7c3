"""Boxes from a detector's maps, in which each cell votes for the head that it lies on."""

import numpy as np

HEAT, ACROSS, DOWN, WIDTH, HEIGHT = range(5)  # a logit, the way to the middle, and the log size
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
    boxes = np.vstack([middle, size]) / [[columns], [rows], [columns], [rows]]
    found: list[list[float]] = []
    while len(found) < most and chance.any():
        best = [chance.argmax()]
        # One middle inside the other's box: the same head, or a part of it.
        same = (np.abs(middle - middle[:, best]) < np.maximum(size, size[:, best]) / 2).all(axis=0)
        weights = (chance * same) ** 2
        found.append([*(boxes @ weights / weights.sum()).tolist(), float(chance.max())])
        # What mostly lies under a surer head is that head again, seen less well.
        shared = (size + size[:, best]) / 2 - np.abs(middle - middle[:, best])
        covered = np.minimum(shared, size).clip(0).prod(axis=0) > _COVERED * size.prod(axis=0)
        chance = chance * ~(same | covered)
    return found
