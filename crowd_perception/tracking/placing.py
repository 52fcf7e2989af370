"""Tracks in metres."""

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.tracking.result import GroundTracks

_MOMENT = 0.1  # s
_SMOOTHING = 2.0  # s


class Placer:
    def __init__(self) -> None:
        self._before: tuple[CameraPose, CameraMotion, int] | None = None
        self._drift = np.zeros(2)

    def place(
        self, positions: Floats, velocities: Floats, pose: CameraPose, motion: CameraMotion, stamp: int
    ) -> GroundTracks:
        """From (N, 2) head pixels, and their velocities over the ground as the picture shows it."""
        places = pose.places_of(positions)
        seeming = (pose.places_of(positions + _MOMENT * velocities) - places) / _MOMENT
        if motion.quality is MotionQuality.CROWD:
            self._follow_crowd(pose, motion, stamp)
        else:  # a head is nearer than the ground behind it, and so seems to move against the camera
            self._drift = pose.velocity * pose.head_height / pose.position[2]
        self._before = pose, motion, stamp
        fixes = to_wgs84(places, pose.origin) if pose.origin else np.full_like(places, np.nan)
        return GroundTracks(places, seeming + self._drift, fixes)

    def _follow_crowd(self, pose: CameraPose, motion: CameraMotion, stamp: int) -> None:
        """What the picture takes for the ground is the crowd itself. Telemetry tells how that moves."""
        if not self._before or self._before[0].epoch != pose.epoch:
            return
        if (step := motion.from_earlier(self._before[1])) is not None:
            pixels, elapsed = pose.sample_pixels(3, 3), (stamp - self._before[2]) / SECOND
            moved = pose.places_of(transform(step, pixels)) - self._before[0].places_of(pixels)
            if len(moved := moved[np.isfinite(moved[:, 0])]):
                self._drift = self._drift + (np.median(moved, axis=0) - elapsed * self._drift) / max(
                    _SMOOTHING, elapsed
                )
