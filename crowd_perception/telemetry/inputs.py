"""The topics of each source of telemetry. The readers take a message from rclpy or from a bag alike."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.geometry.lens import Lens
from crowd_perception.io.messages.topics import CAMERA_INFO
from crowd_perception.telemetry.frames import FrameTree
from crowd_perception.telemetry.locator import Locator

_YAW_LOCK, _YAW_IN_VEHICLE_FRAME, _YAW_IN_EARTH_FRAME = 16, 32, 64  # MAVLink's gimbal flags
_POSE_FRAME_NED, _POSE_FRAME_FRD = 1, 2
_LEAST_JUMP, _FASTEST = 2.0, 40.0  # m and m/s; MAVROS does not tell of resets
_UNKNOWN = [math.nan] * 4


class Input(NamedTuple):
    topic: str
    """Under the source's prefix, unless it starts with a slash."""
    type: str
    read: Callable[[Any], None]


def inputs_of(locator: Locator) -> list[Input]:
    readers: dict[str, type[_Reader]] = {"mavros": _Mavros, "px4": _Px4, "tf": _Transforms}
    return readers[locator.source](locator).inputs() if locator.source in readers else []


def prefix_of(source: str) -> str:
    return {"mavros": "mavros", "px4": "fmu"}.get(source, "")


def camera_info_input(locator: Locator, image_topic: str) -> Input:
    return Input(
        CAMERA_INFO.name, CAMERA_INFO.type, partial(_read_camera_info, locator, rectified="image_rect" in image_topic)
    )


def _read_camera_info(locator: Locator, info: Any, *, rectified: bool) -> None:
    k, p, d = (np.array(getattr(info, name if hasattr(info, name) else name.upper())) for name in "kpd")  # ROS 1 has K
    matrix, distortion = (p.reshape(3, 4)[:, :3], np.zeros(0)) if rectified else (k.reshape(3, 3), d)
    fisheye = info.distortion_model in ("equidistant", "fisheye") and not rectified
    distortion = np.r_[distortion, np.zeros(4)][:4] if fisheye else distortion
    radial = info.distortion_model in ("plumb_bob", "rational_polynomial", "") and len(distortion) in (4, 5, 8, 12, 14)
    finite = np.isfinite([*matrix.flat, *distortion]).all() and min(*matrix.diagonal(), info.width, info.height) > 0
    usable = finite and (fisheye or radial or not distortion.any())
    locator.lens = Lens((info.width, info.height), matrix, distortion, fisheye) if usable else None


def _xyz(vector: Any) -> list[float]:
    return [vector.x, vector.y, vector.z]


def _xyzw(quaternion: Any) -> list[float]:
    return [*_xyz(quaternion), quaternion.w]


class _Reader(ABC):
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._last: tuple[int, Floats, Floats] | None = (
            None  # stamp, position and velocity, before any jump is taken out
        )

    @abstractmethod
    def inputs(self) -> list[Input]: ...

    def _position(self, stamp: int, position: Floats, *, reset: bool = False) -> None:
        """When the estimator resets, its position jumps though the aircraft has not. The jump is taken out."""
        locator, velocity = self._locator, np.zeros(3)
        if self._last and np.isfinite(position).all():
            then, before, velocity = self._last
            elapsed = (stamp - then) / SECOND
            jumped = reset or np.linalg.norm(position - before) > _LEAST_JUMP + _FASTEST * abs(elapsed)
            if jumped and abs(elapsed) < 0.5:
                locator.take_out(position - before - velocity * elapsed, stamp)
            elif jumped and elapsed > 0:
                locator.start_new_map()
            elif elapsed > 0:
                velocity = (position - before) / elapsed
        if np.isfinite(position).all():
            self._last = stamp, position, velocity
        locator.position.add(stamp, (position - locator.jumps).tolist())

    def _fix(self, message: Any) -> None:
        fixed = message.status.status >= 0 and bool(message.latitude or message.longitude)
        self._locator.fix.add(
            stamp_of(message.header.stamp), [message.latitude, message.longitude] if fixed else _UNKNOWN[:2]
        )

    def _gimbal(self, stamp: int, quaternion: list[float], flags: int) -> None:
        stated = flags & (_YAW_IN_VEHICLE_FRAME | _YAW_IN_EARTH_FRAME)
        self._locator.gimbal_from_north = bool(flags & (_YAW_IN_EARTH_FRAME if stated else _YAW_LOCK))
        self._locator.gimbal.add(stamp, quaternion)


