"""Rotations between the conventions of ROS (ENU, FLU), of MAVLink and PX4 (NED, FRD), and of cameras."""

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats

NED_TO_ENU = Rotation.from_matrix([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
FRD_TO_FLU = Rotation.from_matrix(np.diag([1, -1, -1]))  # and back
OPTICAL_TO_FLU = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
FACING_NORTH = Rotation.from_euler("z", 90, degrees=True)


def from_ned(quaternion: Floats) -> Rotation:
    """An attitude FRD to NED, as x, y, z, w, turned into one FLU to ENU."""
    return NED_TO_ENU * Rotation.from_quat(quaternion) * FRD_TO_FLU


def levelled(attitude: Rotation) -> Rotation:
    """Its heading alone."""
    east, north, _ = attitude.apply([1, 0, 0])
    return Rotation.from_euler("z", np.arctan2(north, east))


def mounted(tilt: float, pan: float) -> Rotation:
    """A camera turned `pan` degrees to the right and then `tilt` degrees down, in FLU."""
    return Rotation.from_euler("ZY", [-pan, tilt], degrees=True)
