"""The nodes that run the stages. Each imports its own when it starts, so that the tracker never loads torch.

Inputs are queued one deep, so a busy node goes on with the newest frame.
"""

from typing import Any

from crowd_perception.frame import Frame
from crowd_perception.io.messages import perception, topics
from crowd_perception.ros.camera_node import CameraNode
from crowd_perception.ros.safety_outputs import SafetyOutputs
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.wiring import Output, subscribe


class DensityNode(CameraNode):
    def __init__(self) -> None:
        from crowd_perception.density.stage import DensityStage

        super().__init__("density", ["runtime", "density"])
        self._stage, self._output = DensityStage(self.settings), Output(self, topics.DENSITY)
        self.listen()

    def process_frame(self, frame: Frame, frame_id: str) -> None:
        self._output.send(perception.density_fields(self._stage.process(frame), frame_id))


class AssociationNode(StageNode):
    def __init__(self) -> None:
        super().__init__("association", ["runtime", "association"])
        subscribe(self, topics.DENSITY, self.receive)
        from crowd_perception.association.stage import AssociationStage

        self._stage, self._output = AssociationStage(self.settings), Output(self, topics.ASSOCIATION)

    def process(self, message: Any) -> None:
        association = self._stage.process(perception.density_of(message))
        self._output.send(perception.association_fields(association, message.header.frame_id))


class TrackerNode(StageNode):
    def __init__(self) -> None:
        from crowd_perception.tracking.stage import TrackerStage

        super().__init__("tracker", ["tracker"])
        self._stage, self._output = TrackerStage(self.settings), Output(self, topics.TRACKS)
        # Two deep: the next frame can follow a matched one at once, and must not push its votes out.
        subscribe(self, topics.ASSOCIATION, self.receive, depth=2)

    def process(self, message: Any) -> None:
        tracks = self._stage.process(perception.association_of(message))
        self._output.send(perception.tracks_fields(tracks, message.header.frame_id))


class SafetyNode(StageNode):
    """Its alerts need only the density node. The tracks serve the counting lines."""

    def __init__(self) -> None:
        from crowd_perception.safety.stage import SafetyStage

        super().__init__("safety", ["safety", "telemetry"])
        self._stage, self._outputs = SafetyStage(self.settings), SafetyOutputs(self, self.settings)
        subscribe(self, topics.DENSITY, self.receive)
        if any(feature.is_line for feature in self._stage.features):
            subscribe(self, topics.TRACKS, lambda message: self._stage.follow(perception.tracks_of(message)))

    def lack(self) -> tuple[str, bool]:
        return self._outputs.lack, True

    def process(self, message: Any) -> None:
        self._outputs.send(self._stage.observe(perception.density_of(message)), message.header.frame_id)


class PipelineNode(CameraNode):
    """All stages in one process. The large results are turned into messages only while somebody subscribes."""

    def __init__(self) -> None:
        from crowd_perception.pipeline import Pipeline

        super().__init__("pipeline", ["runtime", "density", "association", "tracker", "safety"])
        self._pipeline, self._safety = Pipeline(self.settings), SafetyOutputs(self, self.settings)
        self._outputs = [Output(self, topic) for topic in (topics.TRACKS, topics.ASSOCIATION, topics.DENSITY)]
        self.listen()

    def lack(self) -> tuple[str, bool]:
        text, expected = super().lack()
        return "; ".join(filter(None, [text, self._safety.lack])), expected or bool(self._safety.lack)

    def process_frame(self, frame: Frame, frame_id: str) -> None:
        result = self._pipeline.process(frame)
        results: list[tuple[Any, Any]] = [
            (perception.tracks_fields, result.tracks),
            (perception.association_fields, result.association),
            (perception.density_fields, result.density),
        ]
        for output, (fields_of, value) in zip(self._outputs, results, strict=True):
            if output.wanted:
                output.send(fields_of(value, frame_id))
        self._safety.send(result.safety, frame_id)
