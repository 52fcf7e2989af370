"""The nodes that run the stages. Each imports its own when it starts, so that none loads what only the others need.

Inputs are queued one deep, so a busy node goes on with the newest frame.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from crowd_perception.io.messages import movement, perception, topics
from crowd_perception.io.messages.types import Fields
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.wiring import Output, Packed, subscribe, subscribe_packed


class _OneStage(StageNode):
    _stage: Any

    def reset(self) -> None:
        self._stage.reset()


class AssociationNode(_OneStage):
    def __init__(self) -> None:
        from crowd_perception.association.stage import AssociationStage

        super().__init__("association", ["runtime", "association"])
        self._stage, self._output = AssociationStage(self.settings), Output(self, topics.ASSOCIATION)
        self.keep(association=self._stage)
        self.listen_to(topics.DENSITY)

    def process(self, message: Any) -> None:
        association = self._stage.process(perception.density_of(message))
        self.save()
        self._output.send(perception.association_fields(association, message.header.frame_id))


class TrackerNode(_OneStage):
    def __init__(self) -> None:
        from crowd_perception.tracking.stage import TrackerStage

        super().__init__("tracker", ["tracker"])
        self._stage, self._output = TrackerStage(self.settings), Output(self, topics.TRACKS)
        self.keep(tracker=self._stage)
        # Two deep: the next frame can follow a matched one at once, and must not push its votes out.
        self.listen_to(topics.ASSOCIATION, depth=2)

    def process(self, message: Any) -> None:
        tracks = self._stage.process(perception.association_of(message))
        self.save()
        self._output.send(perception.tracks_fields(tracks, message.header.frame_id))


class _MovementNode(_OneStage):
    """It needs the density and the tracks of one frame, and only of some frames."""

    def connect(self, stage: Any, topic: topics.Topic, fields_of: Callable[[Any, str], Fields]) -> None:
        self._stage, self._output, self._fields_of = stage, Output(self, topic), fields_of
        self._densities: deque[Packed] = deque(maxlen=8)
        self._tracks: Packed | None = None
        subscribe_packed(self, topics.DENSITY, self._hold, depth=4)
        subscribe_packed(self, topics.TRACKS, self._pair)

    def _hold(self, density: Packed) -> None:
        if self._stage.pacer.wants(density.stamp):
            self._densities.append(density)
            if self._tracks:  # they may overtake it
                self._pair(self._tracks)

    def _pair(self, tracks: Packed) -> None:
        self._tracks = tracks
        density = next((one for one in self._densities if one.stamp == tracks.stamp), None)
        if density and self._stage.pacer.wants(density.stamp):
            self.receive(density)
            self._tracks = None
            while self._densities.popleft() is not density:
                pass

    def process(self, message: Packed) -> None:
        assert self._tracks
        density = message.unpacked()
        result = self._stage.process(perception.density_of(density), perception.tracks_of(self._tracks.unpacked()))
        self.save()
        self._output.send(self._fields_of(result, density.header.frame_id))


class FlowNode(_MovementNode):
    def __init__(self) -> None:
        from crowd_perception.flow.stage import FlowStage

        super().__init__("flow", ["runtime", "flow"])
        self.connect(FlowStage(self.settings), topics.FLOW, movement.flow_fields)
        self.keep(flow=self._stage)


class ForecastNode(_MovementNode):
    def __init__(self) -> None:
        from crowd_perception.forecast.stage import ForecastStage

        super().__init__("forecast", ["runtime", "forecast"])
        self.connect(ForecastStage(self.settings), topics.FORECAST, movement.forecast_fields)


class SafetyNode(_OneStage):
    """Its alerts need only the density node. The tracks serve the counting lines, and the forecast the warnings."""

    def __init__(self) -> None:
        from crowd_perception.ros.safety_outputs import SafetyOutputs
        from crowd_perception.safety.stage import SafetyStage

        super().__init__("safety", ["safety", "telemetry"])
        self._stage, self._outputs = SafetyStage(self.settings), SafetyOutputs(self, self.settings)
        self.keep(safety=self._stage)
        subscribe_packed(self, topics.DENSITY, lambda one: self.receive(one) if self._stage.wants(one.stamp) else None)
        subscribe(self, topics.FORECAST, lambda message: self.guarded(self._foresee, message))
        if any(feature.is_line for feature in self._stage.features):
            subscribe(self, topics.TRACKS, lambda message: self.guarded(self._follow, message))

    def lack(self) -> tuple[str, bool]:
        return self._outputs.lack, True

    def process(self, message: Packed) -> None:
        density = message.unpacked()
        self._send(self._stage.observe(perception.density_of(density)), density.header.frame_id)

    def _follow(self, message: Any) -> None:
        self._stage.follow(perception.tracks_of(message))

    def _foresee(self, message: Any) -> None:
        if safety := self._stage.foresee(movement.forecast_of(message)):
            self._send(safety, message.header.frame_id)

    def _send(self, safety: Any, frame_id: str) -> None:
        self.save()
        self._outputs.send(safety, frame_id)
