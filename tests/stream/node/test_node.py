"""Runs `over_dds.py` where DDS can reach nothing outside this test."""

import os
import subprocess
import sys
from pathlib import Path

import support
from support import missing, program

# A Python that has rclpy, foveate and pytest, if this one has not.
PYTHON = os.environ.get("ROS_PYTHON", sys.executable)
LOOPBACK_ONLY = Path(support.__file__).with_name("loopback-only.sh")


def test_the_node_with_real_rclpy_over_real_dds():
    program("unshare"), program("ip")
    if subprocess.run([PYTHON, "-c", "import rclpy"], capture_output=True).returncode:
        missing("rclpy")
    if subprocess.run([LOOPBACK_ONLY, "true"]).returncode:
        missing("support for network namespaces")
    inside = Path(__file__).with_name("over_dds.py")
    subprocess.run([LOOPBACK_ONLY, PYTHON, "-m", "pytest", "-qn0", inside], check=True, timeout=900)


def test_without_ros_the_command_says_how_to_get_it():
    script = "import sys; sys.modules['rclpy'] = None; from foveate.cli import main; exit(main())"
    run = subprocess.run([sys.executable, "-c", script, "ros"], capture_output=True, text=True)
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert "source ROS 2's setup file" in line
