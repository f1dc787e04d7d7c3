"""Each maker's export, laid out as its software does, against a clean table of the same gaze."""

import cv2
import numpy as np
import pytest
from support.gaze import SIZE, picture, place_in_clip, redness, write_clip, write_table

import foveate

SCREEN, ZOOM, LEFT = (1920, 1080), 4.5, 240  # the stimuli fill its height
# Start, duration and place. Each holds through two frames, and is on the disc in the first.
FIXATIONS = [(frame / 10, 0.15, *place_in_clip(frame)) for frame in (2, 6, 10, 17, 24)]
FIXATIONS[2] = (1.0, 0.19, 200, 120)
SAMPLE = 0.01


def on_screen(x, y):
    return LEFT + ZOOM * (x + 0.5), ZOOM * (y + 0.5)


def fractions(x, y):
    return (x + 0.5) / SIZE[0], (y + 0.5) / SIZE[1]


def gazepoint(name, *, samples=False, starts=True):
    header = "MEDIA_ID,MEDIA_NAME,CNT,TIME(2026/01/05 10:00:00.000),TIMETICK(f=10000000),"
    header += f"FPOGX,FPOGY,{'FPOGS' if starts else 'OTHER'},FPOGD,FPOGID,FPOGV,USER,"
    rows = []
    for number, (start, duration, x, y) in enumerate(FIXATIONS, 1):
        place = np.divide(on_screen(x, y), SCREEN)
        steps = [(duration / 3, 0.02, 1), (duration, 0, 1), (duration, 0.1, 0)]
        for lasted, drift, valid in steps if samples else steps[1:2]:
            when = start + lasted, int(7e11 + 1e7 * (start + lasted))
            rows.append(
                (0, name, len(rows), *when, *place + drift, start, lasted, number, valid, "", "")
            )
    return header, rows, {"screen": SCREEN}


def tobii(name, *, tick=1e-6, unit="", on_media=True, events=True, lasting="Eye movement event"):
    header = f"Recording timestamp{unit},Participant name,Event,Presented Media name,"
    header += f"Eye movement type,{lasting} duration,Eye movement type index,"
    header += "Fixation point X,Fixation point Y"
    header += ",Fixation point X (MCSnorm),Fixation point Y (MCSnorm)" * on_media
    onset, rows = 41.5, []
    rows.append((round(40 / tick), "p", "RecordingStart"))
    if events:
        rows.append((round(onset / tick), "p", "VideoStimulusStart", name))
    for step in range(3 * events, 300):  # the event comes before the first sample
        time, event = step * SAMPLE, ("Saccade", 30, 1)
        for number, (start, duration, x, y) in enumerate(FIXATIONS, 1):
            if -1e-6 < time - start < duration - 1e-6:
                event = "Fixation", round(1000 * duration), number, *np.add(on_screen(x, y), -0.5)
                event += fractions(x, y) * on_media
        rows.append((round((onset + time) / tick), "p", "", name, *event))
    return header, rows, {} if on_media else {"screen": SCREEN}


def pupil_core(name):
    header = "id,start_timestamp,duration,start_frame_index,end_frame_index,"
    header += "norm_pos_x,norm_pos_y,dispersion,confidence,method"
    rows = []
    for number, (start, duration, x, y) in enumerate(FIXATIONS):
        (across, down), frame = fractions(x, y), round(10 * start)
        when = start - 8123.4, 1000 * duration, frame, frame + 1
        rows.append((number, *when, across, 1 - down, 1.1, 0.93, "3d gaze"))
    return header, [*rows, (9, -8120.6, 100, 28, 29, 0.5, 0.5, 1.4, 0.2, "3d gaze")], {}


def pupil_surface(name):
    header = "world_timestamp,world_index,fixation_id,start_timestamp,duration,dispersion,"
    header += "norm_pos_x,norm_pos_y,x_scaled,y_scaled,on_surf"
    rows = [(0, 0, 0, 0, 100, 1, 1.01, 0.5, 1, 1, False)]
    for number, (start, duration, x, y) in enumerate(FIXATIONS, 1):
        across, down = fractions(x, y)
        for again in range(3):
            place = across + again / 100, 1 - down
            rows.append((start, len(rows), number, start, 1000 * duration, 1, *place, 1, 1, True))
    return header, rows, {}


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    cv2.imwrite(str(folder / "a.png"), picture((40, 50)))
    write_clip(folder / "leaps.mp4")
    return folder


