"""The closed loop of docs/examples/pan_tilt.py."""

import math
import runpy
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
    return list(example.follow())


def test_it_looks_around_then_centers_the_ball_and_stays(steps):
    found = [result.found for *_, result in steps]
    assert found == sorted(found) and 30 < found.index(True) < 50
    assert all(math.dist(step[:2], example.BALL) < 0.01 for step in steps[-30:])
    assert len({result.foci[0].id for *_, result in steps if result.found}) == 1


def test_its_own_turning_does_not_read_as_motion(steps):
    """The same turns again, with something in view that really moves, set the scale."""
    attention, moving = foveate.Attention(), []
    for index, (*_, image, result) in enumerate(steps):
        bird = cv2.circle(image.copy(), (500 - 3 * index, 400), 20, (230, 230, 230), -1)
        moving.append(attention.update(bird, result.time).maps["motion"].max())
    results = [result for *_, result in steps]
    assert not [f for r in results for f in r.foci if f.cause in ("motion", "flicker")]
    assert max(result.maps["motion"].max() for result in results) < np.median(moving) / 2


def test_it_runs_as_a_script(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [SCRIPT, str(tmp_path)])
    runpy.run_path(SCRIPT, run_name="__main__")
    assert "following" in capsys.readouterr().out.splitlines()[-2]
    assert len(list(tmp_path.glob("*.jpg"))) == 120
