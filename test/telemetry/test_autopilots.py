"""One flight, with its values worked out separately for each convention, through real bags."""

from contextlib import closing

import numpy as np
import pytest
from overhead import camera_over, lattice, pose_of, seen
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from crowd_perception import Settings, open_footage
from crowd_perception.frame import SECOND
from crowd_perception.io.bags import BagWriter
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.types import header_fields, message_types, pose_fields
from crowd_perception.safety.stage import SafetyStage

START, PICTURE = 1_700_000_000 * SECOND, np.zeros((54, 96, 3), np.uint8)
MOUNT = {"field_of_view": 65, "tilt": 60}
TYPES = get_typestore(Stores.EMPTY)
TYPES.register(message_types().fielddefs)
TYPES.register(
    get_types_from_msg(
        "uint64 timestamp\nuint64 timestamp_sample\nfloat64 lat\nfloat64 lon", "px4_msgs/msg/VehicleGlobalPosition"
    )
)
TYPES.register(
    get_types_from_msg("uint64 timestamp\nuint16 device_flags\nfloat32[4] q", "px4_msgs/msg/GimbalDeviceAttitudeStatus")
)


def quaternion(yaw, pitch, roll):
    return Rotation.from_euler("ZYX", [yaw, pitch, roll], degrees=True).as_quat()


def named(values):
    return dict(zip("xyzw", values, strict=True))


# The aircraft is 20 m up, and flies 1 m/s east and 2 m/s north. Its nose points 30° east of north and 10° down.
def fix(t):
    return 48 + (2 * t - 5) / 111_190, 11 + (t - 3) / 74_625


def mavros(t, header, *, altitude=500.0, jump=0):
    pose = pose_fields([t - 3 + jump * (t > 0.8), 2 * t - 5, 20], quaternion(60, 10, 0))
    yield "mavros/local_position/pose", "geometry_msgs/msg/PoseStamped", {"header": header, "pose": pose}
    yield "mavros/imu/data", "sensor_msgs/msg/Imu", {"header": header, "orientation": pose["orientation"]}
    place = {"latitude": fix(t)[0], "longitude": fix(t)[1], "altitude": altitude}
    yield "mavros/global_position/global", "sensor_msgs/msg/NavSatFix", {"header": header} | place
    yield "mavros/global_position/rel_alt", "std_msgs/msg/Float64", {"data": 20.0}


