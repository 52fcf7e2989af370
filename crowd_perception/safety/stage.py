"""From a frame's density and tracks to the map, the zones and the alerts."""

from dataclasses import replace

import numpy as np
import shapely

from crowd_perception.density.footprint import TOO_FAR, footprint
from crowd_perception.density.result import Density, Doubt
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.safety.alerts import AlertBook
from crowd_perception.safety.grid import GridMemory
from crowd_perception.safety.hot_cells import HotCells
from crowd_perception.safety.result import Safety
from crowd_perception.safety.site import Site
from crowd_perception.safety.view import View, people_of
from crowd_perception.safety.zones import read_features, thresholds_of
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.tracking.result import Tracks

INTERVAL = int(0.19 * SECOND)  # between the frames that are put on the map
_LONGEST_STEP = 1.5  # s for which one frame may speak
_BORDER = 0.2  # m at the edge of the view, where heads are cut


class SafetyStage:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = (settings or Settings()).safety
        self.features = read_features(self._settings)
        self._timeline, self._book = Timeline(self.reset), AlertBook(last_id=0)
        self.reset()

    def reset(self) -> None:
        """Forget the ground and the alerts. Alerts are numbered on from where they were."""
        self._timeline.clear()
        self._grid, self._hot = GridMemory(self._settings), HotCells(self._settings)
        self._book, self._site = AlertBook(self._book.last_id), Site(self.features)
        self._pose: CameraPose | None = None
        self._last: Safety | None = None

    def process(self, density: Density, tracks: Tracks) -> Safety:
        safety = self.observe(density)
        self.follow(tracks)
        return replace(safety, lines=self._site.lines)

    def observe(self, frame: Density) -> Safety:
        """The part of `process` that needs the density. Between the frames that it takes, it repeats its result."""
        self._timeline.advance(frame.stamp)
        if self._last and frame.stamp - self._last.stamp < INTERVAL:
            return self._last
        elapsed = min((frame.stamp - self._last.stamp) / SECOND, _LONGEST_STEP) if self._last else 0.0
        settings, pose, site = self._settings, frame.location.pose, self._site
        blank = frame.motion.quality is MotionQuality.UNKNOWN and frame.count < 1
        view, reason = (None, frame.location.reason or "the picture is blank") if blank else self._view(frame)
        doubts = frame.doubts & ~Doubt.SMALL_PEOPLE if view else frame.doubts  # a view leaves out those too small
        if view:
            thresholds = site.thresholds(view, thresholds_of(settings))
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
        )
        return self._last

    def follow(self, tracks: Tracks) -> None:
        """The part of `process` that needs the tracks."""
        self._site.follow(tracks)

    def _view(self, frame: Density) -> tuple[View | None, str]:
        if (pose := frame.location.pose) is None:
            return None, frame.location.reason
        if self._pose and pose.epoch != self._pose.epoch:
            self._grid, self._hot = GridMemory(self._settings), HotCells(self._settings)
            self._book.strand()
        self._pose = pose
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
