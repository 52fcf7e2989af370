"""The nodes. Each imports its own stage when it starts, so that the tracker never loads torch.

Inputs are queued one deep, so a busy node goes on with the newest frame.
"""

from collections.abc import Sequence
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from crowd_perception import msg
from crowd_perception.frame import Frame
from crowd_perception.ros import graph, messages
from crowd_perception.ros.camera import CameraSubscription
from crowd_perception.ros.images import picture_of
from crowd_perception.ros.stage_node import StageNode, spin

_OUTPUT_DEPTH = 5


class CameraNode(StageNode):
    """A node whose input is the camera."""

    warns_of_silence = True

    def __init__(self, name: str, groups: Sequence[str]) -> None:
        super().__init__(name, groups)
        self.density = self.create_publisher(msg.Density, graph.DENSITY, _OUTPUT_DEPTH)
        self._zero_stamps = 0

    def listen(self) -> None:
        self._camera = CameraSubscription(self, self.receive)

    def silence(self) -> str:
        return self._camera.silence()

    def frame_of(self, image: Image | CompressedImage) -> Frame:
        if self._is_unstamped(image):
            self.get_logger().warning("the images have no stamps: using the time they arrive", once=True)
            image.header.stamp = self.get_clock().now().to_msg()
        return Frame(picture_of(image), messages.stamp_of(image.header.stamp))

    def _is_unstamped(self, image: Image | CompressedImage) -> bool:
        """One stamp of zero may be the start of a recording. A second in a row is a driver that sets none."""
        self._zero_stamps = 0 if messages.stamp_of(image.header.stamp) else self._zero_stamps + 1
        return self._zero_stamps > 1


class DensityNode(CameraNode):
    def __init__(self) -> None:
        from crowd_perception.density.stage import DensityStage

        super().__init__("density", ["runtime", "density"])
        self._stage = DensityStage(self.settings)
        self.listen()

    def process(self, message: Image | CompressedImage) -> None:
        density = self._stage.process(self.frame_of(message))
        self.density.publish(messages.density_message(density, message.header))


class AssociationNode(StageNode):
    def __init__(self) -> None:
        super().__init__("association", ["runtime", "association"])
        self._output = self.create_publisher(msg.Association, graph.ASSOCIATION, _OUTPUT_DEPTH)
        self.create_subscription(msg.Density, graph.DENSITY, self.receive, 1)
        from crowd_perception.association.stage import AssociationStage

        self._stage = AssociationStage(self.settings)

    def process(self, message: msg.Density) -> None:
        association = self._stage.process(messages.density_of(message))
        self._output.publish(messages.association_message(association, message.header))


class TrackerNode(StageNode):
    def __init__(self) -> None:
        from crowd_perception.tracking.stage import TrackerStage

        super().__init__("tracker", ["tracker"])
        self._stage = TrackerStage(self.settings)
        self._output = self.create_publisher(msg.Tracks, graph.TRACKS, _OUTPUT_DEPTH)
        # Two deep: the next frame can follow a matched one at once, and must not push its votes out.
        self.create_subscription(msg.Association, graph.ASSOCIATION, self.receive, 2)

    def process(self, message: msg.Association) -> None:
        tracks = self._stage.process(messages.association_of(message))
        self._output.publish(messages.tracks_message(tracks, message.header))


class PipelineNode(CameraNode):
    """All stages in one process. A result is turned into a message only while somebody subscribes to it."""

    def __init__(self) -> None:
        from crowd_perception.pipeline import Pipeline

        super().__init__("pipeline", ["runtime", "density", "association", "tracker"])
        self._pipeline = Pipeline(self.settings)
        self._association = self.create_publisher(msg.Association, graph.ASSOCIATION, _OUTPUT_DEPTH)
        self._tracks = self.create_publisher(msg.Tracks, graph.TRACKS, _OUTPUT_DEPTH)
        self.listen()

    def process(self, message: Image | CompressedImage) -> None:
        result = self._pipeline.process(self.frame_of(message))
        outputs: list[tuple[Any, Any, Any]] = [
            (self._tracks, messages.tracks_message, result.tracks),
            (self._association, messages.association_message, result.association),
            (self.density, messages.density_message, result.density),
        ]
        for publisher, to_message, value in outputs:
            if publisher.get_subscription_count():
                publisher.publish(to_message(value, message.header))


def main(executable: str) -> None:
    nodes = {"density": DensityNode, "association": AssociationNode, "tracker": TrackerNode, "pipeline": PipelineNode}
    spin(nodes[executable])
