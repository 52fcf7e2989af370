"""Subscriptions to telemetry."""

from collections.abc import Sequence

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from crowd_perception.ros.wiring import message_class
from crowd_perception.settings import TelemetrySettings
from crowd_perception.telemetry.inputs import Input, prefix_of

DEPTH = 500  # a second of the fastest telemetry
STATIC_TF = "/tf_static"


def topic_of(one: Input, settings: TelemetrySettings) -> str:
    """PX4 ends a topic's name with its message's version, unless that is 0."""
    prefix = settings.prefix.rstrip("/") or prefix_of(settings.autopilot)
    version = getattr(message_class(one.type), "MESSAGE_VERSION", 0)
    return (one.topic if one.topic.startswith("/") or not prefix else f"{prefix}/{one.topic}") + f"_v{version}" * bool(
        version
    )


class _Unserved(ReentrantCallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: object) -> bool:
        return False


class Subscriptions:
    """Best effort, which hears reliable publishers too. Only `catch_up` reads them.

    The executor would take one message a topic for each frame, and so fall behind, and mix up their order.
    """

    def __init__(self, node: Node, inputs: Sequence[tuple[str, Input]]) -> None:
        self._node, self._subscriptions, self._absent = node, [], set()
        for topic, one in inputs:
            quality = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
            if topic == STATIC_TF:
                quality = QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            if kind := message_class(one.type):
                self._subscriptions.append(
                    node.create_subscription(kind, topic, one.read, quality, callback_group=_Unserved())
                )
            else:
                self._absent.add(one.type.partition("/")[0])

    def catch_up(self) -> None:
        """Read all that has arrived, in the order of sending: some messages take their stamp from the one before."""
        arrived = []
        for one in self._subscriptions:
            with one.handle:
                for _ in range(DEPTH):
                    if (taken := one.handle.take_message(one.msg_type, False)) is None:
                        break
                    arrived.append((taken[1]["source_timestamp"], one.callback, taken[0]))
        for _, read, message in sorted(arrived, key=lambda one: one[0]):
            read(message)

    def hints(self) -> list[str]:
        """Why telemetry may not be arriving."""
        hints = [f"{package} is not installed" for package in sorted(self._absent)]
        if self._subscriptions:
            first = self._subscriptions[0].topic_name
            ending = first.rpartition("/")[2].partition("_v")[0]
            others = [name for name, _ in self._node.get_topic_names_and_types() if ending in name and name != first]
            if not self._node.count_publishers(first):
                hints.append(f"nobody publishes {first}" + f"; these exist: {', '.join(others)}" * bool(others))
            if "/out/" in first and (others or self._node.count_publishers(first)):
                hints.append("a PX4 topic that is listed but silent means that px4_msgs does not match the firmware")
        return hints
