"""The frames of a bag, each with what the bag's telemetry says about it."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.interfaces import Connection

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND, Frame, stamp_of
from crowd_perception.io import bag_topics
from crowd_perception.io.bags import open_bag, read_messages
from crowd_perception.io.footage import Footage
from crowd_perception.io.messages.images import ImageDecoder
from crowd_perception.settings import Settings
from crowd_perception.telemetry.inputs import Input, camera_info_input, inputs_of
from crowd_perception.telemetry.locator import Locator

_log = logging.getLogger(__name__)
_LONGEST_WAIT = SECOND // 2  # of recording, for a picture's telemetry


class _Shot(NamedTuple):
    stamp: int
    arrival: int
    frame: str


@dataclass(frozen=True)
class BagFootage(Footage):
    """Stamps are the bag's own. Frames are numbered by their messages."""

    topic: str
    info_topic: str | None
    source: str
    prefix: str
    settings: Settings

    @classmethod
    def open(cls, path: Path, *, topic: str | None, settings: Settings) -> "BagFootage":
        with open_bag(path, warn=True) as reader:
            connections = reader.connections
            try:
                topic = bag_topics.image_topic(connections, topic)
                source, prefix = bag_topics.telemetry_source(
                    connections, topic, settings.telemetry, fixed=bool(settings.camera.height)
                )
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
            length = sum(one.msgcount for one in connections if one.topic == topic)
            fps = round(max(length - 1, 1) * SECOND / max(reader.duration, SECOND // 1000), 2)
            return cls(path, fps, length, topic, bag_topics.info_topic(connections, topic), source, prefix, settings)

    def __iter__(self) -> Iterator[Frame]:
        return (frame for frame, _ in self.frames())

    def frames(self, tap: Callable[[Input, Any, Any], None] | None = None) -> Iterator[tuple[Frame, str]]:
        """Each with the name of its optical frame. `tap` gets each telemetry message, its input and the bag's types."""
        self.skipped.clear()
        locator, waiting = Locator(self.settings, self.source), deque[tuple[Picture, int, _Shot]]()
        latest: int | None = None
        for arrival, all_heard in self._read(locator, waiting, tap):
            while waiting:
                picture, number, shot = waiting[0]
                if arrival - shot.arrival < _LONGEST_WAIT and (not all_heard or locator.lags(shot.stamp, shot.frame)):
                    break
                waiting.popleft()
                if latest is not None and shot.stamp <= latest - SECOND:
                    raise InputError(f"{self.path}: its stamps jump back at frame {number}")
                if latest is not None and shot.stamp < latest:
                    self.skip(number, f"{self.path}: a stamp is earlier than the one before")
                    continue
                latest, size = shot.stamp, (picture.shape[1], picture.shape[0])
                yield Frame(picture, shot.stamp, number, locator.locate(shot.stamp, size, shot.frame)), shot.frame
        if latest is None:
            raise InputError(f"{self.path}: none of the pictures on {self.topic} can be read")

    def _read(
        self,
        locator: Locator,
        pictures: deque[tuple[Picture, int, _Shot]],
        tap: Callable[[Input, Any, Any], None] | None,
    ) -> Iterator[tuple[int, bool]]:
        """Fill `locator` and `pictures`. After each message, yield its arrival and whether each input has spoken."""
        decoder, shots, number = ImageDecoder(), dict[int, _Shot](), 0
        with open_bag(self.path) as reader:
            inputs = self._inputs(reader.connections, locator)
            silent = {one.topic for one in inputs.values()}
            wanted = [one for one in reader.connections if one.topic in inputs or one.topic == self.topic]
            for connection, arrival, message in read_messages(reader, wanted):
                if connection.topic == self.topic:
                    number += 1
                    try:
                        shots[number] = _shot(message, arrival)
                        pictures += [
                            (picture, at, shots.pop(at))
                            for picture, at in decoder.decode(message, number)
                            if at in shots
                        ]
                    except InputError as error:
                        self.skip(number, f"{self.path}: {error}")
                else:
                    if message is None and inputs[connection.topic].topic in silent:
                        _log.warning("%s: %s cannot be read, and is left out", self.path, connection.topic)
                    silent.discard(inputs[connection.topic].topic)
                    if message is not None:
                        inputs[connection.topic].read(message)
                        if tap:
                            tap(inputs[connection.topic], message, reader.typestore)
                yield arrival, not silent
        pictures += [(picture, at, shots.pop(at)) for picture, at in decoder.finish() if at in shots]
        self.skipped[:] = sorted({*self.skipped, *shots})  # video that came before its first key frame
        yield 2**63, True

    def _inputs(self, connections: list[Connection], locator: Locator) -> dict[str, Input]:
        known = inputs_of(locator)
        found = {one.topic: bag_topics.input_for(one, known, self.prefix) for one in connections if one.msgcount}
        inputs = {topic: one for topic, one in found.items() if one}
        for one in known:  # several receivers, none of which is known to be the aircraft's
            if len(topics := [topic for topic in inputs if inputs[topic] is one]) > 1:
                inputs = {topic: other for topic, other in inputs.items() if topic not in sorted(topics)[1:]}
        return inputs | ({self.info_topic: camera_info_input(locator, self.topic)} if self.info_topic else {})


def _shot(message: Any, arrival: int) -> _Shot:
    if message is None:
        raise InputError("a message is malformed, or of a type that the bag does not define")
    header = getattr(message, "header", message)  # Foxglove's video has none
    return _Shot(stamp_of(getattr(header, "stamp", None) or header.timestamp) or arrival, arrival, header.frame_id)
