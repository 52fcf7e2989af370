"""What the forecast stage says about a frame."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.geometry.raster import Raster

FORECAST_INTERVAL = 1.0  # s
TOO_EARLY = "too little history so far"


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

    @property
    def is_spoilt(self) -> bool:
        """By its frame, so that another is tried soon."""
        return self.reason not in ("", TOO_EARLY)

    @cached_property
    def sharpened(self) -> Floats:
        """`persons` with most of the smoothing undone, which would spread a crowd into the wall that holds it."""
        return _filtered(np.nan_to_num(self.persons), [-0.6, 2.2, -0.6])

    @cached_property
    def in_squares(self) -> Floats:
        """The 4 × 4 cells around each cell, ÷ 4: on the map, persons/m² in a 2 × 2 m square."""
        return _filtered(self.sharpened, [0.25, 0.5, 0.5, 0.5, 0.25])


def _filtered(maps: Floats, taps: list[float]) -> Floats:
    kernel = np.array(taps, np.float32)
    return np.reshape(
        [cv2.sepFilter2D(one, -1, kernel, kernel, borderType=cv2.BORDER_CONSTANT) for one in maps], maps.shape
    )
