"""Play frames to running nodes in lock step, so that none is dropped, and collect what they publish."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import rclpy
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from crowd_perception import msg
from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.frame import Frame
from crowd_perception.result import FrameResult
from crowd_perception.ros import graph, messages
from crowd_perception.ros.images import image_message

_OUTPUTS = {graph.DENSITY: msg.Density, graph.ASSOCIATION: msg.Association, graph.TRACKS: msg.Tracks}
_SETTLING = 1.0  # seconds for the nodes to discover us, once we have discovered them


class Player(Node):  # type: ignore[misc]
    def __init__(self, namespace: str) -> None:
        super().__init__("player", namespace=namespace)
        self._latest: dict[str, Any] = {}
        for topic, kind in _OUTPUTS.items():
            self.create_subscription(kind, topic, partial(self._keep, topic), 5)

    def play(self, frames: Iterable[Frame]) -> Iterator[FrameResult]:
        camera = self.create_publisher(Image, graph.IMAGE, 1)
        self.wait_for_nodes(camera)
        for frame in frames:
            camera.publish(image_message(frame.picture, Header(stamp=messages.time_message(frame.stamp))))
            yield self.result_of(frame)
        self.destroy_publisher(camera)

    def wait_for_nodes(self, camera: Any) -> None:
        def connected() -> bool:
            outputs = (self.count_publishers(self.resolve_topic_name(topic)) for topic in _OUTPUTS)
            return bool(camera.get_subscription_count()) and all(outputs)

        self.wait(connected, "the nodes did not start", seconds=120)
        time.sleep(_SETTLING)

    def result_of(self, frame: Frame) -> FrameResult:
        def answered() -> bool:
            stamps = [messages.stamp_of(message.header.stamp) for message in self._latest.values()]
            return stamps.count(frame.stamp) == len(_OUTPUTS)

        self.wait(answered, f"the nodes gave no result for frame {frame.number}", seconds=60)
        density, association, tracks = (self._latest.pop(topic) for topic in _OUTPUTS)
        return FrameResult(
            frame, messages.density_of(density), messages.association_of(association), messages.tracks_of(tracks)
        )

    def wait(self, condition: Callable[[], object], failure: str, *, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise CrowdPerceptionError(f"{failure} within {seconds:g} s")
            rclpy.spin_once(self, timeout_sec=0.05)

    def _keep(self, topic: str, message: Any) -> None:
        self._latest[topic] = message
