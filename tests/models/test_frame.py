import json

import numpy as np
import pytest

import foveate
from foveate.cli import main


def test_each_size_is_made_once():
    frame = foveate.Frame(np.zeros((48, 64), np.uint8), 0)
    assert frame.resized((16, 12)) is frame.resized((16, 12))
    assert frame.resized((16, 12)).shape == (12, 16, 3)


def test_a_crop_has_the_frames_own_pixels_even_past_its_edge():
    image = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    np.testing.assert_array_equal(foveate.Frame(image, 0).crop((-3, 40, 10, 20)), image[40:, :7])
    reduced = foveate.Frame(image, 0, size_wh=(128, 96))
    np.testing.assert_array_equal(reduced.crop((20, 10, 8, 6)), image[5:8, 10:14])


@pytest.mark.parametrize("target", [None, "red"])
def test_the_readmes_loop_gives_the_foci_of_run(tmp_path, target):
    clip, data = str(tmp_path / "clip.mp4"), tmp_path / "foci.jsonl"
    assert main(["demo", "--seconds", "2", "-o", clip]) == 0
    assert main(["run", clip, "--data", str(data), *(["--target", target] if target else [])]) == 0
    attention = foveate.Attention(target=target)
    with foveate.open(clip) as frames:
        results = [attention.update(frame) for frame in frames]
    assert len(results) == 60
    assert [[(round(f.x, 2), round(f.y, 2), f.id) for f in r.foci] for r in results] == [
        [(f["x"], f["y"], f["id"]) for f in json.loads(line)["foci"]]
        for line in data.read_text().splitlines()
    ]


def test_a_decoded_frame_gives_the_samples_of_its_picture(tmp_path):
    clip = str(tmp_path / "clip.mp4")
    assert main(["demo", "--seconds", "0.1", "-o", clip]) == 0
    with foveate.open(clip) as frames:
        frame = next(iter(frames))
        box = -10, 100, 1200, 700
        direct, converted = (
            f.sampled(box, (90, 50)) for f in (frame, foveate.Frame(frame.image, 0))
        )
    assert np.abs(direct.astype(int) - converted).mean() < 2
