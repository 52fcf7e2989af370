"""What the tracker stage says about a frame."""

from dataclasses import dataclass

from crowd_perception.arrays import Floats, Ints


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

    def __len__(self) -> int:
        return len(self.ids)
