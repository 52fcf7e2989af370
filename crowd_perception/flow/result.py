"""What the flow stage says about a frame."""

from dataclasses import dataclass
from enum import IntEnum

from crowd_perception.arrays import Floats


class Direction(IntEnum):
    """Clockwise from north or, where the heading is not known, from the top of the picture."""

    UNKNOWN = 0
    STATIONARY = 1
    NORTH = 2
    NORTH_EAST = 3
    EAST = 4
    SOUTH_EAST = 5
    SOUTH = 6
    SOUTH_WEST = 7
    WEST = 8
    NORTH_WEST = 9

    def label(self, *, compass: bool) -> str:
        if compass or self < Direction.NORTH:
            return self.name.lower().replace("_", "-")
        names = "up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"
        return f"picture {names[self - Direction.NORTH]}"


class Change(IntEnum):
    APPEARED = 1
    SPLIT = 2
    """From the other group."""
    MERGED = 3
    """Into the other group."""
    LEFT = 4
    """The view, or it has scattered."""


@dataclass(frozen=True)
class Event:
    change: Change
    group: int
    other: int = 0


@dataclass(frozen=True)
class Group:
    id: int
    persons: float
    direction: Direction
    bearing: float
    """Degrees, counted as `direction` is; NaN unless it moves."""
    pixel: tuple[float, float]
    pixel_velocity: tuple[float, float]
    """A second, with the camera's motion removed."""
    pixel_radius: float
    place: tuple[float, float]
    """Metres east and north. Like the velocity, it is NaN without a ground position."""
    velocity: tuple[float, float]


@dataclass(frozen=True)
class Field:
    """The squares that hold people: in metres on the map if there is a ground position, else in pixels."""

    cell_size: float
    places: Floats
    """(N, 2)."""
    velocities: Floats
    """(N, 2)."""
    counter_flow: Floats
    """(N,) 0 to 0.5: the share of the walkers who go against the others; NaN where few walk."""
    pressure: Floats
    """(N,) density times the variance of velocity, 1/s²; NaN off the map, and where it is not dense."""


@dataclass(frozen=True)
class Flow:
    stamp: int
    """Of the frame that it was measured in."""
    reason: str
    """Why nothing was measured; empty if it was."""
    on_map: bool = False
    compass: bool = False
    """Whether directions are compass bearings, and not picture directions."""
    groups: tuple[Group, ...] = ()
    events: tuple[Event, ...] = ()
    """Since the result before."""
    field: Field | None = None
