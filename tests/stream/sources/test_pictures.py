import itertools
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from support.videos import difference, scene

import foveate
from foveate.sources.pictures import list_pictures, read_mask, read_picture

PICTURE = scene(1)[0]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_as_opencv_applies_it(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PICTURE).save(tmp_path / "photo.jpg", exif=exif)
    wanted = cv2.imread(str(tmp_path / "photo.jpg"))
    assert wanted.shape[0] == (320 if orientation > 4 else 180)
    assert difference(read_picture(tmp_path / "photo.jpg"), wanted) < 0.5


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("gray", [False, True])
def test_sixteen_bits_are_scaled(tmp_path, suffix, gray):
    wanted = PICTURE[..., [1, 1, 1]] if gray else PICTURE
    stored = wanted.astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / f"deep{suffix}"), stored[..., 0] if gray else stored)
    assert difference(read_picture(tmp_path / f"deep{suffix}"), wanted) == 0


@pytest.mark.parametrize(
    ("mode", "name"), [("P", "a.png"), ("CMYK", "a.tif"), ("RGB", "图 %d.BMP")]
)
def test_other_modes_and_names(tmp_path, mode, name):
    Image.fromarray(PICTURE[..., ::-1]).quantize().convert(mode).save(tmp_path / name)
    with foveate.open(tmp_path / name) as source:
        (frame,) = source
    assert source.still
    assert difference(frame.image, PICTURE) < 1


def test_what_is_transparent_is_white(tmp_path):
    cv2.imwrite(str(tmp_path / "logo.png"), np.uint8([[(0, 0, 255, 0), (0, 0, 255, 255)]]))
    assert read_picture(tmp_path / "logo.png").tolist() == [[[255, 255, 255], [0, 0, 255]]]


def test_a_mask_is_what_was_painted(tmp_path):
    painted = np.zeros((32, 32), np.uint8)
    painted[5:18, 9:] = 1
    black_on_nothing = np.dstack([painted * 0] * 3 + [painted * 255])
    for name, image in {
        "a.png": painted,
        "b.jpg": painted * 255,
        "c.png": black_on_nothing,
    }.items():
        cv2.imwrite(str(tmp_path / name), image)
        assert np.array_equal(read_mask(tmp_path / name), painted), name


