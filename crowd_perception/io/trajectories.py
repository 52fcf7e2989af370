"""Measured walks: tables of id, t, x, y in seconds and metres."""

from pathlib import Path

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.errors import InputError
from crowd_perception.io.tables import read_table


def read_rows(path: Path) -> Floats:
    if not len(rows := read_table(path, columns=4, names=("id", "t", "x", "y"))):
        raise InputError(f"{path}: no rows of id, t, x, y")
    return rows


def read_trajectories(path: Path, times: Floats) -> Floats:
    """(times, people, 2) positions at these seconds after the file's first row, NaN outside a person's own rows."""
    rows = read_rows(path)
    rows, times = rows[np.lexsort((rows[:, 1], rows[:, 0]))], times + rows[:, 1].min()
    walks = [
        np.column_stack([np.interp(times, walk[:, 1], walk[:, axis], np.nan, np.nan) for axis in (2, 3)])
        for walk in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)
        if walk[0, 1] <= times[-1] and walk[-1, 1] >= times[0]
    ]
    if not walks:
        raise InputError(f"{path}: nobody walks in the time asked for")
    return np.stack(walks, axis=1)
