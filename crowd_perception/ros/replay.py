"""Play a bag through running nodes on simulated time, write the result files, and score them."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosbags.convert.converter import migrate_message

from crowd_perception.analysis import write_results
from crowd_perception.errors import SettingsError
from crowd_perception.evaluation.tables import as_text
from crowd_perception.frame import Frame
from crowd_perception.io.bag_footage import BagFootage
from crowd_perception.io.bag_labels import read_bag_labels
from crowd_perception.io.messages.topics import CAMERA_INFO, Topic
from crowd_perception.io.messages.types import message_types, time_fields
from crowd_perception.io.results import REPORT, SCORES, check_free
from crowd_perception.result import FrameResult
from crowd_perception.ros.parameters import declare_settings
from crowd_perception.ros.player import Player
from crowd_perception.ros.telemetry import DEPTH, STATIC_TF, topic_of
from crowd_perception.ros.wiring import Output, message_class
from crowd_perception.settings import Settings
from crowd_perception.telemetry.inputs import Input, inputs_of
from crowd_perception.telemetry.locator import Locator


class ReplayNode(Player):
    def __init__(self) -> None:
        super().__init__(name="replay")
        self.settings = declare_settings(self, list(Settings.model_fields))
        bag, topic, prefix, labels, out = (
            self.declare_parameter(f"replay.{name}", "", ParameterDescriptor(read_only=True)).value
            for name in ("bag", "topic", "prefix", "labels", "out")
        )
        self._out = Path(out or f"results/replay-{datetime.now():%Y%m%d-%H%M%S}").expanduser().resolve()
        check_free(self._out, overwrite=False)
        in_bag = self.settings.model_copy(
            update={"telemetry": self.settings.telemetry.model_copy(update={"prefix": prefix})}
        )
        self._footage = BagFootage.open(Path(bag).expanduser(), topic=topic or None, settings=in_bag)
        self._truth = read_bag_labels(self._footage, Path(labels).expanduser() if labels else None)
        self._time = Output(self, Topic("/clock", "rosgraph_msgs/msg/Clock"))
        self._telemetry = {CAMERA_INFO.name: Output(self, CAMERA_INFO).publisher}
        for one in inputs_of(Locator(self.settings, self._footage.source)):
            latched = DurabilityPolicy.TRANSIENT_LOCAL if one.topic == STATIC_TF else DurabilityPolicy.VOLATILE
            if kind := message_class(one.type):
                name = topic_of(one, self.settings.telemetry)
                self._telemetry[one.topic] = self.create_publisher(
                    kind, name, QoSProfile(depth=DEPTH, durability=latched)
                )
        self._plans: dict[str, object] = {}

    def run(self) -> None:
        scorer = None
        if self._truth:
            from crowd_perception.evaluation import video  # only now is TrackEval needed

            scorer = video.Scorer(self._footage.path.name)

        def results() -> Iterator[FrameResult]:
            for result in self.play(self._frames()):
                if scorer and self._truth:
                    scorer.add(self._truth(result.frame), result.association, result.tracks)
                yield result

        summary = write_results(
            results(), self._footage, self._out, settings=self.settings, video=False, progress=False
        )
        print(
            f"{summary.unique_count:.0f} different people in {summary.frames} frames. Report: {self._out / REPORT}",
            flush=True,
        )
        if scorer:
            document = video.score_document([scorer.score()])
            (self._out / SCORES).write_text(json.dumps(document, indent=2), "utf-8")
            print(as_text(document), flush=True)

    def _frames(self) -> Iterator[Frame]:
        for frame, frame_id in self._footage.frames(self._pass_on):
            self.frame_id = frame_id
            self._time.send({"clock": time_fields(frame.stamp)})
            yield frame

    def _pass_on(self, one: Input, message: Any, types: Any) -> None:
        if one.topic not in self._telemetry:
            raise SettingsError(f"the bag holds {one.type}, whose package is not installed; `analyze` needs none")
        if one.type in (today := message_types()).types:  # a ROS 1 message is laid out otherwise
            message, types = migrate_message(types, today, one.type, one.type, self._plans, message), today
        self._telemetry[one.topic].publish(bytes(types.serialize_cdr(message, one.type)))
