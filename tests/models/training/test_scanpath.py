import numpy as np
import pytest

from foveate.models.selection.places import cells
from foveate.models.selection.saccades import Choices, centered, logits
from foveate.models.training.scanpath import Viewing, fit_typical, fit_viewer


def test_a_viewer_with_known_habits_is_recovered():
    random, known = np.random.default_rng(0), {"height": 0.8, "length": -4.0, "horizontal": 0.7}
    places, seen = centered(cells((12, 16)), (4, 3)), []
    for _ in range(150):
        grid, path = Choices(places, random.random(192) ** 4, np.zeros(192)), np.zeros(0, complex)
        for _ in range(10):
            drawn = (logits(grid, path, known) + random.gumbel(size=192)).argmax()
            path = np.append(path, places[drawn])
        seen.append(Viewing(grid, grid, [path], held_out=True))
    fitted = fit_viewer(seen, random)
    grid, path = seen[0].cells, seen[0].paths[0][:3]
    assert np.corrcoef(logits(grid, path, fitted), logits(grid, path, known))[0, 1] > 0.98
    assert fitted["horizontal"] == pytest.approx(0.7, abs=0.15)


def test_the_typical_path_learns_that_viewers_go_to_the_nearest_place():
    random, seen = np.random.default_rng(0), []
    for _ in range(25):
        places = random.uniform(-0.5, 0.5, (10, 2)) @ [1, 0.75j]
        path, rest = [places[0]], list(places[1:])
        while rest:
            path.append(rest.pop(np.argmin(np.abs(np.subtract(rest, path[-1])))))
        offered = Choices(places, random.uniform(0.8, 1, 10), np.ones(10))
        seen.append(Viewing(offered, offered, [np.array(path)], held_out=False))
    assert fit_typical(seen, random)["length"] < -1
