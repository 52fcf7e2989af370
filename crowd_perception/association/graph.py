"""Which descriptors of two frames may look at, and match, which.

Once camera motion is removed, a person is near where they were. Keeping only each descriptor's nearest
neighbours makes attention and transport linear in the number of people instead of quadratic.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from crowd_perception.arrays import Floats, Ints
from crowd_perception.geometry.homography import transform

_BORDER_RANGE = 32.0  # px within which the other frame's border matters
NODE_FEATURES = 4


class Graph(NamedTuple):
    """The N descriptors of the earlier frame, followed by the M of the later one. Arrays, or tensors in a network."""

    positions: Any  # (N + M, 2) pixels of the later frame
    features: Any  # (N + M, NODE_FEATURES) centred position, density, and depth inside the other view
    same_frame: Any  # (N + M, K) neighbours
    other_frame: Any  # (N + M, K) neighbours
    earlier: Any  # (E,) ends in 0..N of the candidate matches
    later: Any  # (E,) ends in 0..M


def build_graph(
    positions: tuple[Floats, Floats],
    persons: tuple[Floats, Floats],
    *,
    motion: Floats,
    size: tuple[float, float],
    neighbours: int,
    all_pairs: bool,
) -> Graph:
    """`motion` maps the earlier frame's pixels to the later's, both the network's. Neither may lack descriptors."""
    earlier, later = transform(motion, positions[0]), positions[1]
    both, extent, split = np.vstack([earlier, later]), np.array(size), len(earlier)
    in_other_view = np.vstack([earlier, transform(np.linalg.inv(motion), later)])
    depth = np.minimum(in_other_view, extent - in_other_view).min(axis=1)
    centred = ((both - extent / 2) / (0.7 * extent.max())).clip(-1, 1)
    features = np.column_stack([centred, np.log(np.concatenate(persons)) / 2 + 1, (depth / _BORDER_RANGE).clip(-1, 1)])

    trees = KDTree(earlier), KDTree(later)
    same = [_nearest(trees[0], earlier, neighbours // 2), split + _nearest(trees[1], later, neighbours // 2)]
    forward, backward = _nearest(trees[1], earlier, neighbours), _nearest(trees[0], later, neighbours)
    codes = np.sort(
        np.concatenate(
            [np.arange(split)[:, None] * len(later) + forward, backward * len(later) + np.arange(len(later))[:, None]],
            axis=None,
        )
    )
    edges = np.divmod(np.arange(split * len(later)) if all_pairs else codes[np.diff(codes, prepend=-1) > 0], len(later))

    indices = np.vstack(same), np.vstack([split + forward, backward]), *edges
    return Graph(both.astype(np.float32), features.astype(np.float32), *(one.astype(np.int32) for one in indices))


def _nearest(tree: KDTree, points: Floats, count: int) -> Ints:
    """(len(points), count) indices. Where the tree holds fewer points than that, they repeat in turn."""
    found = min(count, tree.n)
    indices = np.reshape(tree.query(points, found)[1], (len(points), found))
    return indices if found == count else indices[:, np.arange(count) % found]
