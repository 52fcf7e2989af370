"""One-to-one pairing of tracks and heads."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from crowd_perception.arrays import Floats, Ints


def best_pairs(rows: Ints, columns: Ints, gains: Floats) -> tuple[Ints, Ints]:
    """The Hungarian assignment with the greatest total of positive `gains`. Gains of a repeated pair add up."""
    if not len(rows):
        return rows, columns
    (row_names, rows), (column_names, columns) = (np.unique(ends, return_inverse=True) for ends in (rows, columns))
    table, singles = sparse.coo_matrix((gains.astype(float), (rows, columns))), np.arange(len(row_names))
    table.sum_duplicates()
    # Each row also gets a column of its own, worth 1, that stands for staying single.
    ends = np.r_[table.row, singles].astype(np.int32), np.r_[table.col, table.shape[1] + singles].astype(np.int32)
    choices = sparse.csr_matrix((1 + np.r_[table.data, 0 * singles], ends))
    chosen_rows, chosen_columns = min_weight_full_bipartite_matching(choices, maximize=True)
    paired = chosen_columns < table.shape[1]
    return row_names[chosen_rows[paired]], column_names[chosen_columns[paired]]


def pair_by_votes(votes: Ints) -> tuple[Ints, Ints]:
    """DVTrack: the pairs that together have the most of the (V, 2) descriptor votes."""
    return best_pairs(votes[:, 0], votes[:, 1], np.ones(len(votes)))


def nearest_points(points: Floats, others: Floats, count: int) -> tuple[Floats, Ints]:
    """For each point the distances and rows of its `count` nearest `others`, or of all if they are fewer."""
    distances, rows = KDTree(others).query(points, list(range(1, min(count, len(others)) + 1)))
    return distances, rows
