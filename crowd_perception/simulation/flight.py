"""A camera flown over a simulated crowd, with the truth about every head."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from crowd_perception.arrays import Floats, Ints, Picture
from crowd_perception.errors import OutputError
from crowd_perception.geometry.homography import inside
from crowd_perception.simulation.camera import Camera
from crowd_perception.simulation.crowd import HALF_LENGTH, Scenario, walk
from crowd_perception.simulation.figures import Figures
from crowd_perception.simulation.ground import paint_ground, view_ground
from crowd_perception.yaml_model import YamlModel

HEAD_BOX = 20


class Flight(YamlModel):
    seed: int = Field(0, ge=0)
    scenario: Scenario = Scenario.PLAZA
    people: int = Field(300, ge=0, le=6000, description="On the whole 60 × 32 m square")
    frames: int = Field(100, ge=1, le=20_000)
    fps: float = Field(5.0, ge=0.5, le=120)
    size: tuple[int, int] = (960, 540)
    height: float = Field(16.0, ge=5, le=120, description="m")
    tilt: float = Field(60.0, ge=40, le=90, description="Degrees below the horizon")
    speed: float = Field(1.5, ge=0, le=20, description="Eastward, m/s")

    @classmethod
    def random(cls, seed: int, *, frames: int, fps: float) -> "Flight":
        """A flight whose crowd and camera also follow from the seed."""
        rng = np.random.default_rng([seed, 1])
        return cls(
            seed=seed,
            scenario=list(Scenario)[rng.integers(len(Scenario))],
            people=int(100 * 12 ** rng.random()),
            frames=frames,
            fps=fps,
            height=rng.uniform(10, 26),
            tilt=rng.uniform(45, 90),
            speed=rng.uniform(0, 3),
        )


@dataclass(frozen=True)
class SimulatedFrame:
    picture: Picture
    camera: Camera
    ids: Ints
    """(N,) the people whose heads are in view."""
    heads: Floats
    """(N, 2) pixels."""


def fly(flight: Flight) -> Iterator[SimulatedFrame]:
    rng = np.random.default_rng(flight.seed)
    times = np.arange(flight.frames + 1) / flight.fps
    paths = walk(rng, flight.scenario, people=flight.people, times=times)
    ground, figures, phases = paint_ground(rng), Figures.random(rng, flight.people), rng.uniform(0, 2 * np.pi, 3)
    tilt, west = np.radians(flight.tilt), min(flight.speed * times[-1] / 2, HALF_LENGTH)
    for index, time in enumerate(times[:-1]):
        sway = np.sin(time * np.array([0.5, 0.35, 0.7]) + phases)
        position = np.array([flight.speed * time - west, -flight.height / np.tan(tilt), flight.height + 0.3 * sway[0]])
        camera = Camera(position, heading=0.06 * sway[1], tilt=tilt + 0.015 * sway[2], size=flight.size)
        picture, velocities = view_ground(ground, camera), (paths[index + 1] - paths[index]) * flight.fps
        heads = figures.draw(picture, camera, positions=paths[index], velocities=velocities, time=time)
        ids = np.flatnonzero(inside(heads, flight.size))
        yield SimulatedFrame(cv2.GaussianBlur(picture, (3, 3), 0.6), camera, ids, heads[ids])


def write_flight(flight: Flight, root: Path) -> tuple[Path, int]:
    """Add a clip to a MovingDroneCrowd folder. Return its folder of frames and its true number of people."""
    scene = f"simulated_{flight.seed}"
    folder, labels = root / "frames" / scene / "1", root / "annotations" / scene / "1.csv"
    if folder.exists():
        raise OutputError(f"{folder}: exists already; choose another folder or seed")
    folder.mkdir(parents=True)
    labels.parent.mkdir(parents=True, exist_ok=True)
    people: set[int] = set()
    with labels.open("w") as rows:
        for index, frame in enumerate(fly(flight)):
            (folder / f"{index + 1}.jpg").write_bytes(cv2.imencode(".jpg", frame.picture)[1].tobytes())
            people.update(frame.ids.tolist())
            for person, (x, y) in zip(frame.ids, frame.heads - HEAD_BOX / 2, strict=True):
                print(f"{index},{person},{x:.1f},{y:.1f},{HEAD_BOX},{HEAD_BOX},-1,-1,-1,-1", file=rows)
    return folder, len(people)
