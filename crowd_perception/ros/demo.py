"""`make demo`: play a simulated flight, or a video, through the real nodes and write a report."""

import sys
import tempfile
from datetime import datetime
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions

from crowd_perception.analysis import write_results
from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.io.footage import Footage
from crowd_perception.io.recordings import open_footage
from crowd_perception.io.results import REPORT
from crowd_perception.io.summary import Summary
from crowd_perception.ros.player import Player
from crowd_perception.ros.processes import running_nodes, stay_on_this_machine
from crowd_perception.settings import Settings
from crowd_perception.simulation.flight import Flight, write_flight

FLIGHT = Flight(seed=1, people=400, frames=75, fps=5.0, speed=2.0)


def through_nodes(footage: Footage, out: Path) -> Summary:
    stay_on_this_machine()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with running_nodes("demo", viewers=False):
            results = Player("demo").play(footage)
            return write_results(results, footage, out, settings=Settings(), video=True, progress=True)
    finally:
        rclpy.shutdown()


def main(source: str = "") -> None:
    out = Path("results", f"demo-{datetime.now():%Y%m%d-%H%M%S}").resolve()
    if source:
        print(f"Counted {through_nodes(open_footage(source), out).unique_count:.0f} different people")
    else:
        print("Rendering a simulated flight")
        with tempfile.TemporaryDirectory() as scratch:
            folder, truth = write_flight(FLIGHT, Path(scratch))
            summary = through_nodes(open_footage(folder.rename(Path(scratch, "simulated flight")), fps=FLIGHT.fps), out)
        print(f"Counted {summary.unique_count:.0f} different people; the true number in the simulation is {truth}")
    print(f"Report: {out / REPORT}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CrowdPerceptionError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
