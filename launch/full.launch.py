"""Run every stage on a camera topic."""

from launch import LaunchDescription

from crowd_perception.ros.launching import launch_graph, with_defaults


def generate_launch_description() -> LaunchDescription:
    return launch_graph(with_defaults())
