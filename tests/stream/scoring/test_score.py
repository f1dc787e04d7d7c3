import csv
import shutil

import numpy as np
import pytest
from PIL import Image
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
from foveate.scoring import plots

DISC = redness(picture((60, 50))).mean()  # the share of the frame that the red disc covers
ON_DISC = np.sqrt((1 - DISC) / DISC)  # the NSS of a map that is 1 there and 0 elsewhere


@pytest.fixture
def study(tmp_path):
    write_pictures(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clips") / "leaps.mp4")


def test_a_perfect_model_gets_the_known_scores(study):
    report = foveate.score(study, model=redness)
    assert report.model.nss == pytest.approx(ON_DISC, rel=0.05)
    assert report.model.auc == pytest.approx(1 - DISC / 2, abs=0.002)
    assert report.model.shuffled_auc == 1
    assert report.model.cc > 0.8
    assert report.fm["attention"] == pytest.approx([1 / DISC] * 3)
    assert report.baseline.nss < 0


def test_the_built_in_model_scores_as_its_own_maps_do(study):
    settings = {"model": "thesis", "target": "red"}
    own = foveate.score(study, model=lambda image: foveate.analyze(image, **settings))
    assert foveate.score(study, **settings).model == own.model
    assert foveate.score(study, model=foveate.Attention(**settings)).model == own.model


@pytest.mark.parametrize(("pixels_per_degree", "ratio"), [(10, 0), (24, 1 / DISC)])
def test_the_window_is_one_degree_wide(study, pixels_per_degree, ratio):
    table = write_table(study / "near.csv", "image,x,y", [("a.png", 60 + 14 + 10, 50)])
    report = foveate.score(table, model=redness, pixels_per_degree=pixels_per_degree)
    assert report.fm["attention"].plain == pytest.approx(ratio)


def test_fixations_are_ordered_weighted_and_counted_once(study):
    rows = [("a.png", 2, 200, 30, 100), *[("a.png", 1, 60, 50, 300)] * 3]
    table = write_table(study / "two.csv", "image,order,x,y,duration_ms", rows)
    (path,) = foveate.score(table, model=redness).conditions[0].scanpaths
    assert path.by_fixation["attention"] * DISC == pytest.approx([1, 0])
    assert np.multiply(path.fm["attention"], DISC) == pytest.approx(
        [0.5, 0.75, 0.5 * (1 - 0.5**0.5)]
    )


@pytest.mark.parametrize("model", ["default", "thesis"])
def test_each_trial_is_searched_for_its_own_color(study, model):
    rows = [
        ("a.png", "p", 60, 50, "Red"),
        ("a.png", "q", 260, 190, "blue"),
        ("a.png", "r", 60, 50, ""),
    ]
    report = foveate.score(
        write_table(study / "t.csv", "image,subject,x,y,target", rows), model=model
    )
    assert "top_down" not in report.by_target[""].fm
    for target, wanted, other in [("red", "R+G-", "B+Y-"), ("blue", "B+Y-", "R+G-")]:
        fm = report.by_target[target].fm
        assert fm["top_down"].plain > 3
        assert fm[wanted].plain > 2 * fm[other].plain
    wins = [
        part.fm["top_down"].plain > part.fm["bottom_up"].plain for part in report.conditions[:2]
    ]
    assert report.top_down_share == np.mean(wins)


@pytest.mark.parametrize(
    ("move", "options"),
    [
        (
            lambda x, y: (240 + 4.5 * (x + 0.5) - 0.5, 4.5 * (y + 0.5) - 0.5),
            {"screen": (1920, 1080)},
        ),
        (lambda x, y: ((x + 0.5) / 320, (y + 0.5) / 240), {"normalized": True}),
    ],
)
def test_other_coordinates_are_asked_about_and_then_converted(study, move, options):
    rows = [(name, *move(*place)) for name, place in PLACES.items()]
    table = write_table(study / "other.csv", "image,x,y", rows)
    with pytest.raises(ValueError, match=f"--{min(options)}"):
        foveate.score(table, model=redness)
    for part in foveate.score(table, model=redness, **options).conditions:
        assert part.stimulus.gaze[["x", "y"]].item() == pytest.approx(PLACES[part.stimulus.name])


def test_a_file_for_each_viewer_and_any_spelling_of_a_picture(study):
    (study / "logs").mkdir()
    for viewer, name in {"p": "A.PNG", "q": r"C:\study\a.png", "r": "a"}.items():
        write_table(study / "logs" / f"{viewer}.csv", "image,x,y", [(name, 60, 50)])
    (part,) = foveate.score(study / "logs", study / "images", model=redness).conditions
    assert [path.subject for path in part.scanpaths] == ["p", "q", "r"]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("image,x,y", ("gone.png", 5, 5), "line 2: there is no picture or clip 'gone.png'"),
        ("image,x,y", ("b.png", 5, 5), "'b.png' could be"),
        ("x,y", (5, 5), "no image or clip column"),
        ("image,x,y,target", ("a.png", 5, 5, "cup"), "line 2: unknown color.*--column target="),
    ],
)
def test_gaze_that_fits_no_stimulus_is_named(study, header, row, message):
    (study / "masks").mkdir()
    shutil.copy(study / "images" / "b.png", study / "masks")
    with pytest.raises((ValueError, OSError), match=message):
        foveate.score(write_table(study / "bad.csv", header, [row]))


