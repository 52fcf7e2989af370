"""Which nodes run, and how they are connected. The launch files, the demo and the tests all start from here."""

import os
from dataclasses import dataclass
from pathlib import Path

from crowd_perception.errors import SettingsError
from crowd_perception.io.messages.topics import CAMERA_INFO, IMAGE, camera_info_beside

PACKAGE = "crowd_perception"
STAGES = "density", "association", "tracker", "flow", "forecast", "safety"
VIEWERS = "markers", "detections", "overlay"
REFUSED, CRASHED = 1, 70  # exit codes
EXECUTABLES = *STAGES, *VIEWERS, "pipeline", "pilot", "station", "replay"
AUTOPILOTS = "none", "mavros", "px4", "tf"
_TAKE_PICTURES = "density", "pipeline", "overlay", "replay"
_PROFILES = {"density": "_stages", "association": "_stages", "overlay": "", "replay": ""}


@dataclass(frozen=True)
class Graph:
    executables: list[str]
    """Each is also its node's name."""
    parameter_files: list[str]
    parameters: dict[str, str]
    """These override the files."""
    remappings: list[tuple[str, str]]
    share: Path

    def restarts(self, executable: str, code: int) -> bool:
        """A node that refused its settings, or lacks an optional package, would only do so again."""
        return "replay" not in self.executables and code != REFUSED and not (code == 0 and executable in VIEWERS)

    def environment(self, executable: str) -> dict[str, str]:
        wanted = {
            "FASTRTPS_DEFAULT_PROFILES_FILE": str(
                self.share / f"config/fastdds{_PROFILES.get(executable, '_radio')}.xml"
            ),
            "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin
        }
        if (
            executable in _TAKE_PICTURES
        ):  # else each buffer of that size goes back to the kernel, and is faulted in again
            wanted |= {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "67108864"}
        return {name: value for name, value in wanted.items() if name not in os.environ}


def describe(
    share: Path,
    *,
    composed: bool = False,
    image_topic: str = IMAGE.name,
    camera_info_topic: str = "",
    params_file: str = "",
    autopilot: str = "none",
    zones: str = "",
    mavlink: str = "",
    nodes: str = "",
    viewers: bool = True,
) -> Graph:
    """`share` is the package's installed share folder. The other arguments are those of full.launch.py."""
    if autopilot not in AUTOPILOTS:
        raise SettingsError(f"autopilot must be one of {', '.join(AUTOPILOTS)}, not {autopilot!r}")
    parameter_files = [share / "config" / f"{name}.yaml" for name in ("nodes", autopilot) if name != "none"]
    if params_file:
        parameter_files.append(Path(params_file).expanduser())
        if not parameter_files[-1].is_file():  # launch would only warn, and run on the defaults
            raise SettingsError(f"{params_file}: no such parameter file")
    usual = [*(["pipeline"] if composed else STAGES), *["pilot"] * bool(mavlink or autopilot in ("mavros", "px4"))]
    executables = nodes.replace(",", " ").split() or [*usual, *VIEWERS * viewers]
    if unknown := set(executables) - set(EXECUTABLES):
        raise SettingsError(f"nodes: no such node as {unknown.pop()!r}; there are {', '.join(EXECUTABLES)}")
    return Graph(
        executables=executables,
        parameter_files=[str(path) for path in parameter_files],
        parameters={name: value for name, value in (("safety.zones", zones), ("pilot.mavlink", mavlink)) if value},
        remappings=[
            (IMAGE.name, image_topic),
            (CAMERA_INFO.name, camera_info_topic or camera_info_beside(image_topic)),
        ],
        share=share,
    )


def describe_replay(
    share: Path,
    *,
    bag: str,
    topic: str = "",
    prefix: str = "",
    labels: str = "",
    out: str = "",
    autopilot: str = "auto",
    composed: bool = False,
    params_file: str = "",
    zones: str = "",
) -> Graph:
    """The arguments are those of replay.launch.py. No alert goes to a pilot."""
    from crowd_perception.io.bag_footage import BagFootage
    from crowd_perception.settings import Settings

    settings = Settings.parse({"telemetry": {"autopilot": autopilot, "prefix": prefix}}, "arguments")
    footage = BagFootage.open(Path(bag).expanduser(), topic=topic or None, settings=settings)
    graph = describe(
        share,
        image_topic="image_rect" if "image_rect" in footage.topic else IMAGE.name,
        params_file=params_file,
        autopilot=footage.source,
        zones=zones,
        nodes=" ".join([*(["pipeline"] if composed else STAGES), "replay"]),
    )
    # Nothing that is replayed may leave the namespace, where a live aircraft could hear it.
    graph.remappings.extend((name, name.lstrip("/")) for name in ("/tf", "/tf_static", "/clock"))
    graph.parameters.update({"telemetry.autopilot": footage.source, "telemetry.prefix": ""})
    given = {"bag": bag, "topic": topic, "prefix": prefix, "labels": labels, "out": out}
    graph.parameters.update({f"replay.{name}": value for name, value in given.items() if value})
    return graph