class _Mavros(_Reader):
    """Its height and its mount's attitude have no stamps, and take that of the last attitude."""

    _has_pose = _has_gimbal_device = False

    def inputs(self) -> list[Input]:
        return [
            Input("local_position/pose", "geometry_msgs/msg/PoseStamped", self._stamped_pose),
            Input("local_position/odom", "nav_msgs/msg/Odometry", self._odometry),
            Input("global_position/global", "sensor_msgs/msg/NavSatFix", self._fix),
            Input("global_position/rel_alt", "std_msgs/msg/Float64", self._height),
            Input("imu/data", "sensor_msgs/msg/Imu", self._imu),
            Input("mount_control/orientation", "geometry_msgs/msg/Quaternion", self._mount),
            Input("gimbal_control/device/attitude_status", "mavros_msgs/msg/GimbalDeviceAttitudeStatus", self._device),
        ]

    def _stamped_pose(self, message: Any) -> None:
        self._has_pose = True
        self._pose(message, message.pose)

    def _odometry(self, message: Any) -> None:
        if not self._has_pose:  # it says the same, and a jump must be taken out only once
            self._pose(message, message.pose.pose)

    def _pose(self, message: Any, pose: Any) -> None:
        self._position(stamp_of(message.header.stamp), np.array(_xyz(pose.position)))
        self._locator.attitude.add(stamp_of(message.header.stamp), _xyzw(pose.orientation))

    def _imu(self, message: Any) -> None:
        if not self._locator.position:
            self._locator.attitude.add(stamp_of(message.header.stamp), _xyzw(message.orientation))

    def _height(self, message: Any) -> None:
        if (stamp := self._locator.attitude.latest or self._locator.fix.latest) is not None:
            self._locator.height.add(stamp, [message.data])

    def _mount(self, message: Any) -> None:
        if not self._has_gimbal_device and (stamp := self._locator.attitude.latest) is not None:
            self._gimbal(stamp, _xyzw(message), _YAW_IN_VEHICLE_FRAME)

    def _device(self, message: Any) -> None:
        self._has_gimbal_device = True
        self._gimbal(stamp_of(message.header.stamp), _xyzw(message.q), message.flags)


class _Px4(_Reader):
    _resets: int | None = None

    def inputs(self) -> list[Input]:
        return [
            Input("out/vehicle_odometry", "px4_msgs/msg/VehicleOdometry", self._odometry),
            Input("out/vehicle_global_position", "px4_msgs/msg/VehicleGlobalPosition", self._global_position),
            Input("out/gimbal_device_attitude_status", "px4_msgs/msg/GimbalDeviceAttitudeStatus", self._device),
        ]

    def _odometry(self, message: Any) -> None:
        stamp, (north, east, down) = 1000 * (message.timestamp_sample or message.timestamp), message.position
        position = np.array([east, north, -down], float)
        if message.pose_frame not in (_POSE_FRAME_NED, _POSE_FRAME_FRD):
            position[:] = math.nan
        self._position(stamp, position, reset=self._resets not in (None, message.reset_counter))
        if np.isfinite(position).all():
            self._resets, self._locator.north_known = message.reset_counter, message.pose_frame == _POSE_FRAME_NED
        w, x, y, z = np.array(message.q, float).tolist()
        # axes.from_ned, written out, as this runs for each of up to hundreds of messages a second.
        self._locator.attitude.add(stamp, [value * 0.5**0.5 for value in (x + y, x - y, w - z, w + z)])

    def _global_position(self, message: Any) -> None:
        valid = getattr(message, "lat_lon_valid", True)  # since PX4 1.16
        self._locator.fix.add(
            1000 * (message.timestamp_sample or message.timestamp),
            [message.lat, message.lon] if valid else _UNKNOWN[:2],
        )

    def _device(self, message: Any) -> None:
        self._gimbal(1000 * message.timestamp, np.roll(message.q, -1).tolist(), message.device_flags)


class _Transforms(_Reader):
    def inputs(self) -> list[Input]:
        return [*transform_inputs(self._locator.frames), Input("fix", "sensor_msgs/msg/NavSatFix", self._fix)]


def transform_inputs(tree: FrameTree) -> list[Input]:
    def read(message: Any, *, static: bool) -> None:
        for link in message.transforms:
            stamp, transform = None if static else stamp_of(link.header.stamp), link.transform
            tree.add(
                link.header.frame_id, link.child_frame_id, stamp, _xyz(transform.translation), _xyzw(transform.rotation)
            )

    topics = {"/tf": False, "/tf_static": True}
    return [Input(topic, "tf2_msgs/msg/TFMessage", partial(read, static=static)) for topic, static in topics.items()]
