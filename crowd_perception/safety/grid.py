"""What is known of the ground around the aircraft."""

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.frame import SECOND
from crowd_perception.safety.result import GroundGrid
from crowd_perception.settings import SafetySettings

_NEVER = -(2**62)


class GridMemory:
    """Each cell as it was last seen. It keeps the rectangle of what is known, up to `extent` around the view."""

    def __init__(self, settings: SafetySettings) -> None:
        self._settings = settings
        self._corner = np.zeros(2, int)  # row and column of the first cell, on the map
        self._density, self._seen = np.zeros((0, 0), np.float32), np.zeros((0, 0), int)

    def add(self, density: Floats, corner: Ints, stamp: int) -> None:
        """`density` is NaN out of view. `corner` numbers its first cell east and north."""
        start, known = corner[::-1], self._seen >= stamp - self._settings.forget * SECOND
        low, high = start, start + density.shape
        if known.any():
            spans = np.array([np.flatnonzero(known.any(axis=1 - axis))[[0, -1]] for axis in (0, 1)])
            spare = (round(self._settings.extent / self._settings.cell_size) - (high - low)).clip(0)
            low = np.clip(self._corner + spans[:, 0], low - spare, low)
            high = np.clip(self._corner + spans[:, 1] + 1, high, high + spare - (start - low))
        self._density = _cut(self._density, low - self._corner, high - low, np.nan)
        self._seen = _cut(self._seen, low - self._corner, high - low, _NEVER)
        self._corner, new = low, _cut(density, low - start, high - low, np.nan)
        self._density[~np.isnan(new)], self._seen[~np.isnan(new)] = new[~np.isnan(new)], stamp

    def at(self, stamp: int) -> GroundGrid | None:
        if not self._seen.size:
            return None
        age, cell_size = ((stamp - self._seen) / SECOND).astype(np.float32), self._settings.cell_size
        north, east = (self._corner * cell_size).tolist()
        lone_peak = 1 / (2 * np.pi * max(self._settings.smoothing**2, cell_size**2 / 2))
        density = np.where(age <= self._settings.forget, self._density, np.nan)
        return GroundGrid(density, age, (east, north), cell_size, lone_peak)


def _cut(raster: Floats, start: Ints, shape: Ints, fill: float) -> Floats:
    """The part of this shape from `start` on, which may reach outside the raster."""
    part = np.full(shape, fill, raster.dtype)
    low, high = start.clip(0, raster.shape), (start + shape).clip(0, raster.shape)
    if (high > low).all():
        part[tuple(map(slice, low - start, high - start))] = raster[tuple(map(slice, low, high))]
    return part
