"""Labels for descriptors, from labels for heads."""

import numpy as np
from scipy.spatial import KDTree

from crowd_perception.arrays import Floats, Ints
from crowd_perception.training.pairs import Pair

_NOBODY = -2


def true_matches(pair: Pair, positions: tuple[Floats, Floats], reach: float) -> tuple[Ints, Ints, Ints]:
    """Eq. 17 for descriptors at `positions`: matches (K, 2), outflow (O,) and inflow (I,), as their indices.

    A descriptor within `reach` of a head matches the one at the same offset from that head in the other
    view, or the person's nearest one. Descriptors near no labelled head get no label.
    """
    views = pair.earlier, pair.later
    owners, offsets = [], []
    for view, points in zip(views, positions, strict=True):
        nearest = KDTree(view.heads).query(points, p=np.inf, distance_upper_bound=reach)[1]
        owners.append(np.append(view.ids, _NOBODY)[nearest])
        offsets.append(points - np.vstack([view.heads, [0, 0]])[nearest])

    matches, unmatched = [], []
    for own, other in ((0, 1), (1, 0)):
        # With the identity as a third, far-spread coordinate, the nearest neighbour is of the same person.
        keys = [np.column_stack([offsets[side], 100.0 * reach * owners[side]]) for side in (own, other)]
        distance, partner = KDTree(keys[1]).query(keys[0], distance_upper_bound=10 * reach)
        labelled, found = owners[own] != _NOBODY, np.isfinite(distance)
        ends = np.flatnonzero(labelled & found), partner[labelled & found]
        matches.append(np.column_stack([ends[own], ends[other]]))
        unmatched.append(np.flatnonzero(labelled & ~found))
    return np.unique(np.vstack(matches), axis=0), unmatched[0], unmatched[1]
