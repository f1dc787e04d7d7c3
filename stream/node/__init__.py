"""The ROS 2 node, which is the only part that needs ROS installed."""
