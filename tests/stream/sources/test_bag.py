import contextlib
import json
import math
import sqlite3
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ros
from support.ros import EPOCH, clip, compressed_fields, image_fields, info_fields, scene, write_bag

import foveate
from foveate.ros.frames import Clock

STORAGES = ["ros1", "mcap", "sqlite3"]


def read(path, **options):
    with foveate.open(path, **options) as source:
        return list(source)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [*((storage, None) for storage in STORAGES), ("mcap", "STORAGE"), ("sqlite3", "FILE")],
)
def test_frames_are_timed_by_their_headers_and_know_their_camera(tmp_path, storage, compression):
    entries = [*clip(), ("/eye/camera_info", EPOCH, info_fields())]
    frames = read(write_bag(tmp_path / "walk", entries, storage, compression=compression))
    assert [(frame.index, frame.time) for frame in frames] == [(0, 0), (1, 0.1), (2, 0.2)]
    assert all(np.array_equal(frame.image, scene()) for frame in frames)
    camera = foveate.Camera(300, 300, 160, 120, (320, 240), (-0.2, 0.05))
    assert all(frame.camera == camera for frame in frames)


@pytest.mark.parametrize(("storage", "name"), [("mcap", "walk.mcap"), ("sqlite3", "walk.db3")])
def test_a_storage_file_opens_without_its_metadata(tmp_path, storage, name):
    folder = write_bag(tmp_path / "walk", clip(), storage)
    (folder / "metadata.yaml").unlink()
    recorded = (folder / name).rename(folder / name.replace(".", "_0."))  # as ROS names it
    assert len(read(recorded)) == 3
    with pytest.raises(ValueError, match="name one of its files"):
        read(folder)


@pytest.mark.parametrize("stray", ["metadata.yaml", "out.mcap"])
def test_a_folder_of_frames_is_not_taken_for_a_bag(tmp_path, stray):
    cv2.imwrite(str(tmp_path / "1.png"), scene())
    (tmp_path / stray).touch()
    assert len(read(tmp_path)) == 1


