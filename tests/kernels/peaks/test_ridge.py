"""The best path, against trying every path."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.kernels.peaks.ridge import best_path

STEPS, PLACES, SPEEDS, LEAST_JUMP = 5, 4, 3, 2


def earnings(path, worth, opening, changes, jumps):
    def from_speed(speed):
        total = worth[0, path[0]] - opening[speed, path[0]]
        for step in range(1, STEPS):
            move = path[step] - path[step - 1]
            if abs(move) < LEAST_JUMP:
                cost, speed = changes[speed, move + 1], move + 1
            else:
                cost = jumps[step, path[step]] if speed == 1 else np.inf
            total += worth[step, path[step]] - cost
        return total

    return max(map(from_speed, range(SPEEDS)))


@given(st.integers(0, 2**32 - 1))
def test_no_path_earns_more(seed):
    random = np.random.default_rng(seed)
    shapes = (STEPS, PLACES), (SPEEDS, PLACES), (SPEEDS, SPEEDS), (STEPS, PLACES)
    problem = [random.random(shape, np.float32) for shape in shapes]
    problem[0] *= 3
    problem[2][0, 2] = 1e30
    path, jumped = best_path(*problem, LEAST_JUMP)
    every = itertools.product(range(PLACES), repeat=STEPS)
    assert earnings(path, *problem) >= max(earnings(other, *problem) for other in every) - 1e-4
    assert jumped[1:].tolist() == (np.abs(np.diff(path)) >= LEAST_JUMP).tolist()
