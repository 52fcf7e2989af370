"""A camera flown over a simulated crowd, with the truth about every head."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from crowd_perception.arrays import Floats, Ints, Picture
from crowd_perception.errors import OutputError
from crowd_perception.geometry.homography import inside
from crowd_perception.io.trajectories import read_trajectories
from crowd_perception.simulation.camera import Camera
from crowd_perception.simulation.crowd import HALF_LENGTH, Scenario, pack, walk
from crowd_perception.simulation.figures import Figures
from crowd_perception.simulation.ground import paint_ground, view_ground
from crowd_perception.simulation.jam import jam
from crowd_perception.simulation.survey import TURN_TIME, Survey
from crowd_perception.tracking.result import HEAD_BOX
from crowd_perception.yaml_model import YamlModel

SURVEY_SPEED = 4.0  # m/s
_GATE = np.array([6.0, 0])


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
    packed: float = Field(0.0, ge=0, le=8, description="Persons a m² who stand in a square, in place of the scenario")
    jam: bool = Field(False, description="Watch people queue at a gate, in place of the scenario")
    survey: Survey | None = Field(None, description="Fly out and back over people who stand, in place of the scenario")
    trajectories: Path | None = Field(
        None, description="A table of id, t, x, y to walk along, in place of the scenario"
    )
    start: float = Field(0.0, ge=0, description="Seconds into the trajectories")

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

    def over_packed_crowd(self) -> "Flight":
        """This flight over 1 to 7 persons a m², from up to 40 m."""
        packed, height = np.random.default_rng([self.seed, 2]).uniform([1, 9], [7, 40]).tolist()
        return self.model_copy(update={"packed": packed, "height": height, "speed": self.speed / 3})

    def over_jam(self) -> "Flight":
        """This flight, drifting slowly over a gate."""
        return self.model_copy(update={"jam": True, "height": max(self.height, 15), "speed": self.speed / 20})

    def surveying(self, survey: Survey) -> "Flight":
        """This flight as a survey, long enough to turn where nobody is in sight."""
        leg = (2 * HALF_LENGTH + 1.2 * self.height / np.sin(np.radians(self.tilt)) ** 2) / SURVEY_SPEED
        frames = round((2 * leg + TURN_TIME) * self.fps)
        return self.model_copy(update={"survey": survey, "speed": SURVEY_SPEED, "frames": frames})


@dataclass(frozen=True)
class SimulatedFrame:
    picture: Picture
    camera: Camera
    ids: Ints
    """(N,) the people whose heads are in view."""
    heads: Floats
    """(N, 2) pixels."""
    places: Floats
    """(N, 2) where they stand, m."""
    head_heights: Floats
    """(N,) m."""


def fly(flight: Flight) -> Iterator[SimulatedFrame]:
    rng = np.random.default_rng(flight.seed)
    times = np.arange(flight.frames + 1) / flight.fps
    paths, aims, tilt = _paths(rng, flight, times), _aims(flight, times), np.radians(flight.tilt)
    ground, figures, phases = paint_ground(rng), Figures.random(rng, paths.shape[1]), rng.uniform(0, 2 * np.pi, 3)
    for index, (time, (east, north, heading)) in enumerate(zip(times[:-1], aims, strict=False)):
        sway = np.sin(time * np.array([0.5, 0.35, 0.7]) + phases)
        back = flight.height / np.tan(tilt)
        position = np.array(
            [east - back * np.sin(heading), north - back * np.cos(heading), flight.height + 0.3 * sway[0]]
        )
        camera = Camera(position, heading=heading + 0.06 * sway[1], tilt=tilt + 0.015 * sway[2], size=flight.size)
        picture, velocities = view_ground(ground, camera), np.nan_to_num(paths[index + 1] - paths[index]) * flight.fps
        heads = figures.draw(picture, camera, positions=paths[index], velocities=velocities, time=time)
        ids = np.flatnonzero(inside(heads, flight.size))
        picture = cv2.GaussianBlur(picture, (3, 3), 0.6)
        yield SimulatedFrame(picture, camera, ids, heads[ids], paths[index, ids], figures.head_heights[ids])


def _paths(rng: np.random.Generator, flight: Flight, times: Floats) -> Floats:
    """(times, people, 2) positions, NaN while a person is not there."""
    if flight.trajectories:
        paths = read_trajectories(flight.trajectories, flight.start + times)
        return np.asarray(paths - np.nanmedian(paths, axis=(0, 1)))
    if flight.jam:
        return np.asarray(jam(rng, times) + _GATE)
    if flight.packed:
        return pack(rng, flight.packed, times)
    if flight.survey:
        return flight.survey.stand(rng, people=flight.people, times=times)
    return walk(rng, flight.scenario, people=flight.people, times=times)


def _aims(flight: Flight, times: Floats) -> Floats:
    """(times, 3) east and north of the point that the camera looks at, and its heading."""
    if flight.survey:
        return flight.survey.aim(times, speed=flight.speed)
    east = flight.speed * times - min(flight.speed * times[-1] / 2, HALF_LENGTH)
    return np.column_stack([east, 0 * east, 0 * east])


def paths_of(flight: Flight) -> Floats:
    """(frames, people, 2) where everybody is, in view or not; NaN while a person is not there."""
    return _paths(np.random.default_rng(flight.seed), flight, np.arange(flight.frames + 1) / flight.fps)[:-1]


def write_walks(flight: Flight, path: Path) -> int:
    """Write everybody's positions as a table of id, t, x, y, without any picture. Return the number of people."""
    if path.exists():
        raise OutputError(f"{path}: exists already; choose another folder or seed")
    paths = paths_of(flight)
    moment, person = np.nonzero(np.isfinite(paths[..., 0]))
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = np.column_stack([person, moment / flight.fps, paths[moment, person]])
    np.savetxt(path, rows, "%d,%.4f,%.3f,%.3f", header="id,t,x,y", comments="")
    return int(paths.shape[1])


def write_flight(flight: Flight, root: Path, name: str | None = None) -> tuple[Path, int]:
    """Add the clip `name`, as scene/clip, to a MovingDroneCrowd folder. Return its frames' folder and its people."""
    name = name or f"simulated_{flight.seed}/1"
    folder, labels = root / "frames" / name, root / "annotations" / f"{name}.csv"
    if folder.exists():
        raise OutputError(f"{folder}: exists already; choose another folder or seed")
    frames = fly(flight)
    first = next(frames)  # a bad file of trajectories must leave no folder behind
    folder.mkdir(parents=True)
    labels.parent.mkdir(parents=True, exist_ok=True)
    people: set[int] = set()
    with labels.open("w") as rows:
        for index, frame in enumerate(chain([first], frames)):
            (folder / f"{index + 1}.jpg").write_bytes(cv2.imencode(".jpg", frame.picture)[1].tobytes())
            people.update(frame.ids.tolist())
            for person, (x, y) in zip(frame.ids, frame.heads - HEAD_BOX / 2, strict=True):
                print(f"{index},{person},{x:.1f},{y:.1f},{HEAD_BOX},{HEAD_BOX},-1,-1,-1,-1", file=rows)
    return folder, len(people)
