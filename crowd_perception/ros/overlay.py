"""The annotated picture, live."""

from functools import partial
from typing import Any, NamedTuple

from crowd_perception.frame import stamp_of
from crowd_perception.io.messages import perception, topics
from crowd_perception.io.messages.images import picture_of
from crowd_perception.report.drawing import Trails, draw_frame
from crowd_perception.ros.camera import CameraSubscription
from crowd_perception.ros.viewer_nodes import ViewerNode

_QUEUE = 40  # pictures that may wait for their results


class _Matched(NamedTuple):
    header: Any
    image: Any
    density: Any
    tracks: Any


class OverlayNode(ViewerNode):
    def __init__(self) -> None:
        super().__init__("overlay", topics.OVERLAY, needs=["message_filters", "cv_bridge"])
        import cv_bridge

        self._bridge, self._latest = cv_bridge.CvBridge(), 0
        self.reset()
        self._camera = CameraSubscription(self, partial(self._feed, 0), lambda: self.output.wanted)
        self.inputs = {topics.DENSITY: partial(self._feed, 1), topics.TRACKS: partial(self._feed, 2)}
        self.inputs |= {topics.FLOW: self.note_flow, topics.ALERTS: self.note_alerts}

    def reset(self) -> None:
        import message_filters

        self._filters, self._trails = [message_filters.SimpleFilter() for _ in range(3)], Trails()
        together = message_filters.TimeSynchronizer(self._filters, _QUEUE)
        together.registerCallback(lambda image, *results: self.receive(_Matched(image.header, image, *results)))

    def _feed(self, index: int, message: Any) -> None:
        if index == 0:
            if stamp_of(message.header.stamp) < self._latest:  # the synchroniser would keep the old stamps for ever
                self.reset()
            self._latest = stamp_of(message.header.stamp)
        self._filters[index].signalMessage(message)

    def process(self, message: _Matched) -> None:
        density, tracks = perception.density_of(message.density), perception.tracks_of(message.tracks)
        self._trails.add(density, tracks)
        drawn = draw_frame(picture_of(message.image), density, tracks, self._trails.lines(), self.flow, self.alerts)
        # Naming the encoding here would call cv_bridge's compiled part, which fails under NumPy 2.
        image = self._bridge.cv2_to_imgmsg(drawn)
        image.header, image.encoding = message.header, "bgr8"
        self.output.publisher.publish(image)
