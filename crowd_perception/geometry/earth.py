"""Between a map's metres east and north, and WGS84. The map touches the ellipsoid at its origin."""

from typing import TypeAlias

import numpy as np
import pymap3d

from crowd_perception.arrays import Floats

Fix: TypeAlias = tuple[float, float]
"""Latitude and longitude, degrees."""


def to_wgs84(points: Floats, origin: Fix) -> Floats:
    """(N, 2) east and north to latitude and longitude. NaN stays NaN."""
    return np.column_stack(pymap3d.enu2geodetic(*points.T, 0 * points[:, 0], *origin, 0)[:2])


def to_map(fixes: Floats, origin: Fix) -> Floats:
    """(N, 2) latitude and longitude to east and north."""
    return np.column_stack(pymap3d.geodetic2enu(*fixes.T, 0 * fixes[:, 0], *origin, 0)[:2])


def map_on_earth(origin: Fix) -> Floats:
    """The (4, 4) transform from the map to earth-centred, earth-fixed coordinates."""
    axes = np.array(pymap3d.enu2uvw(*np.eye(3), *origin))
    return np.vstack([np.column_stack([axes, pymap3d.geodetic2ecef(*origin, 0)]), [0, 0, 0, 1]])
