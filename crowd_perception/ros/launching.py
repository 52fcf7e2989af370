"""What the launch files share. Only they import it, as it needs `launch_ros`."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from crowd_perception.io.messages.topics import IMAGE
from crowd_perception.ros.graph import PACKAGE, Graph, describe

_RESTART_DELAY = 1.0  # s
ARGUMENTS = {
    "namespace": ("", "Namespace of the nodes and their topics, one for each aircraft"),
    "image_topic": (IMAGE.name, "The camera's topic, raw or compressed"),
    "camera_info_topic": ("", "Its CameraInfo; by default the camera_info beside it"),
    "autopilot": ("none", "Where telemetry comes from: none, mavros, px4 or tf"),
    "zones": ("", "A GeoJSON file of zones and counting lines"),
    "mavlink": ("", "Where to send alerts without MAVROS, such as udpout:127.0.0.1:14550"),
    "composed": ("false", "Run all stages in one process"),
    "viewers": ("true", "Run the markers, detections and overlay nodes, which idle until somebody subscribes"),
    "nodes": ("", "Only these nodes, with commas between, where the others run on another host"),
    "params_file": ("", "A parameter file that overrides config/nodes.yaml"),
    "use_sim_time": ("false", "Take the time from /clock"),
}


def launch_graph(arguments: Mapping[str, tuple[str | None, str]], graph_of: Callable[..., Graph] = describe) -> Any:
    """`arguments` are the default and the description of each. All but two are passed on to `graph_of`."""

    def nodes(context: LaunchContext) -> list[Any]:
        given = {name: context.launch_configurations[name] for name in arguments}
        for flag in given.keys() & {"composed", "viewers", "use_sim_time"}:
            given[flag] = bool(IfCondition(LaunchConfiguration(flag)).evaluate(context))
        namespace, sim_time = given.pop("namespace"), given.pop("use_sim_time")
        graph = graph_of(Path(FindPackageShare(PACKAGE).perform(context)), **given)
        checkpoints = tempfile.TemporaryDirectory(prefix="crowd_perception-")  # goes when launch does
        texts = {
            name: ParameterValue(TextSubstitution(text=value), value_type=str)
            for name, value in graph.parameters.items()
        }

        def node(executable: str) -> Node:
            def ended(event: Any, context: LaunchContext) -> list[Any]:
                if graph.restarts(executable, event.returncode) and not context.is_shutdown:
                    return [TimerAction(period=_RESTART_DELAY, actions=[node(executable)])]
                return [Shutdown()] * ("replay" in graph.executables and not context.is_shutdown)

            return Node(
                package=PACKAGE,
                executable=executable,
                namespace=namespace or None,
                parameters=[
                    *graph.parameter_files,
                    texts | {"use_sim_time": sim_time, "node.checkpoints": checkpoints.name},
                ],
                remappings=graph.remappings,
                additional_env=graph.environment(executable),
                output="screen",
                on_exit=ended,
            )

        return list(map(node, graph.executables))

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def with_defaults(**defaults: str) -> dict[str, tuple[str | None, str]]:
    return {name: (defaults.get(name, default), text) for name, (default, text) in ARGUMENTS.items()}
