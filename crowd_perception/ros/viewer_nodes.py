"""The nodes that serve stock tools. Each takes its inputs only while somebody subscribes to its output."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from crowd_perception.flow.result import Flow
from crowd_perception.io.messages import movement, perception, standard, topics
from crowd_perception.io.messages.safety import alerts_of, warnings_of
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.wiring import Output, every, subscribe
from crowd_perception.safety.result import Alert, EarlyWarning


class ViewerNode(StageNode):
    def __init__(self, name: str, topic: topics.Topic, *, needs: list[str]) -> None:
        super().__init__(name, ["telemetry"])
        for package in needs:
            try:
                import_module(package)
            except ImportError as error:
                self.get_logger().warning(f"{topic.name} is not published, as {package} cannot be imported ({error})")
                raise SystemExit(0) from error
        self.output, self._listening = Output(self, topic, depth=1), list[Any]()
        self.inputs: dict[topics.Topic, Callable[[Any], None]] = {}
        self.flow: Flow | None = None
        self.alerts: list[Alert | EarlyWarning] = []
        every(self, 0.25, self._follow_demand)

    @property
    def is_starved(self) -> bool:
        return bool(self._listening) and super().is_starved

    def lack(self) -> tuple[str, bool]:
        return "" if self._listening else "idle until somebody subscribes", False

    def note_flow(self, message: Any) -> None:
        self.flow = movement.flow_of(message)

    def note_alerts(self, message: Any) -> None:
        self.alerts = [*alerts_of(message), *warnings_of(message)]

    def _follow_demand(self) -> None:
        if self.output.wanted and not self._listening:
            self._listening = [subscribe(self, topic, callback) for topic, callback in self.inputs.items()]
        while self._listening and not self.output.wanted:
            self.destroy_subscription(self._listening.pop())


class DetectionsNode(ViewerNode):
    def __init__(self) -> None:
        super().__init__("detections", topics.DETECTIONS, needs=["vision_msgs.msg"])
        self.inputs = {topics.TRACKS: self.receive}

    def process(self, message: Any) -> None:
        self.output.send(standard.detections_fields(perception.tracks_of(message), message.header.frame_id))


class MarkersNode(ViewerNode):
    def __init__(self) -> None:
        super().__init__("markers", topics.MARKERS, needs=["visualization_msgs.msg"])
        self.inputs = {topics.TRACKS: self.receive, topics.FLOW: self.note_flow, topics.ALERTS: self.note_alerts}
        density_map = Output(self, topics.DENSITY_MAP)
        subscribe(self, topics.GRID, lambda grid: density_map.send(standard.density_map_fields(grid)))

    def process(self, message: Any) -> None:
        tracks, frame = perception.tracks_of(message), self.settings.telemetry.map_frame
        self.output.send(standard.markers_fields(tracks, self.flow, self.alerts, frame))
