"""Peaks between the samples of a grid."""

import numpy as np

from crowd_perception.arrays import Floats


def summit_offset(before: Floats, at: Floats, after: Floats) -> Floats:
    """How far from the middle sample, which is the highest, the parabola through three samples peaks."""
    return np.asarray(0.5 * (after - before) / np.maximum(2 * at - before - after, 1e-6))
