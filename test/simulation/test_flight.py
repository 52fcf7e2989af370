import numpy as np
import pytest

from crowd_perception.io.trajectories import read_trajectories
from crowd_perception.simulation.camera import Camera
from crowd_perception.simulation.crowd import Scenario, walk
from crowd_perception.simulation.flight import Flight, fly
from crowd_perception.simulation.survey import Survey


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


def test_people_follow_a_table_of_trajectories_and_are_absent_outside_it(tmp_path):
    (tmp_path / "walks.csv").write_text("id,t,x,y\n5,12,2,0\n5,10,0,0\n9,11,0,3\n9,13,0,3\n")
    paths = read_trajectories(tmp_path / "walks.csv", np.array([0, 0.5, 3]))
    np.testing.assert_equal(paths[..., 0], [[0, np.nan], [0.5, np.nan], [np.nan, 0]])
    shots = fly(Flight(trajectories=tmp_path / "walks.csv", frames=4, fps=1, speed=0, size=(320, 240)))
    assert [shot.ids.tolist() for shot in shots] == [[0], [0, 1], [0, 1], [1]]


def test_a_survey_changes_its_people_where_none_is_in_sight():
    flight = Flight(people=100, fps=0.5, size=(160, 90), tilt=45).surveying(Survey(turnover=0.3))
    shots = list(fly(flight))
    first, second = ({one for shot in half for one in shot.ids} for half in np.array_split(np.array(shots), 2))
    assert len(shots[len(shots) // 2].ids) == 0
    assert max(first) < 100 <= max(second) < 130
    assert min(second) >= 30
