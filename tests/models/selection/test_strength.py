import itertools

import numpy as np
import pytest
from support.footage import disc, ground

import foveate

GRAY = np.full((180, 320, 3), 110, np.uint8)


@pytest.mark.parametrize("model", ["default", "classic", "thesis"])
def test_strength_tells_apart_what_maps_scaled_to_their_peaks_do_not(model):
    pictures = [disc(GRAY, 160, color=(level,) * 3) for level in (110, 122, 160, 255)]
    results = [foveate.analyze(picture, model=model) for picture in pictures]
    blank, faint, plain, vivid = (result.strength for result in results)
    assert [result.saliency.max() for result in results[1:]] == [1, 1, 1]
    assert blank == 0 < faint < 0.25 < plain < vivid <= 1
    assert vivid > 0.7


def test_it_rises_when_a_thing_comes_into_an_empty_scene():
    attention, clock, empty = foveate.Attention(), itertools.count(), ground(contrast=3)
    before, after = (
        [attention.update(picture, next(clock) / 10).strength for _ in range(5)]
        for picture in (empty, disc(empty, 100))
    )
    assert max(before) < 0.3 < 0.6 < min(after)
