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
    table = sparse.csr_matrix((gains.astype(float), (rows, columns))).tocoo()
    order = np.argsort(-table.data, kind="stable")
    rows, columns, gains = table.row[order].astype(int), table.col[order].astype(int), table.data[order]
    # The solver's time grows with the square of the rows. A pair that outweighs its two rivals together is certain.
    sure = gains > _best_other(rows, gains) + _best_other(columns, gains)
    open_ = ~np.isin(rows, rows[sure]) & ~np.isin(columns, columns[sure])
    pairs = np.hstack([(rows[sure], columns[sure]), _solve(rows[open_], columns[open_], gains[open_])])
    rows, columns = pairs[:, pairs[0].argsort()]
    return rows, columns


def _best_other(ends: Ints, gains: Floats) -> Floats:
    """For each pair, the greatest gain of another with the same end. `gains` fall."""
    _, first, group = np.unique(ends, return_index=True, return_inverse=True)
    others, second = gains[first][group], np.zeros(len(first))
    np.maximum.at(second, np.delete(group, first), np.delete(gains, first))
    others[first] = second
    return np.asarray(others)


def _solve(rows: Ints, columns: Ints, gains: Floats) -> tuple[Ints, Ints]:
    if not len(rows):
        return rows, columns
    (row_names, rows), (column_names, columns) = (np.unique(ends, return_inverse=True) for ends in (rows, columns))
    # Each row also gets a column of its own, worth 1, that stands for staying single.
    singles = np.arange(len(row_names))
    ends = np.r_[rows, singles].astype(np.int32), np.r_[columns, len(column_names) + singles].astype(np.int32)
    choices = sparse.csr_matrix((1 + np.r_[gains, 0 * singles], ends))
    chosen_rows, chosen_columns = min_weight_full_bipartite_matching(choices, maximize=True)
    paired = chosen_columns < len(column_names)
    return row_names[chosen_rows[paired]], column_names[chosen_columns[paired]]


def pair_by_votes(votes: Ints) -> tuple[Ints, Ints]:
    """DVTrack: the pairs that together have the most of the (V, 2) descriptor votes."""
    return best_pairs(votes[:, 0], votes[:, 1], np.ones(len(votes)))


def nearest_points(points: Floats, others: Floats, count: int) -> tuple[Floats, Ints]:
    """For each point the distances and rows of its `count` nearest `others`, or of all if they are fewer."""
    distances, rows = KDTree(others).query(points, list(range(1, min(count, len(others)) + 1)))
    return distances, rows
