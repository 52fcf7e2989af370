import cv2
import numpy as np
import pytest
from builders import shift

from crowd_perception.frame import SECOND, Frame
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.geometry.motion_estimator import MotionEstimator
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.simulation.crowd import Scenario
from crowd_perception.simulation.flight import Flight, fly
from crowd_perception.simulation.ground import paint_ground

GROUND, OTHER_GROUND = (paint_ground(np.random.default_rng(seed)) for seed in (0, 1))
NOBODY = np.zeros((90, 160), np.float32)
PROBES = np.array([[100.0, 80], [540, 80], [320, 180], [100, 280], [540, 280]])


def view(to_ground, ground=GROUND):
    return cv2.warpPerspective(ground, np.linalg.inv(shift(500, 400) @ to_ground), (640, 360))


def follow(pictures, density=NOBODY):
    estimator = MotionEstimator()
    return [estimator.update(Thumbnail.of(one, density), index * SECOND // 2) for index, one in enumerate(pictures)]


def error(motions, truth):
    return np.abs(transform(motions[-1].from_earlier(motions[0]), PROBES) - transform(truth, PROBES)).max()


def turned(degrees, zoom=1.0):
    return np.vstack([cv2.getRotationMatrix2D((320, 180), degrees, zoom), [0, 0, 1]])


@pytest.mark.parametrize("step", [shift(30, -4), shift(260, 40), turned(4, 1.04), turned(50)])
def test_pans_jumps_and_turns_are_measured(step):
    assert error(follow([view(np.eye(3)), view(step)]), np.linalg.inv(step)) < 1


def test_a_change_of_exposure_is_no_motion():
    assert error(follow([view(np.eye(3)), cv2.convertScaleAbs(view(shift(20, 0)), alpha=1.3)]), shift(-20, 0)) < 1


@pytest.mark.parametrize("glitch", ["black", "noisy grey", "another scene"])
def test_bad_frames_lose_only_themselves(glitch):
    bad = {
        "black": np.zeros((360, 640, 3), np.uint8),
        "noisy grey": np.random.default_rng(0).normal(90, 3, (360, 640, 3)).astype(np.uint8),
        "another scene": view(np.eye(3), OTHER_GROUND),
    }[glitch]
    motions = follow([view(np.eye(3)), view(shift(20, 0)), bad, bad, view(shift(60, 0))])
    assert [motion.quality.name for motion in motions] == ["CUT", "GROUND", "UNKNOWN", "UNKNOWN", "GROUND"]
    assert error(motions, shift(-60, 0)) < 1


def test_a_cut_starts_a_scene_that_is_unrelated_to_the_last():
    motions = follow([view(np.eye(3)), *(view(shift(20 * index, 0), OTHER_GROUND) for index in range(4))])
    assert [motion.quality.name for motion in motions] == ["CUT", "UNKNOWN", "UNKNOWN", "CUT", "GROUND"]
    assert motions[-1].from_earlier(motions[0]) is None
    assert error(motions[3:], shift(-20, 0)) < 1


def test_motion_measured_on_people_says_so():
    everybody = np.full_like(NOBODY, 0.05)
    assert follow([view(np.eye(3)), view(shift(9, 0))], everybody)[-1].quality is MotionQuality.CROWD


def test_a_long_flight_changes_anchor_without_losing_its_place(monkeypatch):
    monkeypatch.setattr("crowd_perception.geometry.motion_estimator._MAX_DISTORTION", 1.3)
    motions = follow(view(shift(50 * index, 0)) for index in range(7))
    assert motions[-1].anchor == motions[0].anchor + 1
    assert error(motions, shift(-300, 0)) < 2


@pytest.mark.parametrize(("fps", "speed"), [(2.5, 0), (2.5, 2), (20, 0)])
def test_a_crowd_that_fills_the_view_and_walks_one_way_does_not_drag_the_camera(density_stage, fps, speed):
    flight = Flight(scenario=Scenario.STREAM, people=2600, frames=int(fps) + 2, fps=fps, speed=speed, size=(640, 360))
    shots = list(fly(flight))
    density_stage.reset()
    motions = [density_stage.process(Frame(s.picture, round(i * SECOND / fps))).motion for i, s in enumerate(shots)]
    truth = shots[-1].camera.ground_to_pixels @ np.linalg.inv(shots[0].camera.ground_to_pixels)
    assert len(shots[0].ids) > 300
    assert error(motions, truth) < 3  # the people walk about 25 px


def test_motion_that_follows_the_crowd_says_so_in_every_frame(density_stage):
    shots = fly(Flight(seed=1, scenario=Scenario.STREAM, people=2600, frames=14, fps=20, speed=0, size=(640, 360)))
    density_stage.reset()
    motions = [density_stage.process(Frame(s.picture, i * SECOND // 20)).motion for i, s in enumerate(shots)]
    assert error(motions, np.eye(3)) > 10  # this ground is too plain to find between them
    assert {motion.quality for motion in motions[6:]} == {MotionQuality.CROWD}
