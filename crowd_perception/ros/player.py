"""Play frames to running nodes in lock step, so that none is dropped, and collect what they publish."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import rclpy
from rclpy.node import Node

from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.forecast.result import FORECAST_INTERVAL
from crowd_perception.frame import Frame, stamp_of
from crowd_perception.io.messages import movement, perception, topics
from crowd_perception.io.messages.images import image_fields
from crowd_perception.result import FrameResult
from crowd_perception.ros.wiring import Output, subscribe
from crowd_perception.safety.stage import SafetyStage
from crowd_perception.settings import Settings
from crowd_perception.timeline import Pacer

_OUTPUTS = topics.DENSITY, topics.ASSOCIATION, topics.TRACKS
_PACED = {topics.FLOW: movement.flow_of, topics.FORECAST: movement.forecast_of}
SETTLING = 3.5  # s for the nodes to discover each other. Fast DDS repeats a lost announcement after 3


class Player(Node):  # type: ignore[misc]
    """The safety node's messages come at their own rates, so each frame's safety result is worked out again here."""

    def __init__(self, namespace: str | None = None, *, name: str = "player") -> None:
        super().__init__(name, namespace=namespace)
        self.settings, self.frame_id = Settings(), ""
        self._paced: dict[topics.Topic, Any] = {}
        self._latest: dict[topics.Topic, Any] = {}
        for topic in (*_OUTPUTS, *_PACED):
            subscribe(self, topic, partial(self._keep, topic), depth=5)

    @cached_property
    def _safety(self) -> SafetyStage:
        return SafetyStage(self.settings)

    @cached_property
    def _pacers(self) -> dict[topics.Topic, Pacer]:
        """They pick the same frames as the nodes' own."""
        intervals = self.settings.flow.interval, FORECAST_INTERVAL
        return {topic: Pacer(seconds, lambda: None) for topic, seconds in zip(_PACED, intervals, strict=True)}

    def play(self, frames: Iterable[Frame]) -> Iterator[FrameResult]:
        camera = Output(self, topics.IMAGE, depth=1)
        self.wait_for_nodes(camera.publisher)
        for frame in frames:
            camera.send(image_fields(frame.picture, frame.stamp, self.frame_id))
            yield self.result_of(frame)
        self.destroy_publisher(camera.publisher)

    def wait_for_nodes(self, camera: Any) -> None:
        def connected() -> bool:
            outputs = (self.count_publishers(self.resolve_topic_name(topic.name)) for topic in (*_OUTPUTS, *_PACED))
            return bool(camera.get_subscription_count()) and all(outputs)

        self.wait(connected, "the nodes did not start", seconds=120)
        time.sleep(SETTLING)

    def result_of(self, frame: Frame) -> FrameResult:
        due = [topic for topic, pacer in self._pacers.items() if pacer.takes(frame.stamp)]

        def missing() -> str:
            stamps = {topic: stamp_of(message.header.stamp) for topic, message in self._latest.items()}
            return "".join(f"; no {topic.name}" for topic in (*_OUTPUTS, *due) if stamps.get(topic) != frame.stamp)

        self.wait(
            lambda: not missing(), f"the nodes gave no result for frame {frame.number}", seconds=60, detail=missing
        )
        readers = perception.density_of, perception.association_of, perception.tracks_of
        found: list[Any] = [read(self._latest.pop(topic)) for read, topic in zip(readers, _OUTPUTS, strict=True)]
        density, association, tracks = found
        self._paced |= {topic: _PACED[topic](self._latest.pop(topic)) for topic in due}
        flow, forecast = self._paced[topics.FLOW], self._paced[topics.FORECAST]
        if topics.FORECAST in due and forecast.is_spoilt:
            self._pacers[topics.FORECAST].retry()
        flow = flow if topics.FLOW in due else replace(flow, events=())
        safety = self._safety.process(density, tracks, forecast)
        return FrameResult(frame, density, association, tracks, flow, forecast, safety)

    def wait(
        self, condition: Callable[[], object], failure: str, *, seconds: float, detail: Callable[[], str] = str
    ) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise CrowdPerceptionError(f"{failure} within {seconds:g} s{detail()}")
            rclpy.spin_once(self, timeout_sec=0.05)

    def _keep(self, topic: topics.Topic, message: Any) -> None:
        self._latest[topic] = message
