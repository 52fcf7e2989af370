"""What the installed executables run."""

import signal
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.ros.graph import CRASHED
from crowd_perception.ros.wiring import every

_SIGNALS = signal.SIGINT, signal.SIGTERM
_MODULES = {
    **dict.fromkeys(["density", "pipeline"], "picture_nodes"),
    **dict.fromkeys(["pilot", "station"], "alert_nodes"),
    **dict.fromkeys(["markers", "detections"], "viewer_nodes"),
    **{name: name for name in ("replay", "overlay")},
}


def main(executable: str) -> None:
    def make_node() -> Any:
        module = import_module(f"{__package__}.{_MODULES.get(executable, 'nodes')}")
        return getattr(module, f"{executable.title()}Node")()

    spin(make_node)


def spin(make_node: Callable[[], Any]) -> None:
    """Run a node until a signal stops it, which is between two callbacks.

    rclpy's own signal handlers would shut ROS down from another thread, under whatever call is being made.
    """
    signals: list[int] = []

    def stop_if_told() -> None:
        if signals:
            raise KeyboardInterrupt

    for number in _SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
        every(node, 0.2, stop_if_told)
        node.run()
    except CrowdPerceptionError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        pass
    except Exception:
        traceback.print_exc()
        sys.exit(CRASHED)
    finally:
        for number in _SIGNALS:  # launch repeats the terminal's Ctrl-C, and Python drops its handlers as it exits
            signal.signal(number, signal.SIG_IGN)
        rclpy.shutdown()
