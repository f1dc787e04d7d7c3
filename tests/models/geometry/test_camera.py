import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.ros import BLUE, RED, info_fields, scene

import foveate
from foveate import Camera

SIZE = (1280, 960)
LENSES = {
    "pinhole": (1000, "plumb_bob", ()),
    "webcam": (1014, "plumb_bob", (0.157, -0.286, -5.6e-5, 1.6e-3, 0)),
    "wide": (700, "plumb_bob", (-0.33, 0.13, 0.002, -0.003, -0.015)),
    "rational": (600, "rational_polynomial", (0.6, -2.7, 6e-4, -3e-4, 1.6, 0.48, -2.5, 1.5)),
    "barrel": (780, "rational_polynomial", (1.2, 0.2, 1e-3, 1e-3, 0.002, 1.6, 0.55, 0.03)),
    "fisheye": (560, "equidistant", (-0.01, 0.04, -0.035, 0.006)),
}

OST = """image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [500.,   0.     , 321.5,
           0.     , 510, 238.5,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.1, 1e-05, -2.0e-3, 0.000000]
projection_matrix:
  rows: 3
  cols: 4
  data: [450, 0, 320, 0, 0, 460, 240, 0, 0, 0, 1, 0]
"""
ECHO = """header:
  stamp: {sec: 1, nanosec: 2}
  frame_id: eye
height: 480
width: 640
distortion_model: "plumb_bob"
D: [-0.3, 0.1, 1e-05, -0.002, 0.0]
K: [500.0, 0.0, 321.5, 0.0, 510.0, 238.5, 0.0, 0.0, 1.0]
roi: {x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: False}
---
header:
"""
SAVED = Camera(500, 510, 321.5, 238.5, (640, 480), (-0.3, 0.1, 1e-5, -2e-3))


def project(camera, rays):
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1.0]])
    lens = cv2.fisheye if camera.model == "equidistant" else cv2
    rays, still = np.array(rays).reshape(-1, 1, 3), np.zeros(3)
    return lens.projectPoints(rays, still, still, matrix, np.array(camera.distortion))[0][:, 0]


@pytest.mark.parametrize("scale", [1, 0.25, 1.5])
@pytest.mark.parametrize("lens", LENSES)
def test_rays_project_back_onto_their_pixels_out_to_the_corners(lens, scale):
    focal, model, distortion = LENSES[lens]
    camera = Camera(focal, focal * 1.01, 645.2, 473.7, SIZE, distortion, model)
    size = round(SIZE[0] * scale), round(SIZE[1] * scale)
    grid = np.meshgrid(np.linspace(0, size[0] - 1, 33), np.linspace(0, size[1] - 1, 25))
    points = np.stack(grid, 2).reshape(-1, 2)
    rays = [aim.ray for aim in camera.aim(points, size)]
    assert np.allclose(np.linalg.norm(rays, axis=1), 1)
    assert np.abs((project(camera, rays) + 0.5) * scale - 0.5 - points).max() < 0.001


def test_a_fisheye_sees_behind_itself():
    camera = Camera(300, 300, 640, 480, SIZE, model="equidistant")
    (aim,) = camera.aim([(40, 480)], SIZE)
    assert aim.pan == pytest.approx(2.0)
    assert aim.ray[2] < 0


def test_a_corner_past_the_polynomials_fold_gets_the_widest_ray_that_there_is():
    camera = Camera(500, 500, 640, 480, SIZE, (-1 / 3,))  # r - r³/3 peaks at r = 1, or 45°
    (aim,) = camera.aim([(1279, 480)], SIZE)
    assert aim.pan == pytest.approx(-math.pi / 4, abs=0.03)


def test_skew_shears_the_picture():
    (aim,) = Camera(500, 500, 0, 0, SIZE, skew=50).aim([(50, 500)], SIZE)
    assert aim.ray == pytest.approx((0, 0.5**0.5, 0.5**0.5))


@given(st.floats(1, 179), st.integers(1, 4000), st.integers(1, 4000))
def test_a_field_of_view_spans_the_width_with_square_pixels(degrees, width, height):
    x, y = (width - 1) / 2, (height - 1) / 2
    points = [(x, y), (-0.5, y), (x, y + width / 2)]
    center, left, below = Camera.from_fov(degrees).aim(points, (width, height))
    assert center.ray == pytest.approx((0, 0, 1))
    assert (left.pan, below.tilt) == pytest.approx((math.radians(degrees) / 2,) * 2)


