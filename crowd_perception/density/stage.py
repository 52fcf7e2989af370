"""From a frame to everything that later stages need of it."""

from dataclasses import replace

import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.density.doubts import doubts_by_pose
from crowd_perception.density.estimator import Estimate, Estimator
from crowd_perception.density.result import Density
from crowd_perception.density.zoom import ZoomControl, steps_by_pose, wished_steps, zoom_of
from crowd_perception.errors import InputError
from crowd_perception.frame import Frame
from crowd_perception.geometry.fusion import PoseFusion
from crowd_perception.geometry.motion import STILL, MotionQuality
from crowd_perception.geometry.motion_estimator import MotionEstimator
from crowd_perception.geometry.pose import NOWHERE, Location
from crowd_perception.limits import check_size
from crowd_perception.runtime import Pace
from crowd_perception.settings import Settings
from crowd_perception.telemetry.locator import Locator
from crowd_perception.timeline import Timeline


class DensityStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._settings = settings.density
        self.estimator = Estimator(settings)
        self._fixed = Locator(settings, "none")
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self._motion, self._fusion = MotionEstimator(), PoseFusion()
        self._zoom: ZoomControl | None = None
        self._timeline.clear()

    def process(self, frame: Frame) -> Density:
        return self.place(self.look(frame), frame)

    def look(self, frame: Frame) -> Estimate:
        """All of `process` but `place`, which another thread may be doing for the frame before."""
        return self.estimator(frame.picture, self.zoom_for(frame), Pace.STEADY)

    def estimate(self, picture: Picture) -> Estimate:
        """What a still shows. It neither uses nor changes what is known of a flight."""
        first = self._first_look(picture, Pace.SINGLE)
        zoom = self._limited(wished_steps(first.heads), picture)
        return first if zoom == self._limited(0, picture) else self.estimator(picture, zoom)

    def zoom_for(self, frame: Frame, *, ahead: int = 0, pace: Pace = Pace.STEADY) -> float:
        """The first step of `process`, for a frame that has `ahead` others waiting for `place` before it."""
        _check(frame.picture)
        if (zoom := self._zoom) is None:
            pose = self._location(frame).pose
            zoom = self._zoom = ZoomControl(
                steps_by_pose(pose) if pose else wished_steps(self._first_look(frame.picture, pace).heads)
            )
        return self._limited(zoom.steps(ahead), frame.picture)

    def place(self, estimate: Estimate, frame: Frame) -> Density:
        """The last step of `process`: relate the picture to those before it. Call it in the order of the frames."""
        stamp = frame.stamp
        self._timeline.advance(stamp)
        if self._settings.camera_motion:
            motion = self._motion.update(estimate.thumbnail, stamp)
        else:
            motion = replace(STILL, quality=MotionQuality.UNKNOWN) if estimate.thumbnail.is_blank else STILL
        location = self._fusion.update(self._location(frame), motion, stamp)
        wish = steps_by_pose(location.pose) if location.pose else wished_steps(estimate.heads)
        self._zoom = self._zoom or ZoomControl(wish)
        self._zoom.observe(wish)
        doubts = estimate.doubts | (doubts_by_pose(location.pose, estimate.map) if location.pose else 0)
        return Density(
            stamp, estimate.size, estimate.map, estimate.heads, estimate.descriptors, motion, doubts, location
        )

    def _location(self, frame: Frame) -> Location:
        """A frame that says nothing of its place is from the fixed camera of the settings, if they state one."""
        height, width = frame.picture.shape[:2]
        return self._fixed.locate(frame.stamp, (width, height)) if frame.location is NOWHERE else frame.location

    def _first_look(self, picture: Picture, pace: Pace) -> Estimate:
        _check(picture)
        return self.estimator(picture, self._limited(0, picture), pace)

    def _limited(self, steps: float, picture: Picture) -> float:
        return zoom_of(steps if self._settings.auto_zoom else 0, picture, self._settings.max_side)


def _check(picture: Picture) -> None:
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InputError(f"a picture must be (height, width, 3) uint8, not {picture.shape} {picture.dtype}")
    check_size(picture.shape[1], picture.shape[0], "a picture")
