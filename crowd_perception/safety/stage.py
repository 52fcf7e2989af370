"""From a frame's density and tracks to the map, the zones and the alerts."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import shapely

from crowd_perception.density.footprint import TOO_FAR, footprint
from crowd_perception.density.result import Density, Doubt
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.safety.alerts import AlertBook
from crowd_perception.safety.early import EarlyWarnings
from crowd_perception.safety.grid import GridMemory
from crowd_perception.safety.hot_cells import HotCells
from crowd_perception.safety.memory import Remembered
from crowd_perception.safety.result import EarlyWarning, Safety
from crowd_perception.safety.site import Site
from crowd_perception.safety.view import View, people_of
from crowd_perception.safety.zones import read_features, thresholds_of
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.tracking.result import Tracks

INTERVAL = int(0.19 * SECOND)  # between the frames that are put on the map
_LONGEST_STEP = 1.5  # s for which one frame may speak
_STALE, _NO_FORECAST = 3 * SECOND, "no recent forecast has come"
_BORDER = 0.2  # m at the edge of the view, where heads are cut


class SafetyStage:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = (settings or Settings()).safety
        self.features = read_features(self._settings)
        self._timeline, self._book = Timeline(self.reset), AlertBook(last_id=0)
        self._early = EarlyWarnings(last_id=0)
        self.reset()

    def reset(self) -> None:
        """Forget the ground and the alerts. Alerts are numbered on from where they were."""
        self._timeline.clear()
        self._grid, self._hot = GridMemory(self._settings), HotCells(self._settings)
        self._book, self._site = AlertBook(self._book.last_id), Site(self.features)
        self._pose: CameraPose | None = None
        self._last: Safety | None = None
        self._early, self._forecast = EarlyWarnings(self._early.last_id), Forecast(0, _NO_FORECAST)
        self._warnings: tuple[EarlyWarning, ...] = ()
        self._epoch: int | None = None

    @property
    def counters(self) -> dict[str, Any]:
        """What `resume` needs, as JSON values."""
        alerts = self._last.alerts if self._last else ()
        ids = self._book.last_id, self._early.last_id
        return Remembered.of(
            self._hot.cells, alerts=alerts, lines=self._site.lines, epoch=self._epoch, ids=ids
        ).model_dump()

    def resume(self, counters: Mapping[str, Any]) -> None:
        """Go on from a stage that was stopped. Its alerts stay open until their places are seen to thin out."""
        kept = Remembered.model_validate(counters)
        self._book, self._early = AlertBook(kept.ids[0], kept.alerts), EarlyWarnings(kept.ids[1])
        self._hot.cells, self._epoch = kept.hot_cells(), kept.epoch
        self._site.resume(kept.lines)

    def process(self, density: Density, tracks: Tracks, forecast: Forecast | None = None) -> Safety:
        safety = self.observe(density)
        self.follow(tracks)
        return replace((self.foresee(forecast) if forecast else None) or safety, lines=self._site.lines)

    def wants(self, stamp: int) -> bool:
        return not self._last or not 0 <= stamp - self._last.stamp < INTERVAL

    def observe(self, frame: Density) -> Safety:
        """The part of `process` that needs the density. Between the frames that it takes, it repeats its result."""
        self._timeline.advance(frame.stamp)
        if self._last and not self.wants(frame.stamp):
            return self._last
        elapsed = min((frame.stamp - self._last.stamp) / SECOND, _LONGEST_STEP) if self._last else 0.0
        settings, pose, site = self._settings, frame.location.pose, self._site
        blank = frame.motion.quality is MotionQuality.UNKNOWN and frame.count < 1
        view, reason = (None, frame.location.reason or "the picture is blank") if blank else self._view(frame)
        doubts = frame.doubts & ~Doubt.SMALL_PEOPLE if view else frame.doubts  # a view leaves out those too small
        site.note_view(frame.size, view)
        if view:
            thresholds = site.thresholds(view.centres, thresholds_of(settings))
            self._hot.update(view, thresholds, elapsed=elapsed, trusted=not doubts, last_alert=self._book.last_id)
            if doubts:
                reason = f"the picture is {' and '.join(doubts.names)}"
            else:
                self._grid.add(view.smoothed(settings.smoothing), view.corner, frame.stamp)
        else:
            self._hot.wait(elapsed)
        origin = self._pose.origin if self._pose else None
        alerts = self._book.update(
            self._hot.cells, frame.stamp, cell_size=settings.cell_size, origin=origin, zones=site.zone_shapes
        )
        self._last = Safety(
            stamp=frame.stamp,
            pose=pose,
            origin=origin,
            reason=reason,
            doubts=doubts,
            grid=self._grid.at(frame.stamp),
            densest=_densest(view) if view and not doubts else None,
            zones=site.zone_states(None if blank or doubts else frame, view),
            lines=site.lines,
            unplaced=site.unplaced,
            alerts=alerts,
            unseen=site.unseen,
        )
        self._last = self._with_warnings(self._last)
        return self._last

    def foresee(self, forecast: Forecast) -> Safety | None:
        """The part of `process` that needs the forecast. It gives the last result again, with the new warnings."""
        if forecast is not self._forecast:
            self._forecast, self._warnings, site = forecast, (), self._site
            if self._pose and forecast.epoch == self._pose.epoch:
                thresholds_at = partial(site.thresholds, usual=thresholds_of(self._settings))
                self._warnings = self._early.update(
                    forecast, thresholds_at, origin=self._pose.origin, zones=site.zone_shapes
                )
            self._last = self._last and self._with_warnings(self._last)
        return self._last

    def _with_warnings(self, safety: Safety) -> Safety:
        forecast = self._forecast
        reason = forecast.reason or "there is no ground position" * (forecast.epoch is None)
        if abs(safety.stamp - forecast.stamp) > _STALE or (not reason and forecast.epoch != self._epoch):
            reason = _NO_FORECAST
        return replace(safety, warnings=() if reason else self._warnings, no_forecast=reason)

    def follow(self, tracks: Tracks) -> None:
        """The part of `process` that needs the tracks."""
        self._site.follow(tracks)

    def _view(self, frame: Density) -> tuple[View | None, str]:
        if (pose := frame.location.pose) is None:
            return None, frame.location.reason
        if self._epoch not in (None, pose.epoch):
            self._grid, self._hot = GridMemory(self._settings), HotCells(self._settings)
            self._book.strand()
        self._pose, self._epoch = pose, pose.epoch
        self._site.place(pose)
        if (ground := footprint(pose, frame.map)) is None:
            return None, TOO_FAR
        middle, reach = np.array(ground.centroid.coords[0]), self._settings.extent / 2
        ground = ground.buffer(-_BORDER).intersection(shapely.box(*middle - reach, *middle + reach))
        if ground.area < 1:
            return None, "too little ground is in view"
        pixels, persons = people_of(frame.map)
        return View(ground, np.nan_to_num(pose.places_of(pixels), nan=1e9), persons, self._settings.cell_size), ""


def _densest(view: View) -> tuple[float, float, float] | None:
    if np.isnan(view.in_squares).all():
        return None
    row, column = np.unravel_index(np.nanargmax(view.in_squares), view.seen.shape)
    east, north = ((view.corner + [column, row] + 0.5) * view.cell_size).tolist()
    return float(view.in_squares[row, column]), east, north