@given(st.floats(0, 639), st.floats(0, 479))
def test_pan_and_tilt_are_the_yaw_and_pitch_of_rep_103(x, y):
    ((ray, pan, tilt),) = SAVED.aim([(x, y)], (640, 480))
    yaw, pitch = (cv2.Rodrigues(np.array(axis))[0] for axis in ([0, 0, pan], [0, tilt, 0]))
    forward, left, up = yaw @ pitch @ [1, 0, 0]
    assert ray == pytest.approx((-left, -up, forward), abs=1e-9)


@pytest.mark.parametrize("degrees", [0, -60, 180, math.nan])
def test_an_impossible_field_of_view_is_refused(degrees):
    with pytest.raises(ValueError, match="between 0 and 180"):
        Camera.from_fov(degrees)


def test_a_frame_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="640×480, and a 1280×720 frame"):
        SAVED.aim([], (1280, 720))


@pytest.mark.parametrize(
    "saved",
    [
        OST.encode(),
        OST.replace("\n", "\r\n").encode("utf-8-sig"),
        OST.encode("utf-16"),
        OST.replace("distortion_model: plumb_bob\n", "# café\n").encode(),
        OST.replace("0.000000]", "0" + ", 0" * 9 + "]").encode(),
        b"%YAML:1.0\n---\n" + OST.replace("matrix:", "matrix: !!opencv-matrix").encode(),
        ECHO.encode(),
        ECHO.lower().encode(),
    ],
    ids=["ost", "notepad", "utf-16", "no model", "14 terms", "opencv 4", "echo 1", "echo 2"],
)
def test_calibrations_as_people_save_them(tmp_path, saved):
    (tmp_path / "eye.yaml").write_bytes(saved)
    assert Camera.load(tmp_path / "eye.yaml") == SAVED


