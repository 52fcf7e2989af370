"""The simulated flights of the accuracy table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crowd_perception.io.tables import read_table
from crowd_perception.simulation.flight import Flight, write_flight
from crowd_perception.simulation.survey import Survey

DRONECROWD_RATE = 5.0  # rows a second
DRONECROWD_SCALE = 0.04  # m a pixel; the data has none, and this one packs its people closer than they walk


def surveys(seed: int) -> dict[str, Flight]:
    """Three passes back along the same line, and three along the next lane. 30 % leave and 30 % arrive in each."""
    views = [(14, 90, 250), (18, 65, 500), (22, 50, 800)]  # height, tilt, people
    flights = {}
    for index, (height, tilt, people) in enumerate(views):
        for name, survey in (("return", Survey()), ("lanes", Survey(lane_offset=0.35 * height, turns_round=index < 2))):
            flight = Flight(seed=seed + len(flights), people=people, height=height, tilt=tilt, fps=2.5)
            flights[f"{name}/{index + 1}"] = flight.surveying(survey)
    return flights


def write_flights(flights: dict[str, Flight], root: Path) -> None:
    for name, flight in flights.items():
        if not (root / "annotations" / f"{name}.csv").exists():
            write_flight(flight, root, name)


def dronecrowd_flights(clips: Sequence[Path], tables: Path, seed: int) -> dict[str, Flight]:
    """The 12 s of each clip."""
    rng, flights = np.random.default_rng([seed, 1]), {}
    tables.mkdir(parents=True, exist_ok=True)
    for path in clips:
        name, (frame, person, x, y) = path.name.removesuffix(".csv.gz"), read_table(path, columns=4).T
        rows = [person, frame / DRONECROWD_RATE, DRONECROWD_SCALE * x, -DRONECROWD_SCALE * y]
        np.savetxt(tables / f"{name}.csv", np.column_stack(rows), delimiter=",")
        view = {"seed": seed + len(flights), "tilt": rng.uniform(50, 90), "height": rng.uniform(20, 26)}
        flights[f"dronecrowd/{name}"] = Flight(**view, trajectories=tables / f"{name}.csv", frames=29, fps=2.5, speed=2)
    return flights


def write_real_motion(trajectories: Sequence[Path], dronecrowd: Sequence[Path], root: Path, seed: int) -> None:
    """20 s of each run from its 15th second, and the DroneCrowd clips, at 2.5 frames a second."""
    rng, flights = np.random.default_rng(seed), dronecrowd_flights(dronecrowd, root.with_name("tables"), seed)
    for path in trajectories:
        view = {"seed": seed + len(flights), "tilt": rng.uniform(50, 90), "height": rng.uniform(12, 20)}
        flight = Flight(**view, trajectories=path, start=15, frames=50, fps=2.5, speed=0.7)
        flights[f"trajectories/{path.name.removesuffix('.csv.gz')}"] = flight
    write_flights(flights, root)
