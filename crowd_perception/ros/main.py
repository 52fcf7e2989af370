"""What the installed executables run."""

from importlib import import_module

from crowd_perception.ros.stage_node import spin

_MODULES = {
    **dict.fromkeys(["density", "pipeline"], "picture_nodes"),
    **dict.fromkeys(["pilot", "station"], "alert_nodes"),
    **dict.fromkeys(["markers", "detections"], "viewer_nodes"),
    **{name: name for name in ("replay", "overlay")},
}


def main(executable: str) -> None:
    module = import_module(f"{__package__}.{_MODULES.get(executable, 'nodes')}")
    spin(getattr(module, f"{executable.title()}Node"))
