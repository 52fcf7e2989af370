"""The nodes that analyse the camera's pictures."""

from typing import Any

from crowd_perception.density.estimator import Estimate
from crowd_perception.density.stage import DensityStage
from crowd_perception.frame import Frame
from crowd_perception.io.messages import movement, perception, topics
from crowd_perception.ros.camera_node import CameraNode
from crowd_perception.ros.wiring import Output


class DensityNode(CameraNode):
    def __init__(self) -> None:
        super().__init__("density", ["runtime", "density"])
        self._stage, self._output = DensityStage(self.settings), Output(self, topics.DENSITY)
        self.keep(locator=self._locator)
        self.listen()

    def reset(self) -> None:
        self._stage.reset()

    def look(self, frame: Frame) -> Estimate:
        return self._stage.look(frame)

    def finish(self, frame: Frame, estimate: Estimate, frame_id: str) -> None:
        self.save()
        self._output.send(perception.density_fields(self._stage.place(estimate, frame), frame_id))


class PipelineNode(CameraNode):
    """All stages in one process. Results are turned into messages only while somebody subscribes."""

    def __init__(self) -> None:
        from crowd_perception.pipeline import Pipeline
        from crowd_perception.ros.safety_outputs import SafetyOutputs

        super().__init__("pipeline", ["runtime", "density", "association", "tracker", "flow", "forecast", "safety"])
        self._pipeline, self._safety = Pipeline(self.settings), SafetyOutputs(self, self.settings)
        self._outputs: list[tuple[str, Output, Any]] = [
            ("tracks", Output(self, topics.TRACKS), perception.tracks_fields),
            ("association", Output(self, topics.ASSOCIATION), perception.association_fields),
            ("density", Output(self, topics.DENSITY), perception.density_fields),
            ("flow", Output(self, topics.FLOW), movement.flow_fields),
            ("forecast", Output(self, topics.FORECAST), movement.forecast_fields),
        ]
        self.keep(locator=self._locator, **self._pipeline.counting)
        self.listen()

    def reset(self) -> None:
        self._pipeline.reset()

    def lack(self) -> tuple[str, bool]:
        text, expected = super().lack()
        return "; ".join(filter(None, [text, self._safety.lack])), expected or bool(self._safety.lack)

    def look(self, frame: Frame) -> Estimate:
        return self._pipeline.look(frame)

    def finish(self, frame: Frame, estimate: Estimate, frame_id: str) -> None:
        result = self._pipeline.finish(frame, estimate)
        self.save()
        for name, output, fields_of in self._outputs:
            if getattr(result, name).stamp == frame.stamp and output.wanted:
                output.send(fields_of(getattr(result, name), frame_id))
        self._safety.send(result.safety, frame_id)
