"""Bags through `run`, and the node's share of a core, over real DDS from a second process.

The node's rows need Linux namespaces, and rclpy in this Python or in $ROS_PYTHON.
"""

import array
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from rosbags import rosbag2

import foveate
from bench.timing import Row, against, frames
from foveate.answers import run_job
from foveate.job import Job
from foveate.ros.types import COMPRESSED_IMAGE, IMAGE, SECOND, typestore

ROOT = Path(__file__).parents[1]
SIZE_WH = (640, 480)
RATE = 30
SECONDS = 4  # of each measurement of the node


def rows(footage: Path) -> Iterator[Row]:
    images = frames(footage, SIZE_WH, 120)
    with tempfile.TemporaryDirectory() as folder:
        for kind, name in ((IMAGE, "rgb8"), (COMPRESSED_IMAGE, "JPEG")):
            bag = _record(Path(folder, name), kind, images)
            for option, suffix in (("data", "jsonl"), ("output", "mcap")):
                job = Job(str(bag), force=True, **{option: f"{folder}/out.{suffix}"})
                yield _per_frame(f"bag of {name} to .{suffix}, 640×480", job, len(images))
    python = os.environ.get("ROS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import rclpy"], capture_output=True).returncode:
        print("The node is left out: set ROS_PYTHON to a Python with rclpy.", file=sys.stderr)
        return
    command = [
        ROOT / "tests/support/loopback-only.sh",
        python,
        "-m",
        "bench.ros",
        footage.resolve(),
    ]
    for row in json.loads(subprocess.check_output(command, cwd=ROOT)):
        yield Row(*row)


def _record(path: Path, kind: str, images: list[np.ndarray]) -> Path:
    store = typestore()
    with rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as bag:
        connection = bag.add_connection("/image", kind, typestore=store)
        for index, image in enumerate(images):
            stamp = SECOND + index * SECOND // RATE
            moment = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, SECOND))
            header = store.types["std_msgs/msg/Header"](moment, "camera")
            if kind == IMAGE:
                fields = _rgb8(image)
            else:
                fields = {"format": "jpeg", "data": cv2.imencode(".jpg", image)[1]}
            message = store.types[kind](header, **fields)
            bag.write(connection, stamp, store.serialize_cdr(message, kind))
    return path


def _rgb8(image: np.ndarray) -> dict[str, Any]:
    height, width, _ = image.shape
    size = {"height": height, "width": width, "step": 3 * width}
    return size | {"encoding": "rgb8", "is_bigendian": 0, "data": image[..., ::-1].ravel()}


def _per_frame(what: str, job: Job, count: int) -> Row:
    def read(job: Job) -> None:
        with foveate.open(job.source) as source:
            for _ in source:
                pass

    row = against(what, run_job, read, "× reading the bag alone", [job], rounds=2)
    milliseconds = float(row.note.split()[0]) / count
    return row._replace(p99=None, note=f"{milliseconds:.2f} ms a frame")


def _node_rows(footage: Path) -> Iterator[Row]:
    """Be the camera, and a subscriber to the foci."""
    import rclpy
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image, PointCloud2

    pictures = [_rgb8(image) for image in frames(footage, SIZE_WH)]
    pictures = [Image(**f | {"data": array.array("B", f["data"].tobytes())}) for f in pictures]
    film = itertools.cycle(pictures + pictures[::-1])  # to and fro, so that there is no cut
    delays: list[int] = []

    def heard(foci: PointCloud2) -> None:
        delays.append(time.time_ns() - foci.header.stamp.sec * SECOND - foci.header.stamp.nanosec)

    node = psutil.Popen([sys.executable, "-m", "foveate", "ros", "--target", "red", "--fov", "70"])
    # For the camera alone. Fast DDS's default shared memory is smaller than one picture.
    os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] = str(ROOT / "docs/examples/large_images.xml")
    rclpy.init()
    robot = rclpy.create_node("robot")
    camera = robot.create_publisher(Image, "image", qos_profile_sensor_data)
    robot.create_subscription(PointCloud2, "foveate/foci", heard, 10)

    def stream(count: int) -> None:
        delays.clear()
        start = time.monotonic()
        for index, picture in enumerate(itertools.islice(film, count), 1):
            picture.header.stamp.sec, picture.header.stamp.nanosec = divmod(time.time_ns(), SECOND)
            camera.publish(picture)
            while (left := start + index / RATE - time.monotonic()) > 0:
                rclpy.spin_once(robot, timeout_sec=left)

    def share(work: Any, argument: int) -> float:
        cpu, wall = sum(node.cpu_times()[:2]), time.monotonic()
        work(argument)
        return 100 * (sum(node.cpu_times()[:2]) - cpu) / (time.monotonic() - wall)

    try:
        while not delays:
            if node.poll() is not None:
                raise OSError("the node ended before it answered")
            stream(RATE)
        stream(RATE // 2)
        busy, sent = share(stream, SECONDS * RATE), SECONDS * RATE
        note = f"{len(delays)} of {sent} answered, after {np.mean(delays) / 1e6:.1f} ms"
        yield Row("node with a target, 640×480 rgb8 at 30 Hz", busy, "% of a core", note=note)
        yield Row("node with no input", share(time.sleep, SECONDS), "% of a core")
    finally:
        node.terminate()
        node.wait()
        rclpy.shutdown()


if __name__ == "__main__":
    print(json.dumps(list(_node_rows(Path(sys.argv[1])))))
