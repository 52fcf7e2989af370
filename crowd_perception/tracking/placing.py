"""Tracks in metres."""

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.tracking.result import GroundTracks

_MOMENT = 0.1  # s


def place_tracks(positions: Floats, velocities: Floats, pose: CameraPose) -> GroundTracks:
    """From (N, 2) head pixels, and their velocities over the ground as the picture shows it."""
    places = pose.places_of(positions)
    seeming = (pose.places_of(positions + _MOMENT * velocities) - places) / _MOMENT
    # A head is nearer than the ground behind it, and so seems to move against the camera.
    walked = seeming + pose.velocity * pose.head_height / pose.position[2]
    return GroundTracks(places, walked, to_wgs84(places, pose.origin) if pose.origin else np.full_like(places, np.nan))
