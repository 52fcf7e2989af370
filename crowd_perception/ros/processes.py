"""Start the installed nodes as processes where there is no `ros2 launch`: for the demo and the tests."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from crowd_perception.errors import SettingsError
from crowd_perception.ros.graph import PACKAGE, Graph, describe


def install_prefix() -> Path:
    for prefix in map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (prefix / "lib" / PACKAGE).is_dir():
            return prefix
    raise SettingsError(f"{PACKAGE} is not in AMENT_PREFIX_PATH; source the workspace's local_setup.bash")


def stay_on_this_machine() -> None:
    """Keep this process and its children off the network, and out of the default domain. Call before rclpy.init."""
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(20 + os.getpid() % 80))
    os.environ.pop("ROS_STATIC_PEERS", None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


@contextmanager
def running_nodes(
    namespace: str, *, log: IO[Any] | None = None, graph_of: Callable[..., Graph] = describe, **options: Any
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Run the graph that `graph_of` gives for `options`, and stop it as Ctrl-C would."""
    prefix = install_prefix()
    graph = graph_of(prefix / "share" / PACKAGE, **options)
    arguments = ["--ros-args", "-r", f"__ns:=/{namespace}"]
    arguments += [word for path in graph.parameter_files for word in ("--params-file", path)]
    arguments += [
        word
        for name, value in graph.parameters.items()
        for word in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
    ]
    arguments += [word for old, new in graph.remappings for word in ("-r", f"{old}:={new}")]
    processes: list[subprocess.Popen[bytes]] = []
    try:
        for name in graph.executables:
            command = [str(prefix / "lib" / PACKAGE / name), *arguments]
            processes.append(
                subprocess.Popen(command, env=os.environ | graph.environment(name), stdout=log, stderr=log)
            )
        yield processes
    finally:
        for process in processes:
            process.send_signal(signal.SIGINT)
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
