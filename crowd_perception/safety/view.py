"""One frame's people, put on the ground."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import shapely

from crowd_perception.arrays import Floats, Ints, Mask
from crowd_perception.density.grid import cells_to_pixels
from crowd_perception.density.result import DensityMap
from crowd_perception.geometry.raster import Raster

ALERT_SQUARE = 2.0  # m
_LEAST_SHARE = 0.7  # of the ground that a density is taken over, that must be in view


def people_of(density: DensityMap) -> tuple[Floats, Floats]:
    """The (N, 2) pixels of the cells that hold anybody, and their (N,) persons."""
    rows, columns = np.nonzero(density.persons)
    return cells_to_pixels(np.column_stack([columns, rows]), density.cell_size), density.persons[rows, columns]


@dataclass(frozen=True)
class View:
    """Its rasters cover the footprint with the map's own cells, rows from south to north."""

    footprint: Any
    places: Floats
    """(N, 2)."""
    persons: Floats
    """(N,)."""
    cell_size: float

    @cached_property
    def corner(self) -> Ints:
        """The first cell's number east and north."""
        return np.asarray(np.array(self.footprint.bounds[:2]) // self.cell_size - 1, int)

    @cached_property
    def seen(self) -> Mask:
        """The cells that lie wholly in view."""
        shapely.prepare(inner := self.footprint.buffer(-0.7 * self.cell_size))
        return np.asarray(shapely.contains_xy(inner, self.centres[..., 0], self.centres[..., 1]))

    @cached_property
    def centres(self) -> Floats:
        """(rows, columns, 2)."""
        return np.asarray(
            (np.indices(self._counts.shape)[::-1].transpose(1, 2, 0) + self.corner + 0.5) * self.cell_size
        )

    def smoothed(self, sigma: float) -> Floats:
        """Persons/m² with each person spread as a Gaussian of `sigma` metres; NaN out of view."""
        variance = max((sigma / self.cell_size) ** 2 - 1 / 6, 1e-6)  # sharing among four cells has spread them already
        reach = int(4 * variance**0.5) + 1
        return self._density(np.exp(-0.5 * np.arange(-reach, reach + 1) ** 2 / variance), least_share=0)

    @cached_property
    def in_squares(self) -> Floats:
        """Persons/m² in the square of side ALERT_SQUARE around each cell; NaN where too little of it is in view."""
        half = ALERT_SQUARE / 2 / self.cell_size
        return self._density((half + 0.5 - np.abs(np.arange(-int(half) - 1, int(half) + 2))).clip(0, 1), _LEAST_SHARE)

    def _density(self, kernel: Floats, least_share: float) -> Floats:
        kernel, seen = kernel / kernel.sum(), self.seen.astype(np.float32)
        persons, share = (
            cv2.sepFilter2D(raster, -1, kernel, kernel, borderType=cv2.BORDER_CONSTANT)
            for raster in (self._counts * seen, seen)
        )
        return np.asarray(
            persons / np.where(self.seen & (share > least_share), share * self.cell_size**2, np.nan), np.float32
        )

    @cached_property
    def _counts(self) -> Floats:
        """Persons a cell, each shared among the four nearest."""
        columns, rows = np.ceil(np.array(self.footprint.bounds[2:]) / self.cell_size).astype(int) + 1 - self.corner
        return Raster(self.corner * self.cell_size, self.cell_size, (rows, columns)).gathered(self.places, self.persons)
