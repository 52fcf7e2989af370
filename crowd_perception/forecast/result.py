"""What the forecast stage says about a frame."""

from dataclasses import dataclass, field

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.geometry.raster import Raster


@dataclass(frozen=True)
class Forecast:
    stamp: int
    """Of the frame that it was made from."""
    reason: str
    """Why there is no forecast; empty if there is one."""
    horizons: tuple[float, ...] = ()
    """Seconds ahead. The first is 0: the present, drawn in the same way."""
    persons: Floats = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))
    """(horizons, rows, columns) in each cell; NaN out of view."""
    raster: Raster = field(default_factory=lambda: Raster(np.zeros(2), 0.0, (0, 0)))
    epoch: int | None = None
    """The map's, if the raster is in metres on it. None if it is in the frame's pixels, which give no persons/m²."""
