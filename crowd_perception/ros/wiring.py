"""Publishers and subscriptions for the topics of `io.messages`."""

import struct
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription

from crowd_perception.frame import SECOND
from crowd_perception.io.messages.topics import Topic
from crowd_perception.io.messages.types import Fields, message_types, serialised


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


def subscribe(node: Node, topic: Topic, callback: Callable[..., object], depth: int = 1) -> Any:
    return node.create_subscription(message_class(topic.type), topic.name, callback, quality_of(topic, depth))


def subscribe_packed(node: Node, topic: Topic, callback: Callable[["Packed"], None], depth: int = 1) -> Any:
    """For a node that looks into only some of the messages."""
    return node.create_subscription(
        message_class(topic.type),
        topic.name,
        lambda data: callback(Packed(data, topic.type)),
        quality_of(topic, depth),
        raw=True,
    )


class Packed:
    """A message that begins with a header, as it came."""

    def __init__(self, data: bytes, kind: str) -> None:
        self._data, self._kind = data, kind
        seconds, nanoseconds = struct.unpack_from("<iI" if data[1] else ">iI", data, 4)
        self.stamp: int = seconds * SECOND + nanoseconds

    def unpacked(self) -> Any:
        return message_types().deserialize_cdr(self._data, self._kind)


def numbered(callback: Callable[[Any], None], hear: Callable[[int | None], None]) -> Callable[..., None]:
    """A subscription's callback that also passes on each message's number. Humble does not tell it."""

    def receive(message: Any, info: Any) -> None:
        hear(info.get("publication_sequence_number"))
        callback(message)

    return receive if hasattr(Subscription, "CallbackType") else callback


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
