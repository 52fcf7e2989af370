"""What a node that runs the safety stage publishes."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from rclpy.node import Node
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.frame import stamp_of
from crowd_perception.geometry.earth import map_on_earth
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.safety import SafetyMessages
from crowd_perception.io.messages.types import Fields, header_fields, pose_fields
from crowd_perception.ros.telemetry import Subscriptions
from crowd_perception.ros.wiring import Output, message_class
from crowd_perception.safety.result import Safety
from crowd_perception.settings import Settings
from crowd_perception.telemetry.frames import FrameTree
from crowd_perception.telemetry.inputs import Input, transform_inputs
from crowd_perception.telemetry.series import NoPosition

_TF = topics.Topic("/tf", "tf2_msgs/msg/TFMessage")
_LISTEN_FIRST = 3.0  # s


class SafetyOutputs:
    def __init__(self, node: Node, settings: Settings) -> None:
        self._node, self._settings, self._messages = node, settings, SafetyMessages(settings)
        self._outputs = {topic: Output(node, topic) for topic in topics.SAFETY}
        self.lack = ""
        self._frames: _MissingFrames | None = None

    def send(self, safety: Safety, camera_frame: str) -> None:
        self.lack = f"not on the map, and so not watched: {', '.join(safety.unplaced)}" if safety.unplaced else ""
        for topic, fields in self._messages.of(safety):
            self._outputs[topic].send(fields)
        if safety.pose and message_class(_TF.type):
            self._frames = self._frames or _MissingFrames(self._node, self._settings.telemetry.map_frame)
            with self._frames.lock:
                self._frames.send(safety, camera_frame or "camera_optical")


class _MissingFrames:
    """Publishes the links from `earth` to the map and from the map to the camera's tree, unless somebody else does."""

    def __init__(self, node: Node, map_frame: str) -> None:
        self._map, self._others, self._since = map_frame, FrameTree(), time.monotonic()
        self.lock = threading.RLock()  # the pipeline node sends from a second thread
        self._sent: deque[tuple[int, str, str]] = deque(maxlen=200)
        self._output = Output(node, _TF, depth=20)
        self._heard = Subscriptions(
            node, [(one.topic, self._but_for_ours(one)) for one in transform_inputs(self._others)]
        )

    def send(self, safety: Safety, camera_frame: str) -> None:
        if (
            safety.pose is None
            or time.monotonic() - self._since < _LISTEN_FIRST
            or (self._sent and self._sent[-1][0] == safety.stamp)
        ):
            return
        self._heard.catch_up()
        links, names = [], self._others.ancestry(camera_frame)
        if self._map not in names:
            camera = np.vstack(
                [np.column_stack([safety.pose.rotation, safety.pose.position + safety.pose.offset]), [0, 0, 0, 1]]
            )
            with suppress(NoPosition):
                root = camera @ np.linalg.inv(self._others.pose(camera_frame, names[-1], safety.stamp))
                links.append(self._link(safety.stamp, self._map, names[-1], root))
        if safety.origin and self._others.ancestry(self._map) == [self._map]:
            on_earth = map_on_earth(safety.origin)  # of the map without the autopilot's jumps
            on_earth[:3, 3] -= on_earth[:3, :2] @ safety.pose.offset[:2]
            links.append(self._link(safety.stamp, "earth", self._map, on_earth))
        if links:
            self._output.send({"transforms": links})

    def _link(self, stamp: int, parent: str, child: str, matrix: Floats) -> Fields:
        self._sent.append((stamp, parent, child))
        transform = pose_fields(
            matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]).as_quat(), ("translation", "rotation")
        )
        return {"header": header_fields(stamp, parent), "child_frame_id": child, "transform": transform}

    def _but_for_ours(self, one: Input) -> Input:
        def read(message: Any) -> None:
            keys = (
                (stamp_of(link.header.stamp), link.header.frame_id, link.child_frame_id) for link in message.transforms
            )
            with self.lock:
                if not all(key in self._sent for key in keys):
                    one.read(message)

        return one._replace(read=read)
