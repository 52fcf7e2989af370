"""What the density stage says about a frame."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property

from crowd_perception.arrays import Floats
from crowd_perception.geometry.motion import CameraMotion
from crowd_perception.geometry.pose import NOWHERE, Location


class Doubt(IntFlag):
    """Reasons not to trust a picture's count. Each makes it too low."""

    BLURRED = 1
    DARK = 2
    SMALL_PEOPLE = 4

    @property
    def names(self) -> list[str]:
        return [name.lower() for name, doubt in Doubt.__members__.items() if doubt in self]


@dataclass(frozen=True)
class DensityMap:
    """Persons in each cell of a grid whose top left corner is the picture's."""

    persons: Floats
    """(rows, columns) float32."""
    cell_size: float
    """Side of a cell in the picture's pixels."""

    @cached_property
    def count(self) -> float:
        return float(self.persons.sum(dtype=float))


@dataclass(frozen=True)
class Heads:
    positions: Floats
    """(N, 2) float32 x, y in the picture's pixels."""
    persons: Floats
    """(N,) float32 density around each: about 1 for a clear head, less for a doubtful one, more for merged ones."""
    sizes: Floats
    """(N,) float32 how tall each person would stand, in the picture's pixels; 0 if the weights cannot tell."""
    looks: Floats
    """(N, L) float32 unit vectors, close for the same person; L is 0 if the weights cannot tell."""

    def __len__(self) -> int:
        return len(self.persons)


@dataclass(frozen=True)
class Descriptors:
    """The appearance of the cells in which people are."""

    positions: Floats
    """(M, 2) float32 x, y in the picture's pixels."""
    persons: Floats
    """(M,) float32 density in each cell."""
    vectors: Floats
    """(M, D) float32."""

    def __len__(self) -> int:
        return len(self.persons)


@dataclass(frozen=True)
class Density:
    stamp: int
    size: tuple[int, int]
    """The picture's width and height."""
    map: DensityMap
    heads: Heads
    descriptors: Descriptors
    motion: CameraMotion
    doubts: Doubt
    location: Location = NOWHERE

    @property
    def count(self) -> float:
        """People in view."""
        return self.map.count
