"""Where not to fly, and where to watch from. Nothing here commands the aircraft."""

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.safety.result import AlertState, GroundGrid, Safety

FREE, KEEP_OUT, UNKNOWN = 0, 100, -1
_SOMEBODY = 0.15  # persons
_FREE_FOR = 10.0  # s; after that, people may have walked there
_UNKNOWN_COSTS = 30.0  # m of detour that are worth it to be over ground seen to be empty
_BEARINGS, _DISTANCES = np.exp(2j * np.pi * np.arange(36) / 36), np.array([1, 1.25, 1.5, 2, 3])


def _open_alerts(safety: Safety) -> list[tuple[int, float, tuple[float, float]]]:
    return [
        (one.level, one.density, one.place)
        for one in safety.alerts
        if one.place and one.state is not AlertState.CLEARED
    ]


def keep_out(safety: Safety, grid: GroundGrid, margin: float) -> tuple[Ints, tuple[float, float]]:
    """(rows, columns) int8 on the grid's cells, widened by `margin` metres on every side, and its first corner."""
    extra = int(np.ceil(margin / grid.cell_size))
    corner = grid.corner[0] - extra * grid.cell_size, grid.corner[1] - extra * grid.cell_size
    people = np.pad(grid.density >= _SOMEBODY * grid.lone_peak, extra)
    for _, _, place in _open_alerts(safety):  # these outlast the grid's memory
        column, row = ((np.array(place) - corner) // grid.cell_size).astype(int).tolist()
        if 0 <= row < people.shape[0] and 0 <= column < people.shape[1]:
            people[row, column] = True
    near = (
        cv2.distanceTransform((~people).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * grid.cell_size <= margin
    )
    empty = np.pad(~np.isnan(grid.density) & (grid.age <= _FREE_FOR), extra)
    return np.where(near, KEEP_OUT, np.where(empty, FREE, UNKNOWN)).astype(np.int8), corner


def stand_off(safety: Safety, grid: GroundGrid, margin: float) -> tuple[Floats, float] | None:
    """A position at the present height from which to watch the densest place, and the yaw from east that faces it.

    It is the nearest that is outside the keep-out, and at least as far from that place as it is high.
    """
    if safety.pose is None or not (grid.density >= _SOMEBODY * grid.lone_peak).any():
        return None
    alerts = _open_alerts(safety)
    row, column = np.unravel_index(np.nanargmax(grid.density), grid.density.shape)
    target = complex(*(max(alerts)[2] if alerts else grid.centres(np.array([row]), np.array([column]))[0]))
    aircraft, height = complex(*safety.pose.position[:2]), safety.pose.position[2]
    options = (target + max(height, margin + 2) * np.outer(_DISTANCES, _BEARINGS)).ravel()

    cells, corner = keep_out(safety, grid, margin)
    columns, rows = ((np.array([options.real, options.imag]).T - corner) // grid.cell_size).astype(int).T
    under = np.pad(cells, 1, constant_values=UNKNOWN)[
        rows.clip(-1, cells.shape[0]) + 1, columns.clip(-1, cells.shape[1]) + 1
    ]
    if (under == KEEP_OUT).all():
        return None
    costs = np.abs(options - aircraft) + np.abs(options - target) + _UNKNOWN_COSTS * (under == UNKNOWN)
    best = options[np.where(under == KEEP_OUT, np.inf, costs).argmin()]
    return np.array([best.real, best.imag, height]), float(np.angle(target - best))
