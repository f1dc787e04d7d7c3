import numpy as np
from support.things import drum, paste, wall

from foveate.models.targets.looks import look_of
from foveate.models.training.recognizer.things import cut_from, plain_twin, solid
from foveate.models.training.recognizer.views import view

WALL = wall((200, 150))


def test_a_vivid_thing_is_cut_out_whole():
    photo = WALL.copy()
    paste(photo, (100, 75), (40, 60), drum((200, 40, 30)))
    vivid = max(cut_from(photo, np.random.default_rng(0)), key=lambda thing: thing.saturation)
    assert abs(np.degrees(vivid.hue) + 123) < 5
    assert (np.ptp(vivid.poses[0].outline, axis=0) > (35, 48)).all()


def test_the_shipped_recognizer_pairs_the_views_that_it_is_trained_on():
    rng = np.random.default_rng(7)
    things = [solid(WALL, rng) for _ in range(24)]
    things += [plain_twin(thing, rng) for thing in things[:4]]
    one, other = (np.array([look_of(view(t, WALL, rng)) for t in things]) for _ in range(2))
    assert np.mean((one @ other.T).argmax(axis=1) == np.arange(len(things))) > 0.4  # chance: 0.04
