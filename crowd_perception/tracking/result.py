"""What the tracker stage says about a frame."""

from dataclasses import dataclass

import numpy as np

from crowd_perception.arrays import Floats, Ints

HEAD_BOX = 20  # px, the box that MovingDroneCrowd++ scores


@dataclass(frozen=True)
class GroundTracks:
    """NaN for a person too near the horizon."""

    places: Floats
    """(N, 2) metres east and north."""
    velocities: Floats
    """(N, 2) m/s."""
    fixes: Floats
    """(N, 2) latitude and longitude; NaN also if the map's place on the earth is unknown."""

    def rows(self) -> Floats:
        return np.hstack([self.places, self.velocities, self.fixes])


@dataclass(frozen=True)
class Tracks:
    """The people followed in a frame."""

    stamp: int
    ids: Ints
    """(N,) from 1. A tracker never gives one out twice."""
    positions: Floats
    """(N, 2) heads, x and y in the picture's pixels."""
    velocities: Floats
    """(N, 2) pixels a second along the picture's axes, with the camera's motion removed."""
    confidences: Floats
    """(N,) from 0 to 1: the density that the track holds on average."""
    unique_count: float
    """The best estimate of the different people seen so far."""
    ground: GroundTracks | None = None
    """None without a ground position."""

    def __len__(self) -> int:
        return len(self.ids)