def test_a_calibration_that_opencv_wrote(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "eye.yaml"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("camera_matrix", np.array([[500, 0, 321.5], [0, 510, 238.5], [0, 0, 1]]))
    storage.write("distortion_coefficients", np.array([[-0.3, 0.1, 1e-5, -2e-3, 0]]).T)
    storage.release()
    assert Camera.load(tmp_path / "eye.yaml") == SAVED


def test_rectified_pictures_use_the_projection_and_no_distortion(tmp_path):
    (tmp_path / "eye.yaml").write_text(OST)
    camera = Camera.load(tmp_path / "eye.yaml", rectified=True)
    assert camera == Camera(450, 460, 320, 240, (640, 480))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no camera_matrix"),
        ("just words", "not laid out"),
        ("a: [1,\n b: {", "line 2"),
        (OST.replace("image_width: 640", ""), "no image_width"),
        (OST.replace("640", "inf"), "infinity"),
        (OST.replace("510,", ""), "8 numbers, not 9"),
        (OST.replace("510", "0"), "not calibrated"),
        (OST.replace("510", "nan"), "not calibrated"),
        (OST.replace("510", "wide"), "'wide'"),
        (OST.replace("plumb_bob", "omni"), "'omni' is not one of"),
        (OST.replace("plumb_bob", "equidistant").replace("0.000000", "1"), "at most 4"),
        (OST.replace("distortion_model: plumb_bob", "").replace(", 0.000000", ""), "either lens"),
    ],
    ids=lambda value: value if len(value) < 20 else "ost",
)
def test_a_bad_calibration_gets_one_line_with_its_cause(tmp_path, text, cause):
    (tmp_path / "eye.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"^cannot use .*eye.yaml.*{cause}.*$"):
        Camera.load(tmp_path / "eye.yaml")


def test_a_binned_window_of_the_sensor_keeps_its_rays():
    def camera(**window):
        roi = SimpleNamespace(
            **dict.fromkeys(["x_offset", "y_offset", "width", "height"], 0) | window
        )
        return Camera.from_info(SimpleNamespace(**info_fields(), roi=roi))

    (whole,) = camera().aim([(120.5, 60.5)], (320, 240))
    (part,) = camera(x_offset=100, y_offset=20, width=80, height=80).aim([(10, 20)], (40, 40))
    assert part.ray == pytest.approx(whole.ray)


def test_with_a_camera_every_focus_has_the_ray_through_its_pixel():
    image = cv2.resize(scene(), (640, 480))
    attention = foveate.Attention(target="red", camera=SAVED)
    for result in (
        attention.update(image, 0.0),
        foveate.analyze(image, target="red", camera=SAVED),
    ):
        pixels = project(SAVED, [focus.ray for focus in result.foci])
        assert np.abs(pixels - [(focus.x, focus.y) for focus in result.foci]).max() < 0.01
        assert result.foci[0].pan < 0  # the red disc is to the right,
        assert result.foci[0].tilt < 0  # and above the center
    assert foveate.analyze(image).foci[0].ray is None


def test_a_crop_holds_the_focus_at_full_resolution():
    image = cv2.resize(scene(), (1920, 1440))
    crop = foveate.analyze(image, target="red").foci[0].crop(image, margin=0.25)
    red = ((0, 0, 180), (60, 60, 255))
    assert cv2.inRange(crop, *red).sum() == cv2.inRange(image, *red).sum()
    assert crop.size < image.size / 20


@pytest.mark.parametrize("model", ["default", "thesis"])
@pytest.mark.parametrize("target", [None, "red"])
@pytest.mark.parametrize("mask_scale", [1, 0.1])
def test_the_robots_own_body_never_wins_even_as_it_moves(model, target, mask_scale):
    body = np.zeros((240, 320), np.uint8)
    body[:120, 200:] = 255
    mask = cv2.resize(body, None, fx=mask_scale, fy=mask_scale, interpolation=cv2.INTER_NEAREST)
    attention = foveate.Attention(model=model, target=target, ignore=mask, foci=5)
    foci = []
    for index in range(30):
        image = scene(red=False)
        if index > 3:  # it appears suddenly, too
            cv2.circle(image, (RED[0] + index % 7 * 5, RED[1]), 15, (20, 20, 200), -1)
        result = attention.update(image, index / 10)
        foci += result.foci
        assert not result.found
    assert not any(body[round(focus.y), round(focus.x)] for focus in foci)
    assert any(math.dist((focus.x, focus.y), BLUE) < 20 for focus in foci)


def window_info(do_rectify=False, **changes):
    roi = SimpleNamespace(x_offset=170, y_offset=20, width=140, height=100, do_rectify=do_rectify)
    return SimpleNamespace(**info_fields() | changes, roi=roi)


@pytest.mark.parametrize(("across", "down"), [(2, 1), (1, 2), (4, 4)])
def test_binning_may_differ_between_the_axes(across, down):
    binned = Camera.from_info(window_info(binning_x=across, binning_y=down))
    (part,) = binned.aim([(10, 20)], (140 // across, 100 // down))
    (whole,) = Camera.from_info(window_info()).aim(
        [(10.5 * across - 0.5, 20.5 * down - 0.5)], (140, 100)
    )
    assert part.ray == pytest.approx(whole.ray)


def test_a_window_that_is_to_be_rectified_moves_with_its_corners():
    info = window_info(do_rectify=True)
    camera, raw = Camera.from_info(info, rectified=True), Camera.from_info(info)
    assert raw == Camera.from_info(window_info())
    rays = np.array(
        [aim.ray for aim in raw.aim([(0, 0), (140, 0), (0, 100), (140, 100)], (140, 100))]
    )
    corners = rays[:, :2] / rays[:, 2:] * camera.fx + (camera.cx, camera.cy)
    assert corners.min(axis=0) == pytest.approx((-0.5, -0.5), abs=0.51)
    assert corners.max(axis=0) - 0.5 == pytest.approx(camera.size_wh, abs=0.51)
    assert camera.size_wh != raw.size_wh


@pytest.mark.parametrize(
    "camera",
    [
        Camera.from_fov(70),
        SAVED,
        Camera(200, 200, 320, 240, (640, 480), (0.02, -0.003), "equidistant"),
    ],
)
def test_places_undo_aims_and_nothing_folds_into_view(camera):
    pixels = np.random.default_rng(0).uniform(0, (639, 479), (50, 2))
    rays = np.array([aim.ray for aim in camera.aim(pixels, (640, 480))])
    places = list(camera.places(rays, (640, 480)).values())
    assert places == pytest.approx((pixels + 0.5) / (640, 480) @ (1, 1j))
    angles = np.radians(np.arange(100, 181, 5) if camera.model == "equidistant" else range(45, 181))
    aside = np.c_[np.sin(angles), 0 * angles, np.cos(angles)]
    assert not camera.places(aside, (640, 480))
