"""What the association stage says about a frame."""

from dataclasses import dataclass

from crowd_perception.arrays import Ints
from crowd_perception.density.result import DensityMap, Heads
from crowd_perception.geometry.motion import CameraMotion
from crowd_perception.geometry.pose import NOWHERE, Location


@dataclass(frozen=True)
class Matching:
    """A frame compared with the reference: the frame that was matched before it."""

    reference_stamp: int
    """The frame's own stamp if it is the first."""
    shared: DensityMap
    """People who are in the reference too. `shared` + `inflow` is the frame's density map."""
    inflow: DensityMap
    reference_shared: DensityMap
    """On the reference's grid. `reference_shared` + `outflow` is the reference's density map."""
    outflow: DensityMap
    votes: Ints
    """(V, 2) for each matched descriptor, the index of a head of the reference and of a head of this frame."""


@dataclass(frozen=True)
class Association:
    stamp: int
    size: tuple[int, int]
    heads: Heads
    motion: CameraMotion
    matching: Matching | None
    """None between matched frames, and where the camera's motion is unknown."""
    entries: float
    """Eq. 1: the first frame's count plus every inflow since. It counts a person again after each miss."""
    location: Location = NOWHERE

    @property
    def inflow(self) -> float:
        """What this frame added to `entries`."""
        return self.matching.inflow.count if self.matching else 0.0

    @property
    def outflow(self) -> float:
        return self.matching.outflow.count if self.matching else 0.0
