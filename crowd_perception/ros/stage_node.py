"""What every node does alike: parameters, the lifecycle, surviving a bad frame or a restart, and diagnostics."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_msgs.msg import Header

from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.frame import stamp_of
from crowd_perception.io.messages import topics
from crowd_perception.ros.checkpoint import Checkpoint
from crowd_perception.ros.health import Health
from crowd_perception.ros.parameters import declare_settings
from crowd_perception.ros.wiring import Packed, every, numbered, subscribe

_PATIENCE = 2.5  # seconds without input before a warning, and for which a failure stays in the diagnostics
_REPEAT_AFTER = 10.0  # seconds before the same line is logged again


class StageNode(LifecycleNode, ABC):  # type: ignore[misc]
    warns_of_silence = False  # in the log; only the node next to the camera knows the cause

    def __init__(self, name: str, groups: Sequence[str]) -> None:
        super().__init__(name)
        self.settings = declare_settings(self, [*groups, "node"])
        self.health, self.is_active, self._stamp = Health(), False, 0
        self._checkpoint: Checkpoint | None = None
        subscribe(self, topics.RESET, lambda _: self.start_again(), depth=5)
        self._heard, self._failed, self._failure = 0.0, -_PATIENCE, ""
        self._logged = "", 0.0
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        every(self, 1.0, self._diagnose)

    @abstractmethod
    def process(self, message: Any) -> None:
        """Run the stage on one input message, and publish the result."""

    def reset(self) -> None:
        """Start a new count."""

    def keep(self, **stages: Any) -> None:
        """Have these stages go on from their counters after a restart. `save` stores them."""
        if folder := self.settings.node.checkpoints:
            self._checkpoint = Checkpoint(Path(folder).expanduser() / f"{self.get_name()}.json", stages)
            try:
                if self._checkpoint.resume():
                    self.get_logger().warning("restarted: going on from the last counters, with the launch parameters")
            except (OSError, ValueError, LookupError, TypeError) as error:
                self.get_logger().warning(f"the checkpoint is damaged, so the count starts again: {error!r}")

    def save(self) -> None:
        try:
            if self._checkpoint:
                self._checkpoint.save()
        except OSError as error:
            self._warn(f"the counters would not survive a restart: {error}")

    def listen_to(self, topic: topics.Topic, depth: int = 1) -> None:
        subscribe(self, topic, numbered(self.receive, self.health.hear), depth)

    def on_activate(self, state: Any) -> Any:
        self.is_active, self._heard = True, time.monotonic()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.is_active = False
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def on_cleanup(self, state: Any) -> Any:
        self.start_again()
        return TransitionCallbackReturn.SUCCESS

    def start_again(self) -> None:
        self.reset()
        self.save()

    def silence(self) -> str:
        """Why no input may be coming."""
        return "no message arrives from the stage before"

    @property
    def is_starved(self) -> bool:
        return time.monotonic() - self._heard > _PATIENCE

    def lack(self) -> tuple[str, bool]:
        """What the node does without while it runs, and whether the user expected to have that."""
        return "", False

    def run(self) -> None:
        if self.settings.node.autostart:
            self.trigger_configure()
            self.trigger_activate()
        self.get_logger().info("ready")
        rclpy.spin(self)

    def guarded(self, process: Callable[[Any], None], message: Any) -> bool:
        """Whether it was processed. One bad frame must not end the flight's count."""
        if not self.is_active:
            return False
        try:
            process(message)
        except Exception as error:
            cause = str(error) if isinstance(error, CrowdPerceptionError) else f"{type(error).__name__}: {error}"
            self.health.failures += 1
            self._failed, self._failure = time.monotonic(), f"frame skipped: {' '.join(cause.split())}"
            self._warn(self._failure)
            return False
        return True

    def receive(self, message: Any) -> None:
        self._heard = time.monotonic()
        if self.guarded(self.process, message):
            self.note_done(message.stamp if isinstance(message, Packed) else stamp_of(message.header.stamp))

    def note_done(self, stamp: int) -> None:
        self.health.finish(self.get_clock().now().nanoseconds - stamp)
        if stamp < self._stamp:
            self._warn("time jumped back: counts and tracks start again")
        self._stamp = stamp

    def _warn(self, text: str) -> None:
        if text != self._logged[0] or time.monotonic() - self._logged[1] > _REPEAT_AFTER:
            self._logged = text, time.monotonic()
            self.get_logger().warning(text)

    def _diagnose(self) -> None:
        level, text = DiagnosticStatus.OK, "running" if self.health.frames else "waiting for the first frame"
        if not self.is_active:
            level, text = DiagnosticStatus.WARN, "paused, or not yet activated"
        elif time.monotonic() - self._failed < _PATIENCE:
            level, text = DiagnosticStatus.ERROR, self._failure
        elif self.is_starved:
            level, text = DiagnosticStatus.WARN, self.silence()
            if self.warns_of_silence:
                self._warn(text)
        elif (lack := self.lack())[0]:
            level, text = DiagnosticStatus.WARN if lack[1] else level, f"running; {lack[0]}"
            if lack[1]:
                self._warn(text)
        values = [KeyValue(key=key, value=value) for key, value in self.health.figures().items()]
        status = DiagnosticStatus(level=level, name=self.get_fully_qualified_name(), message=text, values=values)
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
