"""Mean Shift as scikit-learn defines it, for all seeds at once: a hundred times as fast on a picture's heads."""

import numpy as np
from scipy.spatial.distance import cdist

from crowd_perception.arrays import Floats

_QUANTILE = 0.3


def default_bandwidth(points: Floats, weights: Floats | None = None) -> float:
    """The mean distance within which a point has three tenths of all."""
    weights = np.ones(len(points)) if weights is None else weights
    distances = cdist(points, points)
    order = distances.argsort(axis=1)
    within = (weights[order].cumsum(axis=1) <= _QUANTILE * weights.sum()).sum(axis=1).clip(1)
    rows = np.arange(len(points))
    return float(np.average(distances[rows, order[rows, within - 1]], weights=weights))


def mean_shift(points: Floats, bandwidth: float, weights: Floats | None = None) -> Floats:
    """The (K, 2) centres, the most crowded first. Time and memory grow with the square of the points."""
    weights = np.ones(len(points)) if weights is None else weights
    seeds, ends = points.astype(float), [np.empty((0, 3))]
    for _ in range(300):
        near = (cdist(seeds, points) <= bandwidth) * weights
        support = near.sum(axis=1)
        means = near @ points / support[:, None]
        settled = np.linalg.norm(means - seeds, axis=1) <= 1e-3 * bandwidth
        ends.append(np.column_stack([support, means])[settled])
        if not len(seeds := np.unique(means[~settled], axis=0)):
            break
    left, centres = np.unique(np.vstack(ends), axis=0)[::-1, 1:], []
    while len(left):
        centres.append(left[0])
        left = left[np.linalg.norm(left - left[0], axis=1) > bandwidth]
    return np.reshape(centres, (-1, 2))
