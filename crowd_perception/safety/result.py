"""What the safety stage says about a frame. Places are metres east and north on the map."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.density.result import Doubt
from crowd_perception.geometry.earth import Fix
from crowd_perception.geometry.pose import CameraPose


class Level(IntEnum):
    CAUTION = 1
    WARNING = 2
    CRITICAL = 3


class AlertState(IntEnum):
    ACTIVE = 1
    UNSEEN = 2
    """Out of sight, or in pictures too poor to tell. It may well go on."""
    CLEARED = 3
    """All of it was seen to thin out."""


@dataclass(frozen=True)
class Alert:
    id: int
    state: AlertState
    level: Level
    peak_level: Level
    zone: str
    """Empty outside the zones."""
    density: float
    """Persons/m² at its densest, when that was last seen."""
    peak_density: float
    area: float
    """m²."""
    place: tuple[float, float] | None
    """None if it is on an earlier map."""
    fix: Fix | None
    raised: int
    changed: int
    """Stamp of the last change of its state or level."""


@dataclass(frozen=True)
class EarlyWarning:
    id: int
    level: Level
    """That it is about to reach."""
    zone: str
    density: float
    """The most persons/m² that it may well reach."""
    seconds: float
    """From the forecast until it passes the threshold."""
    area: float
    place: tuple[float, float]
    fix: Fix | None
    raised: int


@dataclass(frozen=True)
class GroundGrid:
    density: Floats
    """(rows, columns) float32 persons/m², NaN where unknown. Rows run from south to north."""
    age: Floats
    """(rows, columns) seconds since each cell was seen."""
    corner: tuple[float, float]
    """Of the first cell, in the south-west."""
    cell_size: float
    lone_peak: float
    """The density that one person gives where they stand."""

    def centres(self, rows: Floats, columns: Floats) -> Floats:
        return np.asarray(self.corner + (np.column_stack([columns, rows]) + 0.5) * self.cell_size)


@dataclass(frozen=True)
class ZoneState:
    name: str
    count: float
    """People in the part in view; NaN if none of it is, or if the picture is doubtful."""
    density: float
    """Persons/m² over the part in view; NaN without a ground position."""
    share_in_view: float


@dataclass(frozen=True)
class LineState:
    name: str
    rightward: int
    """Crossings so far from left to right, looking along the line from its first point."""
    leftward: int


@dataclass(frozen=True)
class Safety:
    stamp: int
    pose: CameraPose | None
    origin: Fix | None
    """The map's."""
    reason: str
    """Why this frame put nothing on the map; empty if it did."""
    doubts: Doubt
    grid: GroundGrid | None
    """None until some ground has been seen."""
    densest: tuple[float, float, float] | None
    """The most persons/m² in a 2 × 2 m square in view, and its place."""
    zones: tuple[ZoneState, ...]
    lines: tuple[LineState, ...]
    unplaced: tuple[str, ...]
    """Zones and lines that are not on the map, and so count nobody and raise nothing."""
    alerts: tuple[Alert, ...]
    """All that are not cleared, and those cleared lately."""
    warnings: tuple[EarlyWarning, ...] = ()
    no_forecast: str = ""
    """Why there can be no early warning; empty if there can."""
    unseen: tuple[str, ...] = ()
    """The zones and lines that have not been in view so far."""
