"""Play a bag through the nodes on simulated time, write the results, and score them."""

from launch import LaunchDescription

from crowd_perception.ros.graph import describe_replay
from crowd_perception.ros.launching import launch_graph, with_defaults

# Its own namespace keeps the replayed telemetry and alerts away from those of a live aircraft.
SHARED = with_defaults(namespace="replay", autopilot="auto", use_sim_time="true")
ARGUMENTS = {
    "bag": (None, "A ROS 2 or ROS 1 bag"),
    "topic": ("", "Its image topic, if it has several"),
    "prefix": ("", "Where its telemetry is, such as /uav1/mavros, if it has several aircraft"),
    "labels": ("", "MOTChallenge rows to score against; by default the bag's crowd/truth, if it has one"),
    "out": ("", "The folder for the results; by default a new one under results/"),
    **{name: SHARED[name] for name in ("namespace", "autopilot", "zones", "composed", "params_file", "use_sim_time")},
}


def generate_launch_description() -> LaunchDescription:
    return launch_graph(ARGUMENTS, describe_replay)