@pytest.mark.parametrize("output", [None, np.zeros((4, 4, 3)), np.full((4, 4), np.nan), {}])
def test_a_model_that_returns_no_map_is_named(study, output):
    with pytest.raises((TypeError, ValueError), match="the model"):
        foveate.score(study, model=lambda image: output)


@pytest.mark.parametrize(
    ("column", "when"),
    [
        ("frame", lambda frame: frame),
        ("time", lambda frame: frame / 10),
        ("time_ms", lambda frame: 100 * frame + 90),
    ],
)
@pytest.mark.parametrize(("every", "scored"), [(None, 6), (0, 31), (1, 3)])
def test_gaze_meets_its_own_frame(tmp_path, clip, column, when, every, scored):
    rows = [(when(frame), *place_in_clip(frame)) for frame in range(31)]
    table = write_table(tmp_path / "gaze.csv", f"{column},x,y", rows)
    (part,) = foveate.score(table, clip, model=redness, every=every).conditions
    assert part.frames == scored
    assert part.model.nss == pytest.approx(ON_DISC, rel=0.1)


def test_sparse_fixations_hold_for_their_durations(tmp_path, clip):
    rows = [(100, 200, 80, 50), (2700, 100, 40, 50), ("", 100, 9, 9)]
    table = write_table(tmp_path / "gaze.csv", "start_ms,duration_ms,x,y", rows)
    (part,) = foveate.score(table, clip, model=redness).conditions
    assert part.scanpaths[0].gaze["frame"].tolist() == [1, 2, 27]


def test_frames_that_few_viewers_saw_are_passed_over(tmp_path, clip):
    rows = [(who, i, 40, 50) for who in range(12) for i in range(31) if i != 10 or who < 4]
    table = write_table(tmp_path / "gaze.csv", "subject,frame,x,y", rows)
    assert foveate.score(table, clip, model=redness).conditions[0].frames == 5


def test_a_model_that_asks_for_the_time_sees_every_frame(tmp_path, clip):
    seen = []

    def model(image, time, target):
        seen.append((time, target))
        return redness(image)

    table = write_table(tmp_path / "gaze.csv", "frame,x,y,color", [(3, 40, 50, "red")])
    foveate.score(table, clip, model=model)
    assert seen == [(pytest.approx(frame / 10), "red") for frame in range(4)]


