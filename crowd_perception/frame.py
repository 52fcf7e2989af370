"""What goes into the pipeline."""

from dataclasses import dataclass
from typing import Any

from crowd_perception.arrays import Picture
from crowd_perception.geometry.pose import NOWHERE, Location

SECOND = 1_000_000_000
"""Stamps are whole nanoseconds, as in ROS, so that live and offline runs see exactly the same intervals."""


@dataclass(frozen=True)
class Frame:
    picture: Picture
    """(height, width, 3) uint8, blue, green, red."""
    stamp: int
    """When it was taken, in nanoseconds on any clock."""
    number: int = 0
    """Its place in a video or folder, from 1. Only the result files use it."""
    location: Location = NOWHERE


def stamp_of(time: Any) -> int:
    """Of a ROS time message."""
    return int(time.sec * SECOND + time.nanosec)


def stamp_at(index: int, fps: float) -> int:
    """The stamp of a frame, counted from 0, at a steady rate."""
    return round(index * SECOND / fps)
