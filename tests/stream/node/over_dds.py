"""`foveate ros` as a second process sees it. `test_node.py` runs this in a network namespace."""

import array
import asyncio
import collections
import itertools
import math
import os
import re
import signal
import subprocess
import sys
import time

import aiohttp
import cv2
import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PointStamped, Vector3Stamped
from rcl_interfaces.srv import GetParameters, ListParameters, SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2, RegionOfInterest
from std_msgs.msg import Bool, Int32, String
from support.ros import (
    BLUE,
    MOUNT,
    PLANAR,
    RED,
    compressed_fields,
    image_fields,
    info_fields,
    neck,
    scene,
    transforms,
)

from foveate.models.attention import OPTIONS
from foveate.ros.types import DETECTIONS, typestore

LINKS = subprocess.check_output(["ip", "-brief", "link", "show", "up"], text=True).splitlines()
assert [link.split()[0] for link in LINKS] == ["lo"], "run this through test_node.py"

COMMAND = [sys.executable, "-m", "foveate", "ros"]
VERDICTS = ("hold", "dismiss")
OUTPUTS = {
    "ray": PointStamped,
    "roi": RegionOfInterest,
    "foci": PointCloud2,
    "found": Bool,
    "saliency": Image,
}


class Robot:
    """A camera driver and a consumer, around one run of the node."""

    def __init__(self, folder):
        self.node = rclpy.create_node("robot")
        self.heard = collections.defaultdict(list)
        self.seconds = itertools.count(1000)
        self.log = folder / "log"

    def start(self, *arguments, topic="/image", kind=Image, name="/foveate", renamed=None):
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*COMMAND, *arguments], stderr=log)
        self.name, self.kind = name, kind
        self.camera = self.publisher(kind, topic)
        for output, type_ in OUTPUTS.items():
            self.listen(output, type_, (renamed or {}).get(output))
        self.until(lambda: self.heard["foci"] and self.heard["found"], self.send)

    def publisher(self, kind, topic):
        return self.node.create_publisher(kind, topic, qos_profile_sensor_data)

    def listen(self, output, kind, topic=None):
        topic, heard = topic or f"{self.name}/{output}", self.heard[output]
        self.node.create_subscription(kind, topic, heard.append, 100)

    def send(self, image=None, coding="rgb8", **changes):
        image = scene() if image is None else image
        fields = image_fields(image, coding) if self.kind is Image else compressed_fields(image)
        message = self.kind(**fields | {"data": array.array("B", fields["data"])} | changes)
        self.stamp = message.header.stamp
        self.stamp.sec, self.stamp.nanosec = next(self.seconds), 123456789
        message.header.frame_id = "eye_optical"
        self.camera.publish(message)

    def until(self, done, act=lambda: None):
        """Best-effort messages may be lost, so `act` is repeated."""
        deadline, due = time.monotonic() + 120, 0
        while not done():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            if time.monotonic() > due:
                act()
                due = time.monotonic() + 0.2
            rclpy.spin_once(self.node, timeout_sec=0.05)

    def show(self, image, *outputs):
        """Send a picture until each output has answered it. Returns the newest of each."""
        first = next(self.seconds)

        def answered(output):
            return self.heard[output] and self.heard[output][-1].header.stamp.sec > first

        self.until(lambda: all(map(answered, outputs)), lambda: self.send(image))
        return [self.heard[output][-1] for output in outputs]

    def calibrate(self, topic):
        """Publish a CameraInfo until there are rays."""
        info, fields = self.publisher(CameraInfo, topic), info_fields()
        message = CameraInfo(**fields | {"d": fields["d"].tolist()})
        self.until(lambda: self.heard["ray"], lambda: (info.publish(message), self.send()))
        return fields

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, f"{self.name}/{service}")
        calls = []  # a reply is lost if the server has yet to discover a new client

        def ask():
            calls.append(client.call_async(kind.Request(**request)))

        self.until(client.service_is_ready)
        self.until(lambda: any(call.done() for call in calls), ask)
        return next(call.result() for call in calls if call.done())

    def set(self, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        service = "set_parameters_atomically"
        return self.call(SetParametersAtomically, service, parameters=parameters).result

    def get(self, name):
        (value,) = self.call(GetParameters, "get_parameters", names=[name]).values
        return value.string_value or value.double_value or value.integer_value

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        assert self.process.wait(60) == 0
        assert "Traceback" not in self.log.read_text()


@pytest.fixture
def robot(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    rclpy.init()
    robot = Robot(tmp_path)
    yield robot
    if hasattr(robot, "process"):
        robot.process.kill()
        robot.process.wait()
    robot.node.destroy_node()
    rclpy.shutdown()


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """No wheel has tf2_msgs or vision_msgs, so their bytes cross DDS under another type's name."""
    for package, name in (("tf2_msgs", "TFMessage"), ("vision_msgs", "Detection2DArray")):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
        (tmp_path / package / "msg.py").write_text(f"from std_msgs.msg import String as {name}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def points(cloud):
    layout = [(field.name, {6: "<u4", 7: "<f4"}[field.datatype]) for field in cloud.fields]
    return np.frombuffer(cloud.data, layout)


def holds(roi, point):
    return (
        0 <= point[0] - roi.x_offset < roi.width < 99 and 0 <= point[1] - roi.y_offset < roi.height
    )


def test_from_a_camera_to_a_ray_at_the_target_and_never_at_a_distractor(robot):
    arguments = "--target red --ros-args -r image:=/eye/image_raw -r ~/ray:=/look"
    robot.start(*arguments.split(), topic="/eye/image_raw", renamed={"ray": "/look"})
    robot.until(lambda: "no ray without intrinsics" in robot.log.read_text(), robot.send)
    assert not robot.heard["ray"]

    fields = robot.calibrate("/eye/camera_info")
    ray, foci, saliency = robot.show(scene(), "ray", "foci", "saliency")
    for header in (ray.header, foci.header, saliency.header):
        assert (header.frame_id, header.stamp.nanosec) == ("eye_optical", 123456789)
    vector, still = np.array([[ray.point.x, ray.point.y, ray.point.z]]), np.zeros(3)
    pixel, _ = cv2.projectPoints(vector, still, still, fields["k"].reshape(3, 3), fields["d"])
    assert math.dist(pixel.ravel(), RED) < 4
    first = points(foci)[0]
    assert math.dist((first["u"], first["v"]), pixel.ravel()) < 0.5
    assert first["match"] and first["score"] > 0
    assert saliency.encoding == "mono8" and max(saliency.data) > 0
    robot.until(lambda: robot.heard["roi"], robot.send)
    assert robot.heard["found"][-1].data

    for _ in range(3):
        (foci,) = robot.show(scene(red=False), "foci")
    robot.until(lambda: not robot.heard["found"][-1].data)
    assert len(points(foci)) and not points(foci)["match"].any()
    assert all(holds(roi, RED) for roi in robot.heard["roi"])
    assert all(ray.point.x > 0 > ray.point.y for ray in robot.heard["ray"])

    robot.listen("overlay", Image)
    (overlay,) = robot.show(scene(), "overlay")
    drawn = np.frombuffer(overlay.data, np.uint8).reshape(240, 320, 3)
    assert overlay.encoding == "bgr8" and 0 < np.abs(drawn - scene().astype(float)).mean() < 60
    robot.stop()


def test_parameters_change_while_it_runs_and_bad_ones_change_nothing(robot):
    arguments = "--fov 60 --weight 0.9 --ros-args -r __node:=gaze -r __ns:=/head -p target:=blue"
    robot.start(*arguments.split(), topic="/head/image", name="/head/gaze")
    assert (robot.get("target"), robot.get("weight")) == ("blue", 0.9)
    robot.until(lambda: robot.heard["roi"] and holds(robot.heard["roi"][-1], BLUE), robot.send)

    assert robot.set(target="red", dwell=1, inhibition=0.0).successful
    assert robot.get("dwell") == 1
    assert "weight must be" in robot.set(target="blue", weight=7.0).reason
    assert "ultraviolet" in robot.set(target="ultraviolet").reason
    assert not robot.set(dwell="long").successful
    assert not robot.set(target=3).successful
    assert robot.get("target") == "red"
    (ray,) = robot.show(scene(), "ray")
    assert ray.point.x > 0 > ray.point.y

    assert robot.set(target="").successful
    (ray,) = robot.show(scene(red=False), "ray")
    assert ray.point.y > 0  # with no target, whatever stands out
    robot.stop(signal.SIGTERM)


def test_every_option_is_a_parameter(robot, tmp_path):
    robot.start(*["--channel", "motion=3", "--ros-args", "-p", "foci:=1", "-p", "fov:=60"])
    names = robot.call(ListParameters, "list_parameters").result.names
    assert {*OPTIONS, "fov", "calibration", "live_memory"} - {"camera"} <= set(names)
    assert robot.get("channels") == "motion=3"
    foci, _ = robot.show(scene(), "foci", "ray")
    assert len(points(foci)) == 1

    mask = np.zeros((240, 320), np.uint8)
    cv2.imwrite(str(tmp_path / "body.png"), cv2.circle(mask, BLUE, 40, 255, -1))
    assert robot.set(foci=8, channels="color=2", ignore=str(tmp_path / "body.png")).successful
    (foci,) = robot.show(scene(), "foci")
    places = [(point["u"], point["v"]) for point in points(foci)]
    assert len(places) > 1 and all(math.dist(place, BLUE) > 30 for place in places)

    assert "no 'smell'" in robot.set(foci=1, channels="smell=1").reason
    assert "field of view" in robot.set(foci=1, fov=200).reason
    assert not robot.set(memory=str(tmp_path / "none")).successful
    assert not robot.set(fixed_frame="odom").successful
    assert robot.set(fov="", ignore="", model="thesis").successful
    foci, saliency = robot.show(scene(), "foci", "saliency")
    assert len(points(foci)) > 1 and not foci.is_dense and saliency.width == 64
    robot.stop()


def test_pictures_in_two_planes(robot):
    robot.start("--target", "red")
    for coding in PLANAR:
        first = next(robot.seconds)
        robot.until(
            lambda first=first: robot.heard["foci"][-1].header.stamp.sec > first,
            lambda coding=coding: robot.send(coding=coding),
        )
        focus = points(robot.heard["foci"][-1])[0]
        assert focus["match"] and math.dist((focus["u"], focus["v"]), RED) < 4
    robot.stop()


def test_hold_and_dismiss(robot):
    robot.start("--inhibition", "0")
    hold, dismiss = (robot.node.create_publisher(Int32, f"/foveate/{n}", 10) for n in VERDICTS)

    def ids():
        return points(robot.heard["foci"][-1])["id"].tolist()

    robot.show(scene(), "foci")
    best, second, *_ = ids()
    robot.until(
        lambda: ids()[0] == second, lambda: (hold.publish(Int32(data=second)), robot.send())
    )
    robot.until(
        lambda: best not in ids(), lambda: (dismiss.publish(Int32(data=best)), robot.send())
    )
    assert ids()[0] == second
    robot.until(
        lambda: "cannot hold 999" in robot.log.read_text(), lambda: hold.publish(Int32(data=999))
    )
    robot.stop()


def test_the_pose_comes_from_tf_at_the_pictures_stamp(robot, stand_ins):
    kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    robot.node.create_publisher(String, "/tf_static", kept).publish(transforms(0, MOUNT))
    joints = robot.node.create_publisher(String, "/tf", 100)
    robot.start(*["--fov", "60", "--target", "red", "--fixed-frame", "base"])
    robot.listen("direction", Vector3Stamped)
    robot.node.create_subscription(
        String, "/foveate/detections", robot.heard["detections"].append, 10, raw=True
    )
    robot.until(lambda: "without a pose" in robot.log.read_text(), robot.send)
    assert not robot.heard["direction"]

    def turn_and_send():
        """The picture is taken a quarter of the way from a pan of 0.8 to one of 1.6."""
        second = next(robot.seconds) + 1
        for offset, pan in ((-(10**7), 0.8), (3 * 10**7, 1.6)):
            joints.publish(transforms(second * 10**9 + 123456789 + offset, *neck(pan)))
        time.sleep(0.1)
        robot.send()

    robot.until(lambda: robot.heard["direction"] and robot.heard["detections"], turn_and_send)
    direction, ray = robot.heard["direction"][0], robot.heard["ray"][-1].point
    assert direction.header.frame_id == "base"
    pan = math.atan2(direction.vector.y, direction.vector.x)
    assert pan == pytest.approx(1 - math.atan2(ray.x, ray.z), abs=0.01)
    assert direction.vector.z == pytest.approx(-ray.y, abs=0.01)
    first, *_ = typestore().deserialize_cdr(robot.heard["detections"][-1], DETECTIONS).detections
    assert first.results[0].hypothesis.class_id == "red"
    robot.stop()


def test_bad_messages_are_skipped_and_a_flood_is_not_queued(robot):
    robot.start()
    faults = {"'32FC1' is not": {"encoding": "32FC1"}, "not a 320×999": {"height": 999}}
    for cause, fields in faults.items():
        robot.until(
            lambda cause=cause: cause in robot.log.read_text(),
            lambda fields=fields: robot.send(**fields),
        )
    robot.show(scene()[:1, :1], "foci")
    robot.show(scene(), "foci")

    robot.process.send_signal(signal.SIGSTOP)  # as if it were busy
    before = len(robot.heard["foci"])
    for _ in range(40):
        robot.send(scene()[::4, ::4])
    robot.process.send_signal(signal.SIGCONT)
    newest = robot.stamp.sec
    robot.until(lambda: robot.heard["foci"][-1].header.stamp.sec == newest)
    assert len(robot.heard["foci"]) - before < 10
    robot.stop()


def test_a_compressed_topic_with_its_info_elsewhere_and_the_live_view(robot):
    topic = "/eye/image_raw/compressed"
    arguments = f"--topic {topic} --view --port 0 --ros-args -r camera_info:=/lens"
    robot.start(*arguments.split(), topic=topic, kind=CompressedImage)
    robot.calibrate("/lens")

    async def watch_and_steer(url):
        async with aiohttp.ClientSession() as web, web.ws_connect(f"{url}socket") as tab:
            await tab.send_json({"do": "set", "name": "target", "value": "blue"})
            while (await tab.receive_json(timeout=60))["attention"]["targets"] != ["blue"]:
                pass
            return await (await web.get(f"{url}snapshot.png")).read()

    png = asyncio.run(watch_and_steer(re.search(r"http://\S+", robot.log.read_text())[0]))
    assert cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR).shape == (240, 320, 3)
    robot.until(lambda: robot.get("target") == "blue")
    robot.stop()


def test_on_a_silent_topic_it_names_the_others_and_still_stops(robot):
    with robot.log.open("w") as log:
        robot.process = subprocess.Popen(COMMAND, stderr=log)
    robot.publisher(Image, "/eye/image_raw")
    robot.until(lambda: "still waiting" in robot.log.read_text())
    assert robot.log.read_text().rstrip().endswith("you can take /eye/image_raw (Image)")
    robot.stop()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--ros-args -p weight:=7", "weight must be"),
        ("--ros-args -r nonsense", "nonsense"),
        ("--topic a//b", "repeated '/'"),
    ],
)
def test_a_bad_command_line_ends_with_its_cause(robot, arguments, cause):
    run = subprocess.run(
        [*COMMAND, *arguments.split()], capture_output=True, text=True, timeout=120
    )
    assert run.returncode == 1 and "Traceback" not in run.stderr
    assert re.match(f"foveate: .*{cause}", run.stderr.splitlines()[-1])
