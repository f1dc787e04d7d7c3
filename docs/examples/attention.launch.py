"""Starts foveate's node for a head's camera, from an environment that has `foveate` on its PATH.

ros2 launch docs/examples/attention.launch.py image:=/head/image_raw fixed_frame:=odom
"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess
from launch.substitutions import LaunchConfiguration


def generate_launch_description() -> LaunchDescription:
    command = [
        *("foveate", "ros"),
        *("--topic", LaunchConfiguration("image")),
        *("--fixed-frame", LaunchConfiguration("fixed_frame")),
        *("--ros-args", "-p", "explore:=1.0", "-p", "inhibition:=30.0", "-p", "center_bias:=0.0"),
    ]
    return LaunchDescription(
        [
            DeclareLaunchArgument("image", default_value="/camera/image_raw"),
            DeclareLaunchArgument("fixed_frame", default_value="odom"),
            ExecuteProcess(cmd=command, output="screen"),
        ]
    )
