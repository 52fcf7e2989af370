"""A subscription that follows what the camera offers: raw or compressed, reliable or best effort."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from crowd_perception.io.messages.topics import IMAGE, OVERLAY
from crowd_perception.ros.wiring import every

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_Offer = tuple[str, Any, ReliabilityPolicy]


class CameraSubscription:
    """A reliable subscriber gets nothing from a best-effort camera; a best-effort one loses most large frames."""

    def __init__(self, node: Node, callback: Callable[..., None], wanted: Callable[[], bool] = lambda: True) -> None:
        self._node, self._callback, self._wanted = node, callback, wanted
        self.topic = node.resolve_topic_name(IMAGE.name)
        self._topics = [self.topic] if self.topic.endswith("/compressed") else [self.topic, f"{self.topic}/compressed"]
        self._subscriptions: dict[_Offer, Subscription] = {}
        self._follow()
        every(node, 0.25, self._follow)

    def silence(self) -> str:
        """Why no image may be coming."""
        if self._offer():
            return f"no image arrives on {self.topic}, though it has a publisher"
        published = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if _TYPES.keys() & set(types) and self._node.count_publishers(name) and not name.endswith(OVERLAY.name)
        ]
        return f"nobody publishes images on {self.topic}; image topics that exist: {', '.join(published) or 'none'}"

    def _offer(self) -> _Offer | None:
        for topic in self._topics:
            found = self._node.get_publishers_info_by_topic(topic)
            if publishers := [info for info in found if info.topic_type in _TYPES]:
                reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in publishers)
                reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                return topic, _TYPES[publishers[0].topic_type], reliability
        return None

    def _follow(self) -> None:
        # Until there is a publisher, listen for the usual ones, so that their first frame is not lost.
        usual = [
            (topic, CompressedImage if topic.endswith("/compressed") else Image, ReliabilityPolicy.RELIABLE)
            for topic in self._topics
        ]
        wanted = ([offer] if (offer := self._offer()) else usual) * self._wanted()
        for unwanted in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(unwanted))
        for topic, kind, reliability in set(wanted) - self._subscriptions.keys():
            newest_only = QoSProfile(depth=1, reliability=reliability)
            subscription = self._node.create_subscription(kind, topic, self._callback, newest_only)
            self._subscriptions[topic, kind, reliability] = subscription
