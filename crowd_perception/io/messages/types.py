"""Message definitions, and messages made from dictionaries."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from crowd_perception.frame import SECOND

PACKAGE = "crowd_perception/msg/"
VERSION = 2
_DEFINITIONS = Path(__file__).with_name("definitions")
# Fields are only ever added, so an earlier version is today's without those that came after it.
_ADDED_IN = {
    2: {
        "Heads.sizes",
        "Heads.looks",
        "CameraMotion.places",
        "Density.doubts",
        "Density.location",
        "Association.location",
        "Tracks.ground",
    }
}
# For publishing, and for bags that hold no definitions, as Humble's do not.
# PX4's odometry is the same in 1.14 to 1.18.
_FOREIGN = {
    "px4_msgs/msg/VehicleOdometry": "uint64 timestamp; uint64 timestamp_sample; uint8 pose_frame; float32[3] position;"
    "float32[4] q; uint8 velocity_frame; float32[3] velocity; float32[3] angular_velocity;"
    "float32[3] position_variance; float32[3] orientation_variance; float32[3] velocity_variance;"
    "uint8 reset_counter; int8 quality",
    "mavros_msgs/msg/GimbalDeviceAttitudeStatus": "std_msgs/Header header; uint8 target_system; uint8 target_component;"
    "uint16 flags; geometry_msgs/Quaternion q; float32 angular_velocity_x; float32 angular_velocity_y;"
    "float32 angular_velocity_z; uint32 failure_flags",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header; int32 width; int32 height;"
    "string encoding; uint64 pts; uint8 flags; bool is_bigendian; uint8[] data",
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp; string frame_id; uint8[] data;"
    "string format",
    "vision_msgs/msg/Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
    "vision_msgs/msg/Detection2D": "std_msgs/Header header; ObjectHypothesisWithPose[] results;"
    "BoundingBox2D bbox; string id",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "mavros_msgs/msg/StatusText": "std_msgs/Header header; uint8 severity; string text",
}

Fields: TypeAlias = Mapping[str, Any]
"""A message's values by name, with nested messages as such too. Those left out are 0 or empty."""


@cache
def message_types(version: int = VERSION) -> Typestore:
    """ROS 2's standard types, and ours as they were in this version."""
    later = {field for added, fields in _ADDED_IN.items() if added > version for field in fields}
    types = {}
    for path in _DEFINITIONS.glob("*.msg"):
        constants, fields = get_types_from_msg(path.read_text("utf-8"), PACKAGE + path.stem)[PACKAGE + path.stem]
        types[PACKAGE + path.stem] = constants, [field for field in fields if f"{path.stem}.{field[0]}" not in later]
    for name, text in _FOREIGN.items():
        types |= get_types_from_msg(text.replace(";", "\n"), name)
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(types)
    return store


def serialised(name: str, fields: Fields, store: Typestore | None = None) -> bytes:
    """The message as CDR, which both rclpy and a bag take. Handed NumPy's numbers, rclpy would abort the process."""
    store = store or message_types()
    return bytes(store.serialize_cdr(_built(store, name, fields), name))


def _built(store: Typestore, name: str, fields: Fields) -> object:
    values: list[Any] = []
    description: Any
    for field, (kind, description) in store.fielddefs[name][1]:
        given = fields.get(field)
        if kind == Nodetype.BASE:
            values.append(("" if description[0] == "string" else 0) if given is None else given)
        elif kind == Nodetype.NAME:
            values.append(_built(store, description, given or {}))
        elif description[0][0] == Nodetype.NAME:
            values.append([_built(store, description[0][1], one) for one in given or ()])
        elif description[0][1][0] == "string":
            values.append(list(given or ()))
        else:
            given = np.zeros(description[1] * (kind == Nodetype.ARRAY)) if given is None else given
            values.append(np.ravel(np.asarray(given, description[0][1][0])))
    return store.types[name](*values)


def time_fields(stamp: int) -> Fields:
    return {"sec": stamp // SECOND, "nanosec": stamp % SECOND}


def header_fields(stamp: int, frame: str = "") -> Fields:
    return {"stamp": time_fields(stamp), "frame_id": frame}


def pose_fields(position: Any, quaternion: Any, names: tuple[str, str] = ("position", "orientation")) -> Fields:
    return {names[0]: dict(zip("xyz", position, strict=True)), names[1]: dict(zip("xyzw", quaternion, strict=True))}
