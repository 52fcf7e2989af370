"""Which of a bag's topics are the camera and its telemetry."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from rosbags.interfaces import Connection

from crowd_perception.errors import InputError
from crowd_perception.io.messages.images import IMAGE_TYPES, VIDEO_TYPES
from crowd_perception.io.messages.topics import CAMERA_INFO, camera_info_beside
from crowd_perception.settings import TelemetrySettings
from crowd_perception.telemetry.inputs import Input

_MARKS = {
    "px4": r"(.*)/out/vehicle_odometry(?:_v\d+)?",
    "mavros": r"(.*)/(?:local_position/(?:pose|odom)|global_position/global)",
}


def image_topic(connections: Sequence[Connection], wanted: str | None) -> str:
    names = sorted({one.topic for one in connections if one.msgtype in IMAGE_TYPES + VIDEO_TYPES and one.msgcount})
    if wanted:
        wanted = wanted.strip("/")
        fitting = [name for name in names if name.strip("/") == wanted] or [
            name for name in names if name.strip("/").rpartition("/")[0] == wanted
        ]
    else:  # a camera's compressed topic shows what its raw one does
        fitting = [name for name in names if name.rpartition("/")[0] not in names and "depth" not in name.lower()]
    if len(fitting) != 1:
        cause = (
            f"has no image topic {wanted}"
            if wanted and not fitting
            else "has several cameras"
            if fitting
            else "has no camera"
        )
        raise InputError(cause + (f"; choose one with --topic: {', '.join(names)}" if names else ""))
    return fitting[0]


def info_topic(connections: Sequence[Connection], image: str) -> str | None:
    names = {one.topic for one in connections if one.msgtype == CAMERA_INFO.type}
    cameras = {camera_info_beside(one.topic) for one in connections if one.msgtype in IMAGE_TYPES + VIDEO_TYPES}
    return names.pop() if len(names) == len(cameras) == 1 else next(iter(names & {camera_info_beside(image)}), None)


def telemetry_source(
    connections: Sequence[Connection], image: str, settings: TelemetrySettings, *, fixed: bool
) -> tuple[str, str]:
    """The source and the prefix of its topics. Of several aircraft, it is the one in the camera's namespace.

    `fixed` says that the settings state a fixed camera, which a bag's /tf does not overrule.
    """
    for source, mark in _MARKS.items():
        prefixes = {found[1] for one in connections if one.msgcount and (found := re.fullmatch(mark, one.topic))}
        prefixes = {prefix for prefix in prefixes if settings.prefix.strip("/") in ("", prefix.strip("/"))}
        if prefixes and settings.autopilot in ("auto", source):
            shared = {prefix: sum(takewhile(bool, map(eq, prefix.split("/"), image.split("/")))) for prefix in prefixes}
            closest = sorted(prefix for prefix in prefixes if shared[prefix] == max(shared.values()))
            if len(closest) > 1:
                raise InputError(
                    f"has telemetry of several aircraft; set telemetry.prefix to one of {', '.join(closest)}"
                )
            return source, closest[0]
    if settings.autopilot != "auto":
        return settings.autopilot, settings.prefix
    return "tf" if not fixed and any(one.topic == "/tf" for one in connections) else "none", settings.prefix


def input_for(connection: Connection, inputs: Sequence[Input], prefix: str) -> Input | None:
    """PX4 adds its version to a topic's name. Without a prefix, a topic is known by its type."""
    for one in inputs:
        name = one.topic if one.topic.startswith("/") else f"{prefix}/{one.topic}"
        named = re.sub(r"_v\d+$", "", connection.topic).strip("/") == name.strip("/")
        if connection.msgtype == one.type and (named or not (prefix or one.topic.startswith("/"))):
            return one
    return None
