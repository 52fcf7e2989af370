"""Publishers and subscriptions for the topics of `io.messages`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from crowd_perception.io.messages.topics import Topic
from crowd_perception.io.messages.types import Fields, serialised


def message_class(name: str) -> Any | None:
    """None if its package is not installed."""
    package, _, kind = name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), kind, None)
    except ModuleNotFoundError:
        return None


def quality_of(topic: Topic, depth: int) -> QoSProfile:
    return (
        QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL) if topic.latched else QoSProfile(depth=depth)
    )


def subscribe(node: Node, topic: Topic, callback: Callable[[Any], None], depth: int = 1) -> None:
    node.create_subscription(message_class(topic.type), topic.name, callback, quality_of(topic, depth))


def every(node: Node, seconds: float, callback: Callable[[], None]) -> None:
    """By the wall clock, which goes on when simulated time stands still."""
    node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Output:
    def __init__(self, node: Node, topic: Topic, depth: int = 5) -> None:
        self._type = topic.type
        self.publisher = node.create_publisher(message_class(topic.type), topic.name, quality_of(topic, depth))

    @property
    def wanted(self) -> bool:
        return bool(self.publisher.get_subscription_count())

    def send(self, fields: Fields) -> None:
        self.publisher.publish(serialised(self._type, fields))