def scores(table, stimulus, **options):
    report = foveate.score(table, stimulus, model=redness, every=0, **options)
    (part,) = report.conditions
    gaze = part.scanpaths[0].gaze
    return np.hstack([report.model, report.fm["attention"], part.frames, gaze["x"], gaze["y"]])


def assert_as_clean(folder, stimulus, header, rows, options):
    clean = write_table(folder / "clean.csv", "time,duration,x,y", FIXATIONS)
    export = write_table(folder / "export.csv", header, rows)
    expected = scores(clean, stimulus)
    assert expected[0] > 1
    np.testing.assert_allclose(scores(export, stimulus, **options), expected, rtol=1e-5)


@pytest.mark.parametrize("name", ["a.png", "leaps.mp4"])
@pytest.mark.parametrize(
    ("export", "variant"),
    [
        (gazepoint, {}),
        (gazepoint, {"samples": True}),
        (gazepoint, {"starts": False}),
        (tobii, {}),
        (tobii, {"tick": 1e-3, "lasting": "Gaze event"}),
        (tobii, {"unit": " [μs]"}),
        (tobii, {"events": False}),
        (tobii, {"on_media": False}),
        (pupil_core, {}),
    ],
)
def test_an_export_scores_as_the_clean_table(tmp_path, media, name, export, variant):
    assert_as_clean(tmp_path, media / name, *export(name, **variant))


def test_a_surface_is_a_picture_but_tells_no_time_of_a_clip(tmp_path, media):
    assert_as_clean(tmp_path, media / "a.png", *pupil_surface("a.png"))
    with pytest.raises(ValueError, match="needs a frame or a time"):
        scores(tmp_path / "export.csv", media / "leaps.mp4")


def test_gazepoint_asks_for_the_screen_and_counts_a_viewer_once(tmp_path, media):
    write_table(tmp_path / "User 1_fixations.csv", *gazepoint("a.png")[:2])
    write_table(tmp_path / "User 1_all_gaze.csv", *gazepoint("a.png", samples=True)[:2])
    write_table(tmp_path / "Data_Summary_export_01-05-26.csv", "Gazepoint Analysis", [])
    with pytest.raises(ValueError, match=r"fractions of the screen.*--screen"):
        foveate.score(tmp_path, media, model=redness)
    summary = foveate.score(tmp_path, media, model=redness, screen=SCREEN).summary()
    assert (summary["viewers"], summary["fixations"]) == (1, len(FIXATIONS))


def study(folder, move):
    """Twelve pictures, with gaze that is spread as people's is."""
    random, rows = np.random.default_rng(0), []
    for number in range(12):
        cv2.imwrite(str(folder / f"{number}.png"), picture((100, 100)))
        places = random.beta(2.5, 2.5, (40, 2)) * SIZE - 0.5
        rows += [(f"{number}.png", *move(place)) for place in places]
    return write_table(folder / "gaze.csv", "image,x,y", rows)


@pytest.mark.parametrize(
    ("move", "options"),
    [
        (lambda place: (place + 0.5) * 1.25 - 0.5, {"screen": (400, 300)}),
        (lambda place: (place + 0.5) * 0.75 - 0.5, {"screen": (240, 180)}),
        (lambda place: np.add(place, (45, 34)), {"screen": (410, 308), "unscaled": True}),
        (lambda place: np.add(place, (0, 50)), {"screen": (320, 340)}),
    ],
)
def test_the_pixels_of_a_screen_that_is_not_given_are_refused(tmp_path, move, options):
    clean = foveate.score(study(tmp_path, lambda place: place), model=redness)
    table = study(tmp_path, move)
    with pytest.raises(ValueError, match="--screen"):
        foveate.score(table, model=redness)
    assert foveate.score(table, model=redness, **options).model == pytest.approx(clean.model)
    foveate.score(table, model=redness, screen=SIZE)  # for a user who knows better


def test_gaze_that_strays_off_every_side_is_only_left_out(tmp_path):
    table = study(tmp_path, lambda place: 1.5 * place - np.divide(SIZE, 4))
    assert 380 < foveate.score(table, model=redness).summary()["fixations"] < 470
