"""What the installed executables run."""

from importlib import import_module

from crowd_perception.ros.stage_node import spin

_MODULES = {"pilot": "alert_nodes", "station": "alert_nodes", "replay": "replay"}


def main(executable: str) -> None:
    module = import_module(f"{__package__}.{_MODULES.get(executable, 'nodes')}")
    spin(getattr(module, f"{executable.title()}Node"))
