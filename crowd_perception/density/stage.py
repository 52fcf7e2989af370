"""From a frame to everything that later stages need of it."""

import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.density.estimator import Estimate, Estimator
from crowd_perception.density.result import Density
from crowd_perception.density.zoom import ZoomControl, wished_steps, zoom_of
from crowd_perception.errors import InputError
from crowd_perception.frame import Frame
from crowd_perception.geometry.motion import STILL
from crowd_perception.geometry.motion_estimator import MotionEstimator
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline


class DensityStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._settings = settings.density
        self.estimator = Estimator(settings)
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self._motion = MotionEstimator()
        self._zoom: ZoomControl | None = None
        self._timeline.clear()

    def process(self, frame: Frame) -> Density:
        return self.place(self.estimator(frame.picture, self.zoom_for(frame.picture)), frame.stamp)

    def estimate(self, picture: Picture) -> Estimate:
        """What a still shows. It neither uses nor changes what is known of a flight."""
        first = self._first_look(picture)
        zoom = self._limited(wished_steps(first.heads), picture)
        return first if zoom == self._limited(0, picture) else self.estimator(picture, zoom)

    def zoom_for(self, picture: Picture, *, ahead: int = 0) -> float:
        """The first step of `process`, for a picture that has `ahead` others waiting for `place` before it."""
        _check(picture)
        self._zoom = self._zoom or ZoomControl(self._first_look(picture).heads)
        return self._limited(self._zoom.steps(ahead), picture)

    def place(self, estimate: Estimate, stamp: int) -> Density:
        """The last step of `process`: relate the picture to those before it. Call it in the order of the frames."""
        self._timeline.advance(stamp)
        self._zoom = self._zoom or ZoomControl(estimate.heads)
        self._zoom.observe(estimate.heads)
        motion = self._motion.update(estimate.thumbnail, stamp) if self._settings.camera_motion else STILL
        return Density(
            stamp, estimate.size, estimate.map, estimate.heads, estimate.descriptors, motion, estimate.doubts
        )

    def _first_look(self, picture: Picture) -> Estimate:
        _check(picture)
        return self.estimator(picture, self._limited(0, picture))

    def _limited(self, steps: float, picture: Picture) -> float:
        return zoom_of(steps if self._settings.auto_zoom else 0, picture, self._settings.max_side)


def _check(picture: Picture) -> None:
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InputError(f"a picture must be (height, width, 3) uint8, not {picture.shape} {picture.dtype}")
