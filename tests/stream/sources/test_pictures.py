import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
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
