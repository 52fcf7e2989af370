import hypothesis
import pytest

from crowd_perception.density.stage import DensityStage
from crowd_perception.frame import SECOND, Frame
from crowd_perception.io.pictures import list_pictures, read_picture
from crowd_perception.pipeline import Pipeline
from crowd_perception.simulation.bag import write_bag
from crowd_perception.simulation.flight import Flight, write_flight

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("seeded")

FLIGHT = Flight(seed=7, people=350, frames=16, fps=5, size=(640, 368), height=13, speed=2.5)


@pytest.fixture(scope="session")
def flight(tmp_path_factory):
    """A short simulated flight: its folder of frames, at 5 a second, and its true number of people."""
    return write_flight(FLIGHT, tmp_path_factory.mktemp("flight"))


@pytest.fixture(scope="session")
def frames(flight):
    paths = list_pictures(flight[0])
    return [Frame(read_picture(path), index * SECOND // 5, index + 1) for index, path in enumerate(paths)]


@pytest.fixture(scope="session")
def density_stage():
    return DensityStage()


@pytest.fixture(scope="session")
def pipeline():
    """Shared between tests: `run` starts a new count."""
    return Pipeline()


@pytest.fixture(scope="session")
def results(frames):
    return list(Pipeline().run(frames))


@pytest.fixture(scope="session")
def packed_bag(tmp_path_factory):
    """Five seconds over 2.5 persons/m², with MAVROS telemetry that errs by 0.5 m and 1°."""
    flight = Flight(seed=5, packed=2.5, frames=13, fps=2.5, size=(640, 368), height=14, tilt=75, speed=0.5)
    write_bag(flight, path := tmp_path_factory.mktemp("bags") / "packed", gps_drift=0.5, attitude_noise=1)
    return path
