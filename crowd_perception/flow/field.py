"""The velocity field, with counter-flow and crowd pressure."""

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.flow.result import Field

CELL = 2.0  # m
_LEAST_PERSONS, _LEAST_WALKERS = 1.0, 3.5  # in a cell
_WALKING = 0.4  # m/s
_DENSE = 3.0  # persons/m²; in a thinner crowd, people who pass each other would read as pressure


def velocity_field(places: Floats, velocities: Floats, persons: Floats, *, scale: float | None) -> Field:
    """`scale` is the pixels in a unit of length, or None on the map."""
    cells, cell = np.unique(places // CELL @ [1, 1j], return_inverse=True)
    moving = velocities @ [1, 1j]

    def total(values: Floats) -> Floats:
        weighted = persons * values + 0j
        return np.asarray(
            np.bincount(cell, weighted.real, len(cells)) + 1j * np.bincount(cell, weighted.imag, len(cells))
        )

    count, walks = total(np.ones(len(cell))).real, np.abs(moving) > _WALKING
    mean, walkers = total(moving) / count, total(walks).real
    axis = np.sqrt(total(moving**2))  # squaring makes opposite ways one
    along = total(walks & ((moving * axis[cell].conj()).real > 0)).real
    counter_flow = np.minimum(along, walkers - along) / np.where(walkers >= _LEAST_WALKERS, walkers, np.nan)
    pressure = np.where(
        (count >= _DENSE * CELL**2) & (scale is None), total(np.abs(moving - mean[cell]) ** 2).real, np.nan
    )
    kept, unit = count >= _LEAST_PERSONS, scale or 1.0
    centres, means = (unit * np.column_stack([one.real, one.imag])[kept] for one in ((cells + 0.5 + 0.5j) * CELL, mean))
    return Field(unit * CELL, centres, means, counter_flow[kept], pressure[kept] / CELL**2)
