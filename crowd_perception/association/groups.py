"""Group-wise association (Eq. 13 to 15), and the split of a density map that follows from it."""

import numpy as np

from crowd_perception.arrays import Floats, Ints, Mask
from crowd_perception.density.grid import cells_to_pixels, pixels_to_cells
from crowd_perception.density.heads import nearest_marked
from crowd_perception.density.result import Density, DensityMap
from crowd_perception.geometry.homography import inside, transform

UNMATCHED = -1
_DESCRIPTOR_REACH = 2.5  # stride-8 cells


def reverse_top_k(rows: Ints, columns: Ints, probabilities: Floats, *, count: int, k: int, threshold: float) -> Ints:
    """For each of `count` rows its best column, if the row is among that column's `k` best; else UNMATCHED."""
    likely = np.flatnonzero(probabilities > threshold)
    likely = likely[np.argsort(-probabilities[likely], kind="stable")]
    rows, columns = rows[likely], columns[likely]

    by_column = np.argsort(columns, kind="stable")
    rank = np.empty(len(columns), int)
    rank[by_column] = np.arange(len(columns)) - np.searchsorted(columns[by_column], columns[by_column])

    best = np.unique(rows, return_index=True)[1]
    best = best[rank[best] < k]
    partners = np.full(count, UNMATCHED)
    partners[rows[best]] = columns[best]
    return partners


def split_map(frame: Density, matched: Mask, to_other: Floats | None) -> tuple[DensityMap, DensityMap]:
    """The density that `frame` shares with another frame, and the rest. The two add up to its map exactly.

    Each cell goes the way of its nearest descriptor. Density too faint to have one near is shared if
    the other frame, which `to_other` leads to, saw that ground.
    """
    persons, cell_size = frame.map.persons, frame.map.cell_size
    rows, columns = np.nonzero(persons)
    shared = np.zeros(len(rows), bool)
    if to_other is not None:
        shared = inside(transform(to_other, cells_to_pixels(np.column_stack([columns, rows]), cell_size)), frame.size)
    if len(matched):
        x, y = pixels_to_cells(frame.descriptors.positions, 2 * cell_size).round().astype(int).T
        status = np.zeros([(side + 1) // 2 for side in persons.shape], np.uint8)
        status[y, x] = 1 + matched
        distance, nearest = (grid[rows // 2, columns // 2] for grid in nearest_marked(status))
        shared = np.where(distance <= _DESCRIPTOR_REACH, status[status > 0][nearest] == 2, shared)

    rest = persons.copy()
    rest[rows[shared], columns[shared]] = 0
    return DensityMap(persons - rest, cell_size), DensityMap(rest, cell_size)
