"""The far end of the radio link: log the aircraft's alerts and totals."""

from launch import LaunchDescription

from crowd_perception.ros.launching import launch_graph, with_defaults


def generate_launch_description() -> LaunchDescription:
    return launch_graph(with_defaults(nodes="station"))