def test_bad_pictures_name_the_cause(tmp_path):
    png = cv2.imencode(".png", PICTURE)[1].tobytes()

    def claiming(side):
        header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
        return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]

    for cause, data in [
        ("not a readable picture", b"text"),
        ("is damaged", png[: len(png) // 2]),
        ("12000×12000, past the limit", claiming(12000)),
        ("past the limit", claiming(90000)),
    ]:
        (tmp_path / "bad.png").write_bytes(data)
        with pytest.raises(ValueError, match=f"bad.png.*{cause}"):
            foveate.open(tmp_path / "bad.png")


@given(numbers=st.sets(st.integers(0, 2000), min_size=1, max_size=8), digits=st.integers(1, 4))
def test_frames_are_in_natural_order(tmp_path_factory, numbers, digits):
    folder = tmp_path_factory.mktemp("frames")
    names = [f"take2_{number:0{digits}}.PNG" for number in sorted(numbers)]
    for name in [*names, "._take2_1.png", "notes.txt"]:
        (folder / name).touch()
    assert [path.name for path in list_pictures(folder)] == names


def test_a_folder_is_a_video_that_skips_a_damaged_frame(tmp_path):
    for number in range(12):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((4, 4), number, np.uint8))
    (tmp_path / "9.png").write_bytes(b"broken")
    with foveate.open(tmp_path, fps=10, start=0.8) as source:
        frames = [(frame.time, frame.image[0, 0, 0]) for frame in source]
    assert frames == [(0.8, 8), (1.0, 10), (1.1, 11)]
    assert (source.still, source.rate, source.damaged) == (False, 10, 1)


def test_open_refuses_what_cannot_work(tmp_path):
    with pytest.raises(ValueError, match="holds no pictures"):
        foveate.open(tmp_path)
    cv2.imwrite(str(tmp_path / "photo.png"), PICTURE)
    with pytest.raises(ValueError, match="--start does not apply to a picture"):
        foveate.open(tmp_path / "photo.png", start=1)
    with pytest.raises(ValueError, match="fps must be a positive number"):
        foveate.open(tmp_path, fps=0)
    with pytest.raises(FileNotFoundError, match=r"gone\.mp4"):
        foveate.open(tmp_path / "gone.mp4")
    with pytest.raises(TypeError, match="a path, a URL or a camera"):
        foveate.open(PICTURE)


@pytest.mark.parametrize("fps", [1e-9, 1e99, float("nan")])
def test_an_absurd_rate_is_refused(tmp_path, fps):
    with pytest.raises(ValueError, match="fps must be"):
        foveate.open(tmp_path, fps=fps)


@pytest.mark.parametrize(
    "names",
    [
        [str(1700000000 + i / 8) for i in range(12)],
        [f"t={i / 4:g}s" for i in range(45)],
        [f"take1.{i}" for i in range(12)],
        [f"2024.1.{i}" for i in (1, 2, 11)],
    ],
)
def test_times_and_counters_with_a_point(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.png").touch()
    assert [path.stem for path in list_pictures(tmp_path)] == names


def test_a_folder_that_is_mostly_damaged_is_no_success(tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), PICTURE)
    for number in (1, 2):
        (tmp_path / f"{number}.png").write_bytes(b"broken")
    with foveate.open(tmp_path) as source:
        assert len(list(source)) == 1
    assert source.ended_early == "only 1 of 3 frames can be read"


def shades(count):
    return [Image.new("RGB", (32, 24), (40 * number,) * 3) for number in range(count)]


@pytest.mark.parametrize("suffix", ["png", "webp", "avif"])
def test_an_animation_gives_each_frame_at_its_time(tmp_path, suffix):
    first, *rest = shades(4)
    first.save(path := tmp_path / f"a.{suffix}", append_images=rest, duration=[50, 100, 400, 70])
    with foveate.open(path) as source:
        frames = list(source)
    assert not source.still
    assert [frame.time for frame in frames] == pytest.approx([0, 0.05, 0.15, 0.55])
    assert [frame.image.mean() for frame in frames] == pytest.approx([0, 40, 80, 120], abs=3)
    assert [frame.time for frame in foveate.open(path, start=0.1, end=0.5)] == [0.15]


def test_a_tiffs_pages_are_frames_but_its_preview_is_not(tmp_path):
    first, *rest = shades(4)
    first.save(tmp_path / "1.tif", append_images=rest)
    rest[-1].save(tmp_path / "2.tif", append_images=[first.reduce(2)])
    assert [frame.time for frame in foveate.open(tmp_path / "1.tif", fps=2)] == [0, 0.5, 1, 1.5]
    assert foveate.open(tmp_path / "2.tif").still
    assert [frame.image.mean() for frame in foveate.open(tmp_path)] == [0, 40, 80, 120, 120]


def test_heic_is_read_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = pillow_heif.from_pillow(Image.fromarray(PICTURE[..., ::-1]))
    photo.save(tmp_path / "IMG.HEIC", exif=exif.tobytes(), quality=90)
    (frame,) = foveate.open(tmp_path / "IMG.HEIC")
    assert difference(frame.image, np.rot90(PICTURE, -1)) < 2


def test_a_color_profile_is_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    Image.fromarray(PICTURE).save(tmp_path / "swapped.png", icc_profile=swapped)
    assert difference(read_picture(tmp_path / "swapped.png"), PICTURE) < 1
    Image.fromarray(PICTURE[..., ::-1]).save(tmp_path / "broken.png", icc_profile=b"broken")
    assert difference(read_picture(tmp_path / "broken.png"), PICTURE) == 0


@pytest.mark.parametrize(
    ("name", "dtype", "ground", "body", "channels"),
    [
        ("raw.png", "u2", 8000, 8300, 1),
        ("centikelvin.tif", "u2", 29300, 30900, 1),
        ("celsius.tif", "f4", -5.5, 30, 1),
        ("signed.tif", "i4", -900, 200, 1),
        ("ten-bit.png", "u2", 100, 900, 3),
    ],
)
def test_a_sensors_band_fills_the_range(tmp_path, name, dtype, ground, body, channels):
    levels = np.full((120, 160, channels), ground, dtype)
    levels[20:40, 30:50] = body
    levels[0, 0] = 0 if channels == 3 else 65535  # a faulty pixel
    cv2.imwrite(str(tmp_path / name), levels)
    image = read_picture(tmp_path / name)
    assert image[80, 80].max() < 40 and image[30, 40].min() > 200


def test_a_blank_sensors_noise_is_not_stretched(tmp_path):
    noise = np.random.default_rng(0).normal(8000, 3, (120, 160))
    cv2.imwrite(str(tmp_path / "wall.png"), noise.astype("u2"))
    assert read_picture(tmp_path / "wall.png").std() < 4


def test_labels_depths_and_stray_opacity_in_masks(tmp_path):
    labels = np.zeros((32, 32), np.uint8)
    labels[2:12, 4:20], labels[20:30, 9:] = 1, 2
    paint = np.uint8(labels > 0) * 255
    masks = {
        "labels": labels,
        "with-void": np.where(labels == 2, 255, labels).astype("u1"),
        "grays": labels * 120,
        "deep": np.uint16(labels > 0),
        "deep-labels": np.uint16(labels) * 1000,
        "deep-color": np.dstack([np.uint16(labels)] * 3),
        "dark-ground": np.maximum(paint, 20),
        "soft": cv2.GaussianBlur(paint, (3, 3), 0.6),
        "faint-brush": np.dstack([paint * 0 + 255] * 3 + [paint // 3]),
        "cut-out": np.dstack([np.arange(1024).reshape(32, 32).astype("u1")] * 3 + [paint]),
    }
    for stray, (scale, dtype) in itertools.product((254, 0), ((1, "u1"), (257, "u2"))):
        rgba = np.dstack([paint] * 3 + [paint * 0 + 255])
        rgba[0, 0, 3] = stray
        masks[f"stray-{stray}-{dtype}"] = rgba.astype(dtype) * scale
    for name, image in masks.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), image)
        assert np.array_equal(read_mask(tmp_path / f"{name}.png"), labels > 0), name


def test_colors_under_transparent_pixels_of_an_array_draw_no_attention():
    image = np.full((240, 320, 4), (255, 255, 255, 0), np.uint8)
    cv2.circle(image, (220, 160), 20, (20, 20, 220, 0), -1)
    assert foveate.analyze(image).foci[0].x > 150  # a screen grab, whose fourth byte is unused
    cv2.circle(image, (70, 80), 20, (150, 120, 100, 255), -1)
    assert max(focus.x for focus in foveate.analyze(image).foci) < 150
