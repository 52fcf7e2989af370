"""Labelled pictures and clips, whatever layout they were read from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crowd_perception.arrays import GREY, Floats, Ints, Picture
from crowd_perception.io.pictures import read_picture

_HEIGHT_PER_SIDE = 1.6  # of the square that has the area of an upright person's box


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    heads: Floats
    """(N, 2) pixels."""
    ids: Ints
    """(N,) identities, which hold within one clip."""
    sizes: Floats | None = None
    """(N,) how tall each person is, in pixels, where the labels say."""
    unlabelled: Ints = field(default_factory=lambda: np.empty((0, 4), int))
    """(R, 4) boxes x, y, width, height in which people were not labelled."""

    def read(self) -> Picture:
        """The picture, with its unlabelled regions painted grey."""
        picture = read_picture(self.path)
        for x, y, width, height in self.unlabelled.clip(0):
            picture[y : y + height, x : x + width] = GREY
        return picture


@dataclass(frozen=True)
class Clip:
    """Consecutive frames, or one still."""

    name: str
    scene: str
    """Clips of one scene look alike, so they must stay on one side of a training and validation split."""
    frames: list[LabelledPicture]
    fps: float | None = None
    """If the data set says."""


def heads_of_boxes(boxes: Floats) -> Floats:
    """Head points (N, 2) of body boxes (N, 4) given as x, y, width, height."""
    x, y, width, height = boxes.T
    below_top = np.maximum(0.1 * height, np.minimum(0.35 * width, 0.5 * height))
    return np.column_stack([x + width / 2, y + below_top])


def sizes_of_boxes(boxes: Floats) -> Floats:
    """Heights (N,) of the people in body boxes. Going by area suits people seen from above too."""
    return np.asarray(_HEIGHT_PER_SIDE * np.sqrt(boxes[:, 2:].clip(1).prod(axis=1)))


def centres_of_boxes(boxes: Floats) -> Floats:
    return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2)
