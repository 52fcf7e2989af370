"""Plane-to-plane transforms, as (3, 3) matrices that act on (x, y, 1)."""

import numpy as np

from crowd_perception.arrays import Floats, Mask


def transform(matrix: Floats, points: Floats) -> Floats:
    """Map (N, 2) points."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])


def scaling(x: float, y: float) -> Floats:
    """The transform from a picture's pixels to those of its copy resized by these factors."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def inside(points: Floats, size: tuple[int, int], margin: float | Floats = 0.0) -> Mask:
    """Which points lie at least `margin` pixels inside a picture of this width and height."""
    return np.asarray(((points >= margin - 0.5) & (points < np.array(size) - margin - 0.5)).all(axis=1))
