"""The closed loop of docs/examples/pan_tilt.py."""

import math
import runpy
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import foveate

SCRIPT = str(Path(__file__).parents[1] / "docs" / "examples" / "pan_tilt.py")
example = SimpleNamespace(**runpy.run_path(SCRIPT))


@pytest.fixture(scope="module")
def steps():
    return list(example.follow(example.panorama()))


def test_it_saccades_around_then_centers_the_ball_and_stays(steps):
    found = [result.found for *_, result in steps]
    assert found == sorted(found) and 30 < found.index(True) < 30 * 30
    assert max(math.dist(a[:2], b[:2]) for a, b in pairwise(steps)) > math.radians(9.9)
    assert all(math.dist(step[:2], example.BALL) < 0.01 for step in steps[-20:])
    assert len({result.foci[0].id for *_, result in steps if result.found}) == 1


def test_its_own_turning_does_not_read_as_motion_or_as_a_cut(steps):
    """The same turns again, with something in view that really moves, set the scale."""
    attention, moving = foveate.Attention(), []
    world, results = example.panorama(), [result for *_, result in steps]
    for index, (pan, tilt, result) in enumerate(steps[:60]):
        image = example.photograph(world, pan, tilt)
        bird = cv2.circle(image, (250 - 2 * index, 200), 10, (230, 230, 230), -1)
        moving.append(attention.update(bird, result.time).maps["motion"].max())
    assert not any(result.cut for result in results)
    assert not [f for r in results for f in r.foci if f.cause in ("motion", "flicker")]
    assert max(result.maps["motion"].max() for result in results) < np.median(moving) / 2


def test_it_runs_as_a_script(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [SCRIPT, str(tmp_path / "path.jpg")])
    runpy.run_path(SCRIPT, run_name="__main__")
    assert "for its red" in capsys.readouterr().out.splitlines()[-2]
    assert cv2.imread(str(tmp_path / "path.jpg")).shape == (300, 1571, 3)
