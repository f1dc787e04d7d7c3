"""Cues, with the recipe of docs/architecture.md for adding one."""

import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import popout

import foveate
from foveate.models import catalog
from foveate.overlay.panels import channel_maps

MANUAL = Path(__file__).parents[2] / "docs" / "architecture.md"


@pytest.fixture
def with_lamps(tmp_path, monkeypatch):
    """The default model with the manual's cue, and the times at which that has looked."""
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "lamps.py").write_text(code, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lamps", raising=False)
    from lamps import Lamps

    looks, look = [], Lamps.look
    monkeypatch.setattr(
        Lamps, "look", lambda cue, sight: looks.append(sight.time) or look(cue, sight)
    )
    model = catalog.MODELS["default"]
    monkeypatch.setitem(catalog.MODELS, "lit", model._replace(cues=(*model.cues, "lamps:Lamps")))
    return foveate.Attention(model="lit", inhibition=0), looks


def panned(time):
    world = cv2.circle(popout.texture(2, (900, 480), contrast=25), (500, 120), 14, (255,) * 3, -1)
    return world[:, round(200 * time) :][:, :640]


def test_a_new_cue_is_reported_drawn_and_named_as_a_cause(with_lamps):
    result = with_lamps[0].update(panned(0), 0)
    assert (result.foci[0].cause, round(result.foci[0].x, -2)) == ("lamps", 500)
    assert "lamps" in channel_maps(result)


@pytest.mark.parametrize("rate", [20, 60])
def test_a_slow_cue_keeps_its_rate_and_moves_with_the_scene_in_between(with_lamps, rate):
    attention, looks = with_lamps
    for time in np.arange(rate) / rate:
        lamps = attention.update(panned(time), time).maps["lamps"]
        x = np.average(np.arange(lamps.shape[1]) + 0.5, weights=lamps.sum(axis=0))
        assert x * 640 / lamps.shape[1] == pytest.approx(500 - 200 * time, abs=12)
    assert looks == pytest.approx([0, 0.5])


def test_a_slow_cue_looks_at_once_after_a_cut(with_lamps):
    attention, looks = with_lamps
    images = [panned(0), panned(0), popout.array("size", 0)(0)[0]]
    cuts = [attention.update(image, i / 10).cut for i, image in enumerate(images)]
    assert (cuts, looks) == ([False, False, True], [0, 0.2])
