import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from overhead import camera_over, heads_of, pose_of

from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import map_on_earth, to_map, to_wgs84
from crowd_perception.geometry.fusion import PoseFusion
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.motion import STILL, CameraMotion, MotionQuality
from crowd_perception.geometry.pose import Location
from crowd_perception.tracking.placing import Placer

PLACES = np.array([[0.0, 0], [3, -2], [-4, 2]])


@given(st.floats(10, 60), st.floats(45, 90), st.floats(0, 360))
def test_heads_are_placed_over_their_feet(height, tilt, heading):
    camera = camera_over(height=height, tilt=tilt, heading=heading)
    assert pose_of(camera).places_of(heads_of(camera, PLACES)) == pytest.approx(PLACES, abs=1e-6)


def test_the_horizon_and_the_sky_have_no_place():
    found = pose_of(camera_over(tilt=10)).places_of(np.array([[480.0, 0], [480, 200], [480, 539]]))
    assert np.isnan(found[:, 0]).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("fisheye", "distortion"), [(False, [-0.3, 0.1, 0.002, -0.001, 0]), (True, [0.05, -0.02, 0, 0])]
)
def test_distortion_is_undone(fisheye, distortion):
    matrix, rays = Lens.of_view((960, 540), 70).matrix, np.array([[0.7, 0.4, 1], [-0.2, 0.1, 1]])
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    pixels = project(rays[:, None], np.zeros(3), np.zeros(3), matrix, np.array(distortion))[0][:, 0]
    lens = Lens((960, 540), matrix, np.array(distortion), fisheye)
    assert lens.rays(pixels) == pytest.approx(rays, abs=1e-4)
    assert lens.resized((480, 270)).rays((pixels - 0.5) / 2) == pytest.approx(rays, abs=1e-4)


def test_metres_and_degrees():
    # At 48° north a degree of latitude is 111,190 m, and one of longitude 74,625 m.
    assert to_map(np.array([[48.001, 11.002]]), (48, 11)) == pytest.approx(np.array([[149.25, 111.19]]), abs=0.02)
    assert to_wgs84(np.array([[149.25, 111.19]]), (48, 11)) == pytest.approx(np.array([[48.001, 11.002]]), abs=2e-7)
    assert map_on_earth((0, 90)) @ [1, 2, 3, 1] == pytest.approx([-1, 6378137 + 3, 2, 1])


def test_somebody_who_stands_has_no_speed_under_a_moving_camera():
    before, after = camera_over(0, tilt=60), camera_over(0.05, tilt=60)
    ground = after.ground_to_pixels @ np.linalg.inv(before.ground_to_pixels)
    seeming = (heads_of(after, PLACES) - cv2.perspectiveTransform(heads_of(before, PLACES)[None], ground)[0]) / 0.01
    tracks = Placer().place(heads_of(after, PLACES), seeming, pose_of(after, velocity=np.array([5, 0])), STILL, 0)
    assert np.abs(seeming).max() > 5
    assert np.abs(tracks.velocities).max() < 0.02


def fused(true, measured, **location):
    fusion = PoseFusion()
    for index, (camera, said) in enumerate(zip(true, measured, strict=True)):
        motion = CameraMotion(
            MotionQuality.GROUND, 0, true[0].ground_to_pixels @ np.linalg.inv(camera.ground_to_pixels)
        )
        yield fusion.update(Location(pose_of(said), "", **location), motion, index * SECOND // 5).pose


def test_noise_does_not_move_people_who_stand():
    rng, true = np.random.default_rng(0), [camera_over(0.05 * index, height=40, tilt=60) for index in range(100)]
    noisy = [
        type(one)(one.position + rng.normal(0, 0.5, 3), *np.radians(rng.normal([0, 60], 1)), one.size) for one in true
    ]
    places = np.array(
        [pose.places_of(heads_of(one, PLACES)) for pose, one in zip(fused(true, noisy), true, strict=True)]
    )
    raw = np.array([pose_of(said).places_of(heads_of(one, PLACES)) for said, one in zip(noisy, true, strict=True)])
    assert np.abs(np.diff(raw, axis=0)).mean() > 0.5
    assert np.abs(np.diff(places[25:], axis=0)).mean() < 0.04
    assert np.abs(places[-1] - PLACES).max() < 0.4


def test_a_missing_heading_is_found_from_the_way_flown():
    true = [camera_over(index, 0.5 * index, tilt=70, heading=130) for index in range(40)]
    poses = list(fused(true, [type(one)(one.position, 0, one.tilt, one.size) for one in true], heading_known=False))
    assert (poses[10].origin, poses[10].epoch) == (None, poses[0].epoch)
    early, later = (poses[index].places_of(heads_of(true[index], PLACES)) for index in (0, 10))
    assert early == pytest.approx(later, abs=0.05)
    assert poses[-1].origin and poses[-1].epoch != poses[0].epoch
    assert poses[-1].places_of(heads_of(true[-1], PLACES + 30)) == pytest.approx(PLACES + 30, abs=0.1)
