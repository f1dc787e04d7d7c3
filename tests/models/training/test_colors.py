import cv2
import numpy as np
import pytest

from foveate import Target
from foveate.kernels.pixels.colors import features
from foveate.models.targets.mlp import export
from foveate.models.targets.target import as_targets
from foveate.models.training.names import named_nets
from foveate.models.training.skin import skin_likeness, skin_pixels
from foveate.models.training.swatches import swatch_net, swatch_rows


def test_onnx_equals_scikit_learn_and_the_shipped_net_is_rebuilt():
    net, (rows, _) = swatch_net("orange"), swatch_rows("orange")
    assert [layer.shape for layer in net.coefs_] == [(12, 8), (8, 1)]
    exported = Target(export(net, "orange", "thesis")).respond(rows)
    assert exported == pytest.approx(net.predict(rows), abs=1e-4)
    # Rounding differs between machines, and training carries it on.
    (shipped,) = as_targets("orange", "thesis")
    assert np.corrcoef(exported, shipped.respond(rows))[0, 1] > 0.97


def test_a_name_is_fitted_to_the_survey_that_it_is_given(tmp_path):
    colors = np.random.default_rng(0).random((1, 1500, 3), np.float32)
    labs = cv2.cvtColor(colors, cv2.COLOR_BGR2Lab)[0]
    lines = (f"{L},{a},{b},{'darkred' if a < -25 else 'teal'},9\n" for L, a, b in labs)
    (tmp_path / "counts.csv").write_text("L,a,b,term,count\n" + "".join(lines))
    skin = np.random.default_rng(0).normal((120, 150, 200), 8, (400, 3))
    name, data = next(named_nets(tmp_path / "counts.csv", skin))
    green, red = Target(data).respond(features(np.array([[30, 180, 30], [30, 30, 200]])))
    assert name == "red"
    assert green > 0.8 > 0.2 > red


def test_skin_is_read_from_the_cheeks_of_heads_that_show_them(tmp_path):
    tone, hair = (120, 150, 200), (30, 30, 160)
    photo = np.full((60, 200, 3), 250, np.uint8)
    photo[10:50, 10:50], photo[10:50, 110:150] = tone, hair
    (tmp_path / "images").mkdir()
    cv2.imwrite(tmp_path / "images/a.png", photo)
    heads = "a.png,10,10,40,40,front,0\na.png,110,10,40,40,back,0\n" * 8
    (tmp_path / "faces.csv").write_text("image,x,y,width,height,view,occluded\n" + heads)
    assert skin_likeness(skin_pixels(tmp_path), np.array([tone, hair])).tolist() == [1, 0]
