"""Keep the last moments of the crowd registered to the ground, and forecast from them."""

from collections import deque

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.density.result import Density
from crowd_perception.errors import WeightsError
from crowd_perception.forecast.forecaster import DensityForecaster, raster_for
from crowd_perception.forecast.inputs import CELL, MEMORY, density_of
from crowd_perception.forecast.result import FORECAST_INTERVAL, TOO_EARLY, Forecast
from crowd_perception.frame import SECOND
from crowd_perception.geometry.raster import Raster
from crowd_perception.settings import Settings
from crowd_perception.timeline import Pacer
from crowd_perception.tracking.result import Tracks
from crowd_perception.tracking.walkers import Plane, Sighting, Walkers, sight

LEAST_HISTORY = 3.5  # s
_WALKING_RANGE = 2.0  # m a second ahead
_FARTHEST = 500.0  # a moment whose ground has been warped this far away is of no more use


class ForecastStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._horizons, self._forecaster = settings.forecast.horizons, DensityForecaster(settings)
        if self._forecaster.shape.streams != "density":
            raise WeightsError(f"{settings.forecast.weights_path}: reads pictures, which only `evaluate` can give it")
        self.pacer = Pacer(FORECAST_INTERVAL, self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self.pacer.clear()
        self._history: deque[Walkers] = deque(maxlen=MEMORY)
        self._plane: Plane | None = None
        self._last = Forecast(0, "no frame has come")

    def process(self, frame: Density, tracks: Tracks) -> Forecast:
        """It takes a frame a second, and repeats its result in between."""
        if self.pacer.takes(frame.stamp):
            seen = sight(frame, tracks, self._plane)
            self._last = Forecast(frame.stamp, seen) if isinstance(seen, str) else self._forecast(seen)
            if self._last.is_spoilt:
                self.pacer.retry()
        return self._last

    def _forecast(self, seen: Sighting) -> Forecast:
        now, plane = seen.walkers, seen.plane
        self._remember(now, plane)
        if now.stamp - self._history[0].stamp < LEAST_HISTORY * SECOND:
            return Forecast(now.stamp, TOO_EARLY)
        raster = raster_for(now.outline)
        persons = np.where(raster.covered(now.outline) > 0.5, self._densities(now, raster) * CELL**2, np.float32("nan"))
        if not plane.pose:
            raster = Raster(raster.corner * plane.scale, CELL * plane.scale, raster.shape)
        epoch = plane.pose.epoch if plane.pose else None
        return Forecast(now.stamp, "", (0.0, *self._horizons), persons, raster, epoch)

    def _remember(self, now: Walkers, plane: Plane) -> None:
        step, kept = plane.step_from(self._plane) if self._plane else None, []
        if step is not None:
            moved = (one if plane.pose else one.moved(step) for one in self._history)
            kept = [one for one in moved if np.abs(one.outline - now.outline[0]).max() < _FARTHEST]
        self._history, self._plane = deque([*kept, now], MEMORY), plane

    def _densities(self, now: Walkers, raster: Raster) -> Floats:
        densities = np.zeros((1 + len(self._horizons), *raster.shape), np.float32)
        densities[0], reach = density_of(now, raster), _WALKING_RANGE * self._horizons[-1]
        if len(now.places):  # the network runs only on the ground that people can reach
            bounds = np.array([now.places.min(axis=0) - reach, now.places.max(axis=0) + reach])
            part = raster_for(bounds.clip(now.outline.min(axis=0), now.outline.max(axis=0)))
            column, row = np.round((part.corner - raster.corner) / CELL).astype(int).tolist()
            target = densities[1:, row : row + part.shape[0], column : column + part.shape[1]]
            target[:] = self._forecaster(self._history, part, self._horizons)[:, : target.shape[1], : target.shape[2]]
        return densities