def px4(t, header, *, reset_at=9):
    stamp, jump = {"timestamp": (START + round(t * SECOND)) // 1000}, np.array([7, -4, 3]) * (t >= reset_at)
    state = {
        "position": np.add([2 * t - 5, t - 3, -20], jump),
        "q": np.roll(quaternion(30, -10, 0), 1),
        "velocity": [2, 1, 0],
    }
    frames = {"pose_frame": 1, "velocity_frame": 1, "reset_counter": int(t >= reset_at)}
    yield "fmu/out/vehicle_odometry", "px4_msgs/msg/VehicleOdometry", stamp | state | frames
    yield (
        "fmu/out/vehicle_global_position_v1",
        "px4_msgs/msg/VehicleGlobalPosition",
        stamp | {"lat": fix(t)[0], "lon": fix(t)[1]},
    )


def tf(t, header):
    def link(parent, child, *pose):
        transform = pose_fields(*pose, ("translation", "rotation"))
        return {"header": header | {"frame_id": parent}, "child_frame_id": child, "transform": transform}

    fixed = [
        link("base_link", "camera", [0, 0, 0], quaternion(0, 60, 0)),
        link("camera", "optical", [0, 0, 0], quaternion(-90, 0, -90)),
    ]
    yield "tf_static", "tf2_msgs/msg/TFMessage", {"transforms": fixed}
    yield (
        "tf",
        "tf2_msgs/msg/TFMessage",
        {"transforms": [link("map", "base_link", [t - 3, 2 * t - 5, 20], quaternion(60, 10, 0))]},
    )
    yield "gps", "sensor_msgs/msg/NavSatFix", {"header": header, "latitude": fix(t)[0], "longitude": fix(t)[1]}


def locations(folder, telemetry, camera=MOUNT, *, late=0.0):
    """Of pictures at 0.51, 1.01 and 1.51 s, between the samples of telemetry at 20 Hz."""
    with closing(BagWriter(folder / "bag", TYPES)) as bag:
        for index in range(41):
            stamp = START + index * SECOND // 20
            for order, (topic, kind, fields) in enumerate(telemetry(index / 20, header_fields(stamp))):
                bag.write(topic, kind, stamp + round(late * SECOND) + order, fields)
            if index in (10, 20, 30):
                bag.write(
                    "image_raw", "sensor_msgs/msg/Image", stamp + 10**7, image_fields(PICTURE, stamp + 10**7, "optical")
                )
    return [frame.location for frame in open_footage(folder / "bag", settings=Settings(camera=camera))]


def camera_at(t, *, tilt=70, heading=30):
    return type(camera_over())(np.array([t - 3, 2 * t - 5, 20]), np.radians(heading), np.radians(tilt), (960, 540))


def without(word):
    return lambda *at: (one for one in mavros(*at) if word not in one[0])


SOURCES = {
    "mavros": mavros,
    "px4": px4,
    "tf": tf,
    "px4 with an estimator reset": lambda *at: px4(*at, reset_at=0.8),
    "mavros with an estimator reset": lambda *at: mavros(*at, jump=40),
    "GPS altitude 48 m off": lambda *at: mavros(*at, altitude=548),
}


@pytest.mark.parametrize("late", [0, 0.2])
@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_map(tmp_path, source, late):
    last = locations(tmp_path, SOURCES[source], late=late)[-1]
    assert last.aircraft == pytest.approx((*fix(1.51), 20), abs=1e-6)
    assert last.pose.origin == pytest.approx((48, 11), abs=1e-7)
    camera = camera_at(1.51)
    ours = type(last)(type(last.pose)(**vars(last.pose) | {"lens": last.pose.lens.resized(camera.size)}), "")
    found, expected = (
        SafetyStage().observe(seen(0, lattice(3, 5, (2, 3)), camera, location=one)).grid for one in (ours, None)
    )
    assert found.corner == expected.corner
    np.testing.assert_allclose(found.density, expected.density, atol=0.01)


def test_fix_height_and_imu_are_enough(tmp_path):
    first, _, last = locations(tmp_path, without("local_position"))
    assert last.pose.position - first.pose.position == pytest.approx([1, 2, 0], abs=0.01)
    assert last.pose.rotation == pytest.approx(pose_of(camera_at(0)).rotation)
    assert last.pose.origin == pytest.approx(fix(0.51))


@pytest.mark.parametrize(
    ("flags", "xyzw", "heading"),
    [
        (44, (0, -0.383, 0, 0.924), 30),
        (12, quaternion(20, -45, 0), 50),
        (28, quaternion(200, -45, 0), 200),
        (16 + 32, quaternion(20, -45, 0), 50),
        (76, quaternion(200, -45, 0), 200),
    ],
)
@pytest.mark.parametrize("autopilot", [mavros, px4])
def test_a_gimbal_says_where_the_camera_looks(tmp_path, autopilot, flags, xyzw, heading):
    def with_gimbal(t, header):
        yield from autopilot(t, header)
        if autopilot is mavros:
            yield (
                "mavros/gimbal_control/device/attitude_status",
                "mavros_msgs/msg/GimbalDeviceAttitudeStatus",
                {"header": header, "flags": flags, "q": named(xyzw)},
            )
        else:
            stamp = (START + round(t * SECOND)) // 1000
            yield (
                "fmu/out/gimbal_device_attitude_status",
                "px4_msgs/msg/GimbalDeviceAttitudeStatus",
                {"timestamp": stamp, "device_flags": flags, "q": np.roll(xyzw, 1)},
            )

    expected = pose_of(camera_at(0, tilt=45, heading=heading)).rotation
    assert locations(tmp_path, with_gimbal)[-1].pose.rotation == pytest.approx(expected, abs=1e-3)


def test_a_reset_that_moves_the_fix_too_keeps_the_map(tmp_path):
    def reset(t, header):
        odometry, (*names, fields) = px4(t, header, reset_at=0.8)
        odometry[2]["position"][0] += 20 * (t >= 0.8)
        return odometry, (*names, fields | {"lat": fields["lat"] + 27 / 111_190 * (t >= 0.8)})

    first, _, last = (one.pose for one in locations(tmp_path, reset))
    assert last.epoch == first.epoch
    assert last.position == pytest.approx(camera_at(1.51).position, abs=0.01)


def not_a_number(t, header):
    for topic, kind, fields in px4(t, header):
        yield topic, kind, fields | {"position": [np.nan] * 3}


@pytest.mark.parametrize(
    ("telemetry", "camera", "reason"),
    [
        (lambda t, header: mavros(t, header) if t < 0.7 else (), MOUNT, "the position is stale"),
        (not_a_number, MOUNT, "the position is not valid"),
        (lambda t, header: mavros(t, header_fields(round(t * SECOND))), MOUNT, "another clock"),
        (mavros, {"field_of_view": 65}, "set camera.tilt"),
        (mavros, {"tilt": 60}, "set camera.field_of_view"),
        (mavros, {"field_of_view": 20, "tilt": 1, "stabilised": True}, "horizon"),
        (mavros, MOUNT | {"takeoff_height": -19}, "not above the heads"),
        (mavros, {"field_of_view": 65, "takeoff_height": -19}, "set camera.tilt"),
        (lambda *at: (one for one in tf(*at) if one[0] != "tf_static"), {"field_of_view": 65}, "/tf does not lead"),
        (lambda *_: (), MOUNT, "no telemetry"),
    ],
)
def test_no_ground_position_comes_with_its_reason(tmp_path, telemetry, camera, reason):
    last = locations(tmp_path, telemetry, camera)[-1]
    assert last.pose is None
    assert reason in last.reason
