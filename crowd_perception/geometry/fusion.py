"""Steady the telemetry's pose with the motion seen in the pictures.

The pictures say exactly how the ground moved since the last frame, but drift. Telemetry does not drift far, but
shakes. So the ground is carried over from the last frame, and pulled slowly to where telemetry puts it.
"""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.compass import Compass
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.geometry.pose import CameraPose, Location

_SETTLING, _SETTLING_ON_PEOPLE = 8.0, 0.4  # s in which telemetry prevails, if the motion is of the ground or not
_PICTURE_ERROR = 1 / 1500  # of the focal length; telemetry that agrees with the pictures this well is followed at once
_MOST_LAG = 3.0  # m
_LEAST_POINTS = 10


class PoseFusion:
    def __init__(self) -> None:
        self._last: tuple[CameraPose, CameraMotion, int] | None = None
        self._epochs = self._frames = 0
        self._unrest = 0.0  # the mean square of how far telemetry is from the pictures, m²
        self._compass = Compass()
        self._measured_at = np.zeros(2)  # where the camera was when the pictures last gave its motion

    def update(self, location: Location, motion: CameraMotion, stamp: int) -> Location:
        if (measured := location.pose) is None:
            return location
        if motion.quality is MotionQuality.UNKNOWN:
            return location if location.heading_known else Location(None, "the heading is lost", location.aircraft)
        flown = np.linalg.norm(measured.position[:2] - self._measured_at) > _MOST_LAG
        if motion.quality is MotionQuality.ASSUMED and (location.heading_known or flown):
            self._last = None  # the pictures say nothing
        if motion.quality is not MotionQuality.ASSUMED or flown:
            self._measured_at = measured.position[:2]
        pixels = measured.sample_pixels(6, 5)
        carried, elapsed = (
            self._carried(measured, motion, pixels),
            (stamp - self._last[2]) / SECOND if self._last else 0,
        )
        if not location.heading_known:
            if carried is None:
                self._compass, self._epochs = Compass(), self._epochs + 1
            oriented = self._compass.oriented
            measured, turned = self._compass.orient(measured, pixels, carried)
            carried = None if turned else carried
            self._epochs += self._compass.oriented != oriented
        pose = self._blended(measured, pixels, carried, elapsed, on_ground=motion.quality is MotionQuality.GROUND)
        self._last = pose, motion, stamp
        return Location(replace(pose, epoch=pose.epoch + self._epochs), "", location.aircraft)

    def _carried(self, measured: CameraPose, motion: CameraMotion, pixels: Floats) -> Floats | None:
        """Where the last frame put the ground that these pixels show."""
        if (
            not self._last
            or self._last[0].epoch != measured.epoch
            or (step := motion.from_earlier(self._last[1])) is None
        ):
            return None
        ground = self._last[0].to_ground(transform(np.linalg.inv(step), pixels), 0)
        ground[np.isnan(measured.to_ground(pixels, 0))] = np.nan
        return ground if np.isfinite(ground[:, 0]).sum() >= _LEAST_POINTS else None

    def _blended(
        self, measured: CameraPose, pixels: Floats, carried: Floats | None, elapsed: float, *, on_ground: bool
    ) -> CameraPose:
        if carried is None or self._last is None:
            self._frames, self._unrest = 1, 0.0
            return measured
        known = np.isfinite(carried[:, 0])
        pixels, carried = pixels[known], carried[known]
        error = measured.to_ground(pixels, 0) - carried
        distance = float(np.median(np.linalg.norm(error, axis=1))) + 1e-9
        self._frames += 1
        self._unrest += (distance**2 - self._unrest) * max(1 / (self._frames - 1), min(elapsed / _SETTLING, 1))
        gains = (
            1 / self._frames,
            elapsed / (_SETTLING if on_ground else _SETTLING_ON_PEOPLE),
            (_PICTURE_ERROR * measured.position[2]) ** 2 / self._unrest,
            1 - _MOST_LAG / distance,
        )
        pose = _pose_that_sees(carried + min(max(gains), 1) * error, pixels, near=measured)
        last = self._last[0]
        velocity = (pose.position - last.position)[:2] / max(elapsed, 1e-3)
        gain = min(max(elapsed, 1 / (self._frames - 1)), 1) if elapsed else 0
        return replace(pose, velocity=last.velocity + gain * (velocity - last.velocity))


def _pose_that_sees(ground: Floats, pixels: Floats, *, near: CameraPose) -> CameraPose:
    points = np.column_stack([ground, np.zeros(len(ground))]) - near.position
    rays = np.ascontiguousarray(near.lens.rays(pixels)[:, :2])
    turn = Rotation.from_matrix(near.rotation.T).as_rotvec()[:, None]
    turn, shift = cv2.solvePnPRefineLM(points, rays, np.eye(3), np.zeros(4), turn, np.zeros((3, 1)))
    rotation = Rotation.from_rotvec(turn.ravel()).as_matrix().T
    return replace(near, rotation=rotation, position=near.position - rotation @ shift.ravel())
