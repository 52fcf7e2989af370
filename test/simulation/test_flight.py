import numpy as np
import pytest

from crowd_perception.simulation.camera import Camera
from crowd_perception.simulation.crowd import Scenario, walk


def test_a_camera_that_looks_north_and_down_has_east_on_its_right():
    camera = Camera(np.array([0, -10, 10.0]), heading=0, tilt=np.pi / 4, size=(641, 361))
    (centre, east, north), depths = camera.project(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0.0]]))
    assert centre == pytest.approx([320, 180])
    assert east == pytest.approx([320 + camera.focal_length / depths[0], 180])
    assert north[1] < 180


def test_a_stream_walks_east_at_a_walking_pace_and_repeats_with_its_seed():
    first, again = (walk(np.random.default_rng(1), Scenario.STREAM, people=50, times=np.arange(3.0)) for _ in range(2))
    assert (first[2] - first[1]).mean(axis=0) == pytest.approx([1.2, 0], abs=0.2)
    assert np.array_equal(first, again)
