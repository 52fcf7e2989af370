"""Run every stage on a camera topic."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from crowd_perception.ros.graph import IMAGE, PACKAGE, describe

ARGUMENTS = {
    "namespace": ("", "Namespace of the nodes and their topics, one for each aircraft"),
    "image_topic": (IMAGE, "The camera's topic, raw or compressed"),
    "composed": ("false", "Run all stages in one process"),
    "params_file": ("", "A parameter file that overrides config/nodes.yaml"),
    "use_sim_time": ("false", "Take the time from /clock"),
}


def nodes(context: LaunchContext) -> list[Node]:
    def flag(name: str) -> bool:
        return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))

    given = context.launch_configurations
    share = Path(FindPackageShare(PACKAGE).perform(context))
    graph = describe(
        share, composed=flag("composed"), image_topic=given["image_topic"], params_file=given["params_file"]
    )
    return [
        Node(
            package=PACKAGE,
            executable=executable,
            namespace=given["namespace"] or None,
            parameters=[*graph.parameter_files, {"use_sim_time": flag("use_sim_time")}],
            remappings=graph.remappings,
            additional_env=graph.environment,
            output="screen",
        )
        for executable in graph.executables
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
