"""The truth about a bag's frames: from its own crowd/truth topic, or from a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from crowd_perception.errors import InputError
from crowd_perception.frame import Frame
from crowd_perception.io.bag_footage import BagFootage
from crowd_perception.io.bags import open_bag, read_messages
from crowd_perception.io.clip_layouts import motchallenge_frames
from crowd_perception.io.labels import LabelledPicture
from crowd_perception.io.messages.perception import tracks_of
from crowd_perception.io.messages.topics import TRUTH


def read_bag_labels(footage: BagFootage, labels: Path | None) -> Callable[[Frame], LabelledPicture] | None:
    """A look-up of each frame's labels, or None if there are none. `labels` holds MOTChallenge rows."""
    if labels:
        frames = motchallenge_frames(labels, [footage.path] * (footage.length or 0))
        return lambda frame: frames[frame.number - 1]
    with open_bag(footage.path) as reader:
        topics = [one for one in reader.connections if one.topic.endswith(TRUTH.name) and one.msgtype == TRUTH.type]
        found = (tracks_of(message) for _, _, message in read_messages(reader, topics) if message)
        truth = {one.stamp: LabelledPicture(footage.path, one.positions.astype(np.float64), one.ids) for one in found}

    def look_up(frame: Frame) -> LabelledPicture:
        if frame.stamp not in truth:
            raise InputError(f"{footage.path}: {TRUTH.name} has no message with the stamp of frame {frame.number}")
        return truth[frame.stamp]

    return look_up if truth else None