def test_a_live_memory_starts_afresh_with_each_condition(tmp_path, clip):
    rows = [(frame, 40, 50, target) for target in ("red", "blue") for frame in range(4)]
    table = write_table(tmp_path / "gaze.csv", "frame,x,y,target", rows)
    red, blue = foveate.score(table, clip, memory=foveate.LiveMemory(1)).conditions
    assert red.fm["novelty"].plain == blue.fm["novelty"].plain > 0


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [("x,y", (40, 50), "needs a frame or a time"), ("time,x,y", (900, 40, 50), "time_ms")],
)
def test_gaze_that_fits_no_frame_is_named(tmp_path, clip, header, row, message):
    with pytest.raises(ValueError, match=message):
        foveate.score(write_table(tmp_path / "gaze.csv", header, [row]), clip, model=redness)


def test_names_stay_text_in_tables_and_figures(study):
    table = write_table(study / "t.csv", "image,subject,x,y", [("a.png", "=$\\1$", 60, 50)])
    report = foveate.score(table, model=redness)
    report.save(study / "out")
    with (study / "out" / "per-fixation.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert row["subject"] == "'=$\\1$"
    assert float(row["attention"]) == pytest.approx(1 / DISC)
    plots.figures(report)["scanpaths-a-1.png"]().savefig(study / "sheet.png")


def test_a_sheet_draws_the_measured_values(study):
    part = foveate.score(study, target="red").conditions[0]
    path = part.scanpaths[0]
    *panels, bars, curves = plots.sheet(part, [path]).axes
    assert [axes.get_title() for axes in panels] == [
        "picture",
        "bottom-up",
        "top-down",
        "attention",
    ]
    assert panels[2].lines[0].get_xydata().tolist() == [[60, 50], [62, 49], [64, 48]]
    ratios = np.array([path.fm[name].plain for name in ("R+G-", "R-G+", "B+Y-", "B-Y+")])
    heights = [bar.get_height() for bar in bars.patches[:4]]
    assert heights == pytest.approx(np.nan_to_num(ratios / np.nanmax(ratios)))
    assert curves.lines[1].get_ydata() == pytest.approx(path.by_fixation["top_down"])


def test_the_fitted_center_bias_knows_only_the_other_stimuli(study):
    report = foveate.score(study, model=redness)
    assert report.prior.ig == pytest.approx(0, abs=1e-5)
    assert report.prior.nss < 0 < report.ceiling.ig < report.model.ig
    rows = [(name, 300, 20) for name in PLACES for _ in range(200)]
    cornered = foveate.score(write_table(study / "t.csv", "image,x,y", rows), model=redness)
    assert cornered.prior.auc > 0.99 > 0.2 > cornered.baseline.auc


def test_a_function_may_give_its_scanpath_which_is_drawn_beside_peoples(study):
    own = [[60, 50], [62, 49], [64, 48]]
    report = foveate.score(
        study, model=lambda image: {"attention": redness(image), "scanpath": own}
    )
    first, second, _ = report.conditions
    assert first.order[:6] == first.order_ceiling[:6] == pytest.approx([1] * 6)
    assert second.order.in_common == second.order.scanmatch == 0
    panels = plots.order(second, "mine").axes
    assert [axes.get_title() for axes in panels][::2] == ["mine", "viewer p"]
    assert panels[0].lines[0].get_xydata().tolist() == own
    assert panels[2].lines[0].get_xydata()[0].tolist() == [250, 190]
    with pytest.raises(ValueError, match="rows of finite x and y"):
        foveate.score(study, model=lambda image: {"attention": redness(image), "scanpath": [1, 2]})


def test_new_columns_leave_the_first_ones_in_their_places(study):
    report = foveate.score(study, model=redness)
    report.save(study / "out")
    with (study / "out" / "stimuli.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert list(row).index("version") == 14
    assert float(row["ceiling_ig"]) == pytest.approx(report.conditions[0].ceiling.ig, abs=1e-4)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
def test_gaze_is_on_the_upright_picture(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = np.rot90(picture((300, 50))[..., ::-1])
    Image.fromarray(sideways).save(tmp_path / f"a.{suffix}", exif=exif)
    table = write_table(tmp_path / "gaze.csv", "image,x,y", [("a", 300, 50)])
    assert foveate.score(table, model=redness).model.nss > 0.9 * ON_DISC
