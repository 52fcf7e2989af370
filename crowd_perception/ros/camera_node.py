"""A node whose input is the camera, with its telemetry."""

import time
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import SetBool, Trigger

from crowd_perception.density.estimator import Estimate
from crowd_perception.frame import Frame, stamp_of
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.images import picture_of
from crowd_perception.ros.camera import CameraSubscription
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.telemetry import Subscriptions, topic_of
from crowd_perception.ros.wiring import Output, every, numbered
from crowd_perception.telemetry.inputs import camera_info_input, inputs_of
from crowd_perception.telemetry.locator import Locator


class CameraNode(StageNode):
    warns_of_silence = True

    def __init__(self, name: str, groups: Sequence[str]) -> None:
        super().__init__(name, [*groups, "camera", "telemetry"])
        source = self.settings.telemetry.autopilot
        self._locator = Locator(self.settings, "none" if source == "auto" else source)
        self._held: deque[tuple[Image | CompressedImage, float]] = deque(maxlen=32)
        self._zero_stamps, self._reason, self._worker = 0, "", ThreadPoolExecutor(1)
        self._finishing = self._worker.submit(bool)

    @abstractmethod
    def look(self, frame: Frame) -> Estimate:
        """Run the network on a frame."""

    @abstractmethod
    def finish(self, frame: Frame, estimate: Estimate, frame_id: str) -> None:
        """Do the rest, and publish the results. It runs on a second thread, while the next frame is looked at."""

    def listen(self) -> None:
        self._camera = CameraSubscription(self, numbered(self._hold, self.health.hear))
        self._resets = Output(self, topics.RESET)
        self.create_service(Trigger, "crowd/reset", self._reset_all)
        self.create_service(SetBool, "crowd/pause", self._pause)
        inputs = [(topic_of(one, self.settings.telemetry), one) for one in inputs_of(self._locator)]
        self._telemetry = Subscriptions(self, inputs)
        info = camera_info_input(self._locator, self._camera.topic)
        self._info = Subscriptions(self, [(info.topic, info)])
        if inputs:
            every(self, 0.02, self._release)

    def run(self) -> None:
        with self._worker:  # the last frame is published before ROS shuts down
            super().run()

    def _reset_all(self, _: Any, response: Any) -> Any:
        self._resets.send({})
        response.success, response.message = True, "every node starts a new count"
        return response

    def _pause(self, request: Any, response: Any) -> Any:
        if request.data == self.is_active and self._state_machine.current_state[1] in ("active", "inactive"):
            (self.trigger_deactivate if request.data else self.trigger_activate)()
        response.success, response.message = request.data != self.is_active, "running" if self.is_active else "paused"
        return response

    def silence(self) -> str:
        return self._camera.silence()

    def lack(self) -> tuple[str, bool]:
        unheard = self._telemetry.hints() if "has arrived" in self._reason or "/tf" in self._reason else []
        expected = self._locator.source != "none" or bool(self.settings.camera.height)
        return "; ".join([f"no ground position: {self._reason}", *unheard]) if self._reason else "", expected

    def process(self, message: Image | CompressedImage) -> None:
        picture, stamp, frame_id = picture_of(message), stamp_of(message.header.stamp), message.header.frame_id
        location = self._locator.locate(stamp, (picture.shape[1], picture.shape[0]), frame_id)
        self._reason = location.reason
        estimate = self.look(frame := Frame(picture, stamp, location=location))

        def finish(_: None) -> None:
            self.finish(frame, estimate, frame_id)
            self.note_done(stamp)

        self._finishing.result()
        self._finishing = self._worker.submit(self.guarded, finish, None)

    def receive(self, message: Any) -> None:
        self._heard = time.monotonic()
        self.guarded(self.process, message)

    def start_again(self) -> None:
        self._finishing.result()
        super().start_again()

    def _hold(self, image: Image | CompressedImage) -> None:
        # One stamp of zero may be the start of a recording. A second in a row is a driver that sets none.
        self._zero_stamps = 0 if stamp_of(image.header.stamp) else self._zero_stamps + 1
        if self._zero_stamps > 1:
            self.get_logger().warning("the images have no stamps: using the time they arrive", once=True)
            image.header.stamp = self.get_clock().now().to_msg()
        self._held.append((image, time.monotonic() + self.settings.telemetry.wait))
        self._release()

    def _release(self) -> None:
        """Process the newest picture whose telemetry has come, or has been waited for long enough."""
        self._telemetry.catch_up()
        self._info.catch_up()
        ready = None
        while self._held:
            image, deadline = self._held[0]
            waits = time.monotonic() < deadline and len(self._held) != self._held.maxlen
            if waits and self._locator.lags(stamp_of(image.header.stamp), image.header.frame_id):
                break
            self.health.dropped += ready is not None
            ready = self._held.popleft()[0]
        if ready is not None:
            self.receive(ready)
