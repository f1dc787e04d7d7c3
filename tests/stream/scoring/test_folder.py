import cv2
import numpy as np
import pytest
from support.gaze import (
    PLACES,
    picture,
    place_in_clip,
    redness,
    write_clip,
    write_pictures,
    write_table,
)

import foveate
from foveate.cli import main


def smooth(image):
    return cv2.GaussianBlur(redness(image), (0, 0), 20) + 1e-4


def scaled(values, top, kind):
    return np.rint(values / values.max() * top).astype(kind)


@pytest.fixture
def study(tmp_path):
    write_pictures(tmp_path)
    (tmp_path / "maps").mkdir()
    return tmp_path


def save_maps(study, pattern, convert):
    for name, place in PLACES.items():
        file, values = study / "maps" / pattern.format(name[0]), convert(smooth(picture(place)))
        np.save(file, values) if file.suffix == ".npy" else cv2.imwrite(str(file), values)


@pytest.mark.parametrize(
    ("pattern", "convert", "tolerance"),
    [
        ("{}.npy", lambda values: values, 1e-5),
        ("{}.png.npy", lambda values: np.log(values / values.sum())[None, None], 1e-4),
        ("{}.tiff", np.float32, 1e-5),
        ("{}.png", lambda values: scaled(values, 65535, np.uint16), 0.002),
        ("{}.PNG", lambda values: cv2.merge([scaled(values, 255, np.uint8)] * 3), 0.05),
    ],
)
def test_saved_maps_score_as_the_model_that_made_them(study, pattern, convert, tolerance):
    save_maps(study, pattern, convert)
    report, own = (foveate.score(study, model=model) for model in (study / "maps", smooth))
    assert report.name == "maps"
    assert report.model == pytest.approx(own.model, rel=tolerance)
    assert np.isnan(report.order).all()


def test_the_densities_of_a_batch_score_as_the_model(study, capsys):
    out = study / "maps"
    assert main(["batch", str(study / "images"), "-o", str(out), "--density", "--workers=1"]) == 0
    stored = np.load(out / "a.png.density.npy")
    np.testing.assert_array_equal(stored, foveate.analyze(picture(PLACES["a.png"])).density())
    report = foveate.score(study, model=str(out))
    assert report.model == pytest.approx(foveate.score(study).model, rel=0.02)
    assert main(["score", str(study), "--maps", str(out)]) == 0
    assert f"{report.model.ig:.3f}" in capsys.readouterr().out


def test_a_clip_has_a_map_for_each_frame(study):
    clip = write_clip(study / "leaps.mp4")
    rows = [(frame, *place_in_clip(frame)) for frame in range(31)]
    table = write_table(study / "gaze.csv", "frame,x,y", rows)
    maps = [redness(picture(place_in_clip(frame))) for frame in range(31)]
    np.save(study / "maps" / "leaps.npy", maps)
    own = foveate.score(table, clip, model=redness).model.nss
    assert foveate.score(table, clip, model=study / "maps").model.nss == pytest.approx(
        own, rel=0.05
    )
    np.save(study / "maps" / "leaps.npy", maps[:12])
    with pytest.raises(ValueError, match="no map for frame 15"):
        foveate.score(table, clip, model=study / "maps")


@pytest.mark.parametrize(
    ("pattern", "convert", "message"),
    [
        ("other-{}.npy", lambda values: values, r"no map of a\.png: add a\.npy"),
        ("{}.png", lambda v: cv2.applyColorMap(scaled(v, 255, np.uint8), 2), "is in color"),
        ("{}.npy", lambda values: np.dstack([values] * 3), r"shape \(240, 320, 3\)"),
        ("{}.npy", lambda values: np.array([{}]), "not an array of numbers"),
        ("{}.npy", lambda values: values * np.nan, r"for a\.png, returned NaN"),
    ],
)
def test_what_is_no_map_is_named(study, pattern, convert, message):
    save_maps(study, pattern, convert)
    with pytest.raises((ValueError, OSError), match=message):
        foveate.score(study, model=study / "maps")


def test_two_maps_of_one_picture_are_not_chosen_between(study):
    save_maps(study, "{}.npy", np.float32)
    save_maps(study, "{}.tiff", np.float32)
    with pytest.raises(ValueError, match="could each be the map"):
        foveate.score(study, model=study / "maps")
