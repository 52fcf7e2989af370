"""A simulated flight as a rosbag2, as a camera driver and MAVROS would give it, with the truth beside them."""

from contextlib import closing
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND, stamp_at
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.io.bags import BagWriter
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.perception import tracks_fields
from crowd_perception.io.messages.types import header_fields, pose_fields
from crowd_perception.simulation.camera import Camera
from crowd_perception.simulation.flight import Flight, SimulatedFrame, fly
from crowd_perception.tracking.result import GroundTracks, Tracks

ORIGIN = 47.397742, 8.545594  # where PX4's simulators start
START = 1_700_000_000 * SECOND
_TELEMETRY_RATE = 10.0  # at least
_SEA_LEVEL = 535.0  # of the ground, above the ellipsoid
_DRIFT_TIME = 20.0  # s
_OPTICAL = "camera_optical"


def write_bag(flight: Flight, path: Path, *, gps_drift: float = 0.0, attitude_noise: float = 0.0) -> int:
    """Return the true number of people. The errors are standard deviations on each axis, in metres and degrees."""
    rng, frames, people = np.random.default_rng([flight.seed, 3]), fly(flight), set[int]()
    phases, steps = rng.uniform(0, 2 * np.pi, 3), int(np.ceil(_TELEMETRY_RATE / flight.fps))
    first = next(frames)  # a bad file of trajectories must leave no folder behind
    before = _state(first.camera)
    with closing(BagWriter(path)) as bag:
        for index, frame in enumerate(chain([first], frames)):
            for share in np.arange(1, steps + 1)[-1 if index == 0 else 0 :] / steps:
                seconds = (index - 1 + share) / flight.fps
                drift = (
                    gps_drift * 2**0.5 * np.sin(2 * np.pi * seconds / _DRIFT_TIME * np.array([1, 0.7, 0.4]) + phases)
                )
                state = (
                    before
                    + share * (_state(frame.camera) - before)
                    + np.r_[drift, np.radians(rng.normal(0, attitude_noise, 3))]
                )
                _write_telemetry(bag, START + round(seconds * SECOND), state)
            _write_frame(bag, START + stamp_at(index, flight.fps), frame)
            before = _state(frame.camera)
            people.update(frame.ids.tolist())
    return len(people)


def _state(camera: Camera) -> Floats:
    return np.array([*camera.position, camera.heading, camera.tilt, 0])


def _write_telemetry(bag: BagWriter, stamp: int, state: Floats) -> None:
    """The aircraft flies level, and a gimbal tilts the camera."""
    position, (heading, tilt, roll), header = state[:3], state[3:], header_fields(stamp, "map")
    pose = pose_fields(position, Rotation.from_euler("z", np.pi / 2 - heading).as_quat())
    latitude, longitude = to_wgs84(position[None, :2], ORIGIN)[0]
    fix = {"header": header, "latitude": latitude, "longitude": longitude, "altitude": _SEA_LEVEL + position[2]}
    gimbal = dict(zip("xyzw", Rotation.from_euler("YX", [-tilt, roll]).as_quat(), strict=True))
    bag.write("mavros/local_position/pose", "geometry_msgs/msg/PoseStamped", stamp, {"header": header, "pose": pose})
    bag.write("mavros/global_position/global", "sensor_msgs/msg/NavSatFix", stamp + 1, fix)
    bag.write("mavros/global_position/rel_alt", "std_msgs/msg/Float64", stamp + 2, {"data": position[2]})
    bag.write("mavros/mount_control/orientation", "geometry_msgs/msg/Quaternion", stamp + 3, gimbal)


def _write_frame(bag: BagWriter, stamp: int, frame: SimulatedFrame) -> None:
    header, (width, height), intrinsics = header_fields(stamp, _OPTICAL), frame.camera.size, frame.camera.intrinsics
    info = {"header": header, "width": width, "height": height, "distortion_model": "plumb_bob", "d": np.zeros(5)}
    info |= {"k": intrinsics, "r": np.eye(3), "p": np.column_stack([intrinsics, np.zeros(3)])}
    image = {"header": header, "format": "jpeg", "data": cv2.imencode(".jpg", frame.picture)[1]}
    unknown = np.full_like(frame.heads, np.nan)
    ground = GroundTracks(frame.places, unknown, to_wgs84(frame.places, ORIGIN))
    truth = Tracks(stamp, frame.ids + 1, frame.heads, unknown, np.ones(len(frame.ids)), np.nan, ground)
    bag.write(f"camera/{topics.CAMERA_INFO.name}", topics.CAMERA_INFO.type, stamp + 4, info)
    bag.write(f"camera/{topics.IMAGE.name}/compressed", "sensor_msgs/msg/CompressedImage", stamp + 5, image)
    bag.write(topics.TRUTH.name, topics.TRUTH.type, stamp + 6, tracks_fields(truth, _OPTICAL))
