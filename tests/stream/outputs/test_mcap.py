"""What we write, as the independent `mcap-ros2-support` reads it."""

import collections
import json
import math

import cv2
import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from support.ros import EPOCH, clip, image_fields, info_fields, scene, write_bag

import foveate
from foveate.cli import main
from foveate.outputs.mcap import McapOutput


def read(path):
    """Each topic's messages, by the time at which they were logged."""
    topics = collections.defaultdict(dict)
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, record, message in reader.iter_decoded_messages():
            topics[channel.topic.removeprefix("/foveate/")][record.log_time] = message
    return dict(topics)


def points(cloud):
    layout = [(field.name, {6: "<u4", 7: "<f4"}[field.datatype]) for field in cloud.fields]
    assert [field.offset for field in cloud.fields] == list(range(0, cloud.point_step, 4))
    assert len(cloud.data) == cloud.row_step == cloud.width * cloud.point_step
    return np.frombuffer(bytes(cloud.data), layout)


def test_a_bags_results_carry_its_headers_and_agree_with_the_data_file(tmp_path):
    gone = clip(8, fields=image_fields(scene(red=False)))[3:]
    bag = write_bag(tmp_path / "walk", [("/eye/camera_info", EPOCH, info_fields()), *clip(), *gone])
    out, data = tmp_path / "out.mcap", tmp_path / "out.jsonl"
    assert main(["run", str(bag), "--target", "red", "-o", str(out), "--data", str(data)]) == 0
    topics, lines = read(out), [json.loads(line) for line in data.read_text().splitlines()]
    stamps = [stamp for _, stamp, _ in clip(8)]
    assert list(topics["foci"]) == list(topics["saliency"]) == stamps
    assert [message.data for message in topics["found"].values()] == [True] * 3 + [False] * 5
    assert list(topics["ray"]) == list(topics["roi"]) == stamps[:3]  # never at a distractor
    for topic in ("ray", "foci", "detections", "saliency"):
        for stamp, message in topics[topic].items():
            assert message.header.frame_id == "eye_optical"
            assert divmod(stamp, 10**9) == (message.header.stamp.sec, message.header.stamp.nanosec)
    for stamp, line in zip(stamps, lines, strict=True):
        assert line["foci"]
        for point, f in zip(points(topics["foci"][stamp]), line["foci"], strict=True):
            place = (*f["ray"], f["pan"], f["tilt"], f["x"], f["y"], f["score"])
            expected = (*place, f["id"], *f["box"], int(f["target"] == "red"))
            assert point.tolist() == pytest.approx(expected, abs=0.006)
        for seen, f in zip(topics["detections"][stamp].detections, line["foci"], strict=True):
            (x, y, width, height), box, (guess,) = f["box"], seen.bbox, seen.results
            assert (seen.id, guess.hypothesis.class_id) == (str(f["id"]), f["target"] or "")
            assert guess.hypothesis.score == pytest.approx(f["score"], abs=1e-4)
            assert (box.center.position.x, box.center.position.y) == (x + width / 2, y + height / 2)
            assert (box.size_x, box.size_y) == (width, height)
    first, ray, roi = lines[0]["foci"][0], topics["ray"][EPOCH].point, topics["roi"][EPOCH]
    assert [ray.x, ray.y, ray.z] == pytest.approx(first["ray"], abs=1e-6)
    assert [roi.x_offset, roi.y_offset, roi.width, roi.height] == first["box"]


def test_any_source_will_do_and_without_a_camera_there_is_no_ray(tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), scene())
    assert main(["run", str(tmp_path / "photo.png"), "-o", str(tmp_path / "out.mcap")]) == 0
    topics = read(tmp_path / "out.mcap")
    assert set(topics) == {"found", "roi", "foci", "detections", "saliency"}
    assert not topics["foci"][0].is_dense and math.isnan(points(topics["foci"][0])[0]["x"])
    (frame,) = foveate.open(tmp_path / "out.mcap")  # the map is its one image topic
    assert np.abs(frame.image[..., 0] / 255 - foveate.analyze(scene()).saliency).max() < 0.003


@pytest.mark.parametrize("targets", [[], [None], [None, "red"]])
def test_the_box_is_that_of_the_first_match_if_any(tmp_path, targets):
    foci = [
        foveate.Focus(5, 5, (index, 2, 30, 40), 0.5, "color", index, target)
        for index, target in enumerate(targets)
    ]
    result = foveate.Result(np.zeros((3, 4), np.float32), {}, foci, "red" in targets, (320, 240))
    output = McapOutput(tmp_path / "out.mcap")
    output.write(foveate.Frame(scene(), 1.5, 0), result)
    output.close()
    topics = read(tmp_path / "out.mcap")
    assert points(topics["foci"][1_500_000_000])["id"].tolist() == list(range(len(foci)))
    boxes = [(m.x_offset, m.y_offset, m.width, m.height) for m in topics.get("roi", {}).values()]
    assert boxes == [(1, 2, 30, 40)] * ("red" in targets)


def test_a_run_without_results_leaves_an_older_file_alone(tmp_path):
    (tmp_path / "out.mcap").write_text("older")
    McapOutput(tmp_path / "out.mcap").close()
    assert (tmp_path / "out.mcap").read_text() == "older"
