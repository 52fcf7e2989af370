"""Which nodes run, and how they are connected. The launch file, the demo and the tests all start from here."""

import os
from dataclasses import dataclass
from pathlib import Path

from crowd_perception.errors import SettingsError

PACKAGE = "crowd_perception"
IMAGE, DENSITY, ASSOCIATION, TRACKS = "image_raw", "crowd/density", "crowd/association", "crowd/tracks"


@dataclass(frozen=True)
class Graph:
    executables: list[str]
    """Each is also its node's name."""
    parameter_files: list[str]
    remappings: list[tuple[str, str]]
    environment: dict[str, str]


def describe(share: Path, *, composed: bool = False, image_topic: str = IMAGE, params_file: str = "") -> Graph:
    """`share` is the package's installed share folder. `params_file` overrides config/nodes.yaml."""
    parameter_files = [share / "config" / "nodes.yaml"]
    if params_file:
        parameter_files.append(Path(params_file).expanduser())
        if not parameter_files[-1].is_file():  # launch would only warn, and run on the defaults
            raise SettingsError(f"{params_file}: no such parameter file")
    wanted = {
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(share / "config" / "fastdds.xml"),
        # Otherwise each picture-sized buffer goes back to the kernel and is faulted in again.
        "MALLOC_MMAP_THRESHOLD_": "33554432",
        "MALLOC_TRIM_THRESHOLD_": "268435456",
    }
    return Graph(
        executables=["pipeline"] if composed else ["density", "association", "tracker"],
        parameter_files=[str(path) for path in parameter_files],
        remappings=[(IMAGE, image_topic)],
        environment={name: value for name, value in wanted.items() if name not in os.environ},
    )