def test_a_bag_without_type_definitions_as_humble_writes_it(tmp_path):
    folder = write_bag(tmp_path / "walk", clip(), "sqlite3")
    with contextlib.closing(sqlite3.connect(folder / "walk.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    assert len(read(folder)) == 3


@pytest.mark.parametrize("encoding", [*ros.LOSSLESS, *ros.GRAY, *ros.YUV, *ros.BAYER, "png", "jpg"])
def test_every_encoding_gives_the_foci_of_the_plain_picture(tmp_path, encoding):
    if encoding in ("png", "jpg"):
        fields = compressed_fields(scene(), f".{encoding}", encoding)
    else:
        fields = image_fields(scene(), encoding, padding=12)
    (frame,) = read(write_bag(tmp_path / "walk", clip(1, fields=fields)))
    plain = ros.samples(scene(), "mono8") if encoding in ros.GRAY else scene()
    ours, theirs = (foveate.analyze(image).foci for image in (frame.image, plain))
    assert theirs
    if encoding in [*ros.LOSSLESS, *ros.GRAY, "png"]:
        assert ours == theirs
    for one, other in zip(ours, theirs, strict=True):  # the rest lose a little color at edges
        assert math.dist((one.x, one.y), (other.x, other.y)) < 2


def test_several_topics_are_listed_and_each_has_its_own_camera(tmp_path):
    entries = [
        ("/left/camera_info", EPOCH, info_fields(100)),
        ("/right/camera_info", EPOCH, info_fields(200)),
        *clip(2, "/left/image_rect_color"),
        *clip(1, "/right/image_raw/compressed", compressed_fields(scene())),
        *clip(3, "/rear/image_raw"),
    ]
    bag = write_bag(tmp_path / "walk", entries)
    listed = "--topic one of /left/image_rect_color, /rear/image_raw, /right/image_raw/compressed"
    for topic in (None, "/left"):
        with pytest.raises(ValueError, match=listed):
            read(bag, topic=topic)
    rectified = foveate.Camera(90, 90, 160, 120, (320, 240))
    assert [f.camera for f in read(bag, topic="left/image_rect_color")] == [rectified] * 2
    assert [f.camera.fx for f in read(bag, topic="/right/image_raw/compressed")] == [200]
    assert [f.camera for f in read(bag, topic="/rear/image_raw")] == [None] * 3


def test_the_camera_follows_a_zoom_and_an_unusable_one_is_left_out(tmp_path, caplog):
    infos = [info_fields(100), info_fields(200), *[info_fields(0)] * 2, info_fields(9, (320, 180))]
    pairs = zip([("/info", EPOCH, info) for info in infos], clip(5), strict=True)
    frames = read(write_bag(tmp_path / "walk", [entry for pair in pairs for entry in pair]))
    assert [frame.camera and frame.camera.fx for frame in frames] == [100, 200, None, None, None]
    assert caplog.text.count("not calibrated") == caplog.text.count("another shape") == 1


def test_a_span_keeps_the_frames_times_and_indices(tmp_path):
    bag = write_bag(tmp_path / "walk", clip(6))
    assert [(f.index, f.time) for f in read(bag, start=0.2, end=0.4)] == [(2, 0.2), (3, 0.3)]
    with pytest.raises(ValueError, match="no frame from 9 s"):
        read(bag, start=9)


def test_without_stamps_the_time_is_that_of_arrival(tmp_path):
    entries = [(topic, 0, fields) for topic, _, fields in clip()]
    assert [frame.time for frame in read(write_bag(tmp_path / "walk", entries))] == [0, 0.04, 0.08]


@given(st.lists(st.tuples(st.integers(-1, 5), st.integers(0, 5)), min_size=2))
def test_time_always_moves_on(messages):
    clock, times = Clock(), []
    for stamp, arrival in messages:
        clock.tick(stamp * 10**8, arrival * 10**8)
        times.append(clock.seconds)
    assert times[0] == 0 < clock.now
    assert (np.diff(times) > 0).all()


@pytest.mark.parametrize("storage", STORAGES)
def test_bad_messages_are_logged_and_skipped(tmp_path, storage, caplog):
    entries = clip(5)
    topic, stamp, fields = entries[0]
    entries[0] = topic, stamp, fields | {"data": fields["data"][:-1]}
    entries[2] = entries[3] = topic, stamp, b"\0\1\0\0 rubbish"
    with foveate.open(write_bag(tmp_path / "walk", entries, storage)) as source:
        assert [frame.index for frame in source] == [1, 4]
        assert source.damaged == 3
    assert len(caplog.messages) == 2


def test_a_topic_that_cannot_be_read_is_refused_at_once(tmp_path):
    depth = image_fields(scene()) | {"encoding": "32FC1"}
    with pytest.raises(ValueError, match=r"/eye/image_raw .* '32FC1' is not"):
        foveate.open(write_bag(tmp_path / "depth", clip(fields=depth)))
    with pytest.raises(ValueError, match="no Image or CompressedImage"):
        foveate.open(write_bag(tmp_path / "blind", [("/info", EPOCH, info_fields())]))


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_that_was_cut_short_says_how_to_repair_it(tmp_path, storage, kept):
    path = write_bag(tmp_path / "walk", clip(), storage)
    path = path if path.is_file() else next(path.glob("walk.*"))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=r"^cannot read .* repair it with `.*`$"):
        read(path)


def test_damage_in_the_middle_ends_the_input_early(tmp_path):
    noise = np.random.default_rng(0).integers(100, size=(240, 320, 3), dtype=np.uint8)
    entries = clip(20, fields=image_fields(noise))
    path = write_bag(tmp_path / "walk", entries, compression="STORAGE") / "walk.mcap"
    data = path.read_bytes()
    path.write_bytes(b"oops".join(data.rsplit(b"\x28\xb5\x2f\xfd", 1)))  # zstd's magic number
    with foveate.open(path) as source:
        assert 0 < len(list(source)) < 20
        assert "damaged" in source.ended_early


def test_run_writes_rays_from_the_bags_camera_info(tmp_path):
    info = info_fields()
    bag = write_bag(tmp_path / "walk", [("/eye/camera_info", EPOCH, info), *clip()], "ros1")
    command = [sys.executable, "-m", "foveate", "run", bag, "--target", "red", "--data", "-"]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert len(lines) == 3
    ray, still = np.array([json.loads(lines[-1])["foci"][0]["ray"]]), np.zeros(3)
    pixel, _ = cv2.projectPoints(ray, still, still, info["k"].reshape(3, 3), info["d"])
    assert math.dist(pixel.ravel(), ros.RED) < 4


def test_without_the_extra_other_sources_work_and_a_bag_says_what_to_install(tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), scene())
    write_bag(tmp_path / "walk", clip())
    script = (
        "import sys; sys.modules['rosbags'] = sys.modules['mcap'] = None; import foveate;"
        "print(len(list(foveate.open('photo.png')))); foveate.open('walk')"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert run.stdout.strip() == b"1"
    assert b"foveate[ros]" in run.stderr.splitlines()[-1]
