"""Poses from TF, in bags and by themselves."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.ros import EPOCH, MOUNT, clip, neck, transforms, write_bag

import foveate
from foveate.cli import main
from foveate.models.geometry.pose import rotation_of
from foveate.ros.transforms import Transforms
from foveate.ros.types import TF, typestore

MS = 10**6


def tree(*messages):
    known = Transforms()
    for index, data in enumerate([transforms(0, MOUNT), *messages]):
        known.add(typestore().deserialize_cdr(data, TF), static=not index)
    return known


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(-1.5, 1.5), st.integers(0, 40))
def test_a_joint_turns_evenly_between_its_samples(pan, turn, tilt, ms):
    known = tree(
        transforms(EPOCH + 40 * MS, *neck(pan + turn, tilt)), transforms(EPOCH, *neck(pan, tilt))
    )
    expected = rotation_of((pan + turn * ms / 40, tilt))
    assert known.rotation("/eye_optical", "base", EPOCH + ms * MS) == pytest.approx(
        expected, abs=1e-5
    )


def test_the_fixed_frame_may_be_on_another_branch():
    known = tree(transforms(EPOCH, *neck(0.5), ("base", "arm", (0, 0, np.sin(0.1), np.cos(0.1)))))
    assert known.rotation("eye_optical", "arm", EPOCH) == pytest.approx(rotation_of((0.3, 0)))


@pytest.mark.parametrize(
    ("links", "ms", "cause"),
    [
        (neck(0), 500, "nothing for 'eye'"),
        (neck(0)[1:], 0, "leads through 'eye_optical', 'eye', 'neck'"),
        ([("eye_optical", "eye", (0, 0, 0, 1))], 0, "does not join"),
        ([("base", "eye", (0, 0, 0, np.nan))], 0, "does not join"),
    ],
    ids=["stale", "broken", "circle", "no rotation"],
)
def test_an_unknown_pose_says_why(links, ms, cause):
    with pytest.raises(ValueError, match=cause):
        tree(transforms(EPOCH, *links)).rotation("eye_optical", "base", EPOCH + ms * MS)


def turning(tmp_path, storage="mcap"):
    """The head turns at a radian a second, and each picture arrives before its joints."""
    ros1 = storage == "ros1"
    entries = [("/tf", 0, transforms(EPOCH - 30 * MS, *neck(-0.03, 0.2), ros1=ros1))]
    for topic, stamp, fields in clip(4):
        pan = (stamp - EPOCH) / 1e9 + 0.07
        entries += [(topic, stamp, fields)]
        entries += [("/tf", 0, transforms(stamp + 70 * MS, *neck(pan, 0.2), ros1=ros1))]
    entries.append(("/tf_static", 0, transforms(0, MOUNT, ros1=ros1)))
    return write_bag(tmp_path / "turn", entries, storage)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_a_bag_gives_each_frame_the_pose_at_its_stamp(tmp_path, storage):
    with foveate.open(turning(tmp_path, storage), fixed_frame="base") as frames:
        poses = [frame.pose for frame in frames]
    np.testing.assert_allclose(poses, [rotation_of((n / 10, 0.2)) for n in range(4)], atol=1e-6)


def test_the_data_files_get_the_direction_in_the_fixed_frame(tmp_path):
    command = ["run", str(turning(tmp_path)), "--fov", "60", "--fixed-frame", "base", "--data"]
    for name in ("out.jsonl", "out.csv"):
        assert main([*command, str(tmp_path / name)]) == 0
    focus = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["foci"][0]
    assert focus["world_ray"] == pytest.approx(rotation_of((0, 0.2)) @ focus["ray"], abs=1e-5)
    row = np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True)[0]
    assert (row["world_pan"], row["world_tilt"]) == (focus["world_pan"], focus["world_tilt"])


def test_a_batch_takes_the_poses_as_a_run_does(tmp_path):
    options = [str(bag := turning(tmp_path)), "--fov", "60", "--fixed-frame", "base"]
    assert main(["run", *options, "--data", str(tmp_path / "run.jsonl")]) == 0
    assert main(["batch", *options, "-o", str(tmp_path / "out")]) == 0
    lines = (tmp_path / "out" / f"{bag.name}.jsonl").read_text()
    assert "world_ray" in lines
    assert lines == (tmp_path / "run.jsonl").read_text()


def test_a_fixed_frame_that_cannot_be_reached_is_refused_at_once(tmp_path):
    with pytest.raises(ValueError, match=r"'odom'.*'neck', 'base'"):
        foveate.open(turning(tmp_path), fixed_frame="odom")
    with pytest.raises(ValueError, match="has no /tf"):
        foveate.open(write_bag(tmp_path / "walk", clip()), fixed_frame="odom")
    cv2.imwrite(str(tmp_path / "photo.png"), np.zeros((9, 9), np.uint8))
    with pytest.raises(ValueError, match="--fixed-frame does not apply"):
        foveate.open(tmp_path / "photo.png", fixed_frame="odom")
