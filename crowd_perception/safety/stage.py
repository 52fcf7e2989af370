"""From a frame's density and tracks to the map, the zones and the alerts."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from crowd_perception.arrays import Floats
from crowd_perception.density.result import Density, Doubt
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.safety.alerts import AlertBook
from crowd_perception.safety.grid import GridMemory
from crowd_perception.safety.hot_cells import HotCells
from crowd_perception.safety.lines import LineCounter
from crowd_perception.safety.result import Safety, ZoneState
from crowd_perception.safety.view import View, footprint, people_of
from crowd_perception.safety.zones import Feature, read_features, thresholds_of
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.tracking.result import Tracks

INTERVAL = int(0.19 * SECOND)  # between the frames that are put on the map
_LONGEST_STEP = 1.5  # s for which one frame may speak
_CLEARANCE, _CLEARANCE_IN_PIXELS = 0.25, 5.0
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
        self._grid, self._hot, self._book = (
            GridMemory(self._settings),
            HotCells(self._settings),
            AlertBook(self._book.last_id),
        )
        self._lines = {feature.name: LineCounter(feature.name) for feature in self.features if feature.is_line}
        self._shapes: dict[str, Any] = {}  # on the map
        self._pose: CameraPose | None = None
        self._last: Safety | None = None

    def process(self, density: Density, tracks: Tracks) -> Safety:
        safety = self.observe(density)
        self.follow(tracks)
        return replace(safety, lines=tuple(line.state for line in self._lines.values()))

    def observe(self, frame: Density) -> Safety:
        """The part of `process` that needs the density. Between the frames that it takes, it repeats its result."""
        self._timeline.advance(frame.stamp)
        if self._last and frame.stamp - self._last.stamp < INTERVAL:
            return self._last
        elapsed = min((frame.stamp - self._last.stamp) / SECOND, _LONGEST_STEP) if self._last else 0.0
        pose, (pixels, persons) = frame.location.pose, people_of(frame.map)
        view, reason = self._view(frame, pixels, persons)
        # With a pose, the footprint leaves out the people who are too small.
        doubts = frame.doubts & ~Doubt.SMALL_PEOPLE if pose else frame.doubts
        if view:
            self._hot.update(
                view, self._thresholds(view), elapsed=elapsed, trusted=not doubts, last_alert=self._book.last_id
            )
            if doubts:
                reason = f"the picture is {' and '.join(doubts.names)}"
            else:
                self._grid.add(view.smoothed(self._settings.smoothing), view.corner, frame.stamp)
        else:
            self._hot.lose_sight()
        zones = [feature for feature in self.features if not feature.is_line]
        shapes = {zone.name: self._shapes[zone.name] for zone in zones if zone.name in self._shapes}
        origin = self._pose.origin if self._pose else None
        self._last = Safety(
            stamp=frame.stamp,
            pose=pose,
            origin=origin,
            reason=reason,
            doubts=doubts,
            grid=self._grid.at(frame.stamp),
            densest=_densest(view) if view else None,
            zones=tuple(self._zone_state(zone, frame, view, pixels, persons) for zone in zones),
            lines=tuple(line.state for line in self._lines.values()),
            alerts=self._book.update(
                self._hot.cells, frame.stamp, cell_size=self._settings.cell_size, origin=origin, zones=shapes
            ),
        )
        return self._last

    def follow(self, tracks: Tracks) -> None:
        """The part of `process` that needs the tracks."""
        for line in (feature for feature in self.features if feature.is_line):
            update = self._lines[line.name].update
            if tracks.ground and self._pose and line.name in self._shapes:
                space = self._pose.epoch, self._pose.origin
                update(
                    self._shapes[line.name],
                    tracks.ids,
                    tracks.ground.places,
                    tracks.stamp,
                    clearance=_CLEARANCE,
                    space=space,
                )
            elif line.units == "pixels":  # whose y points down
                upright = shapely.transform(line.shape, lambda points: points * [1, -1])
                update(
                    upright,
                    tracks.ids,
                    tracks.positions * [1, -1],
                    tracks.stamp,
                    clearance=_CLEARANCE_IN_PIXELS,
                    space=None,
                )

    def _view(self, frame: Density, pixels: Floats, persons: Floats) -> tuple[View | None, str]:
        if (pose := frame.location.pose) is None:
            return None, frame.location.reason
        if self._pose and pose.epoch != self._pose.epoch:
            self._grid, self._hot = GridMemory(self._settings), HotCells(self._settings)
            self._book.strand()
        self._pose = pose
        self._shapes = {feature.name: shape for feature in self.features if (shape := feature.on_map(pose)) is not None}
        if frame.motion.quality is MotionQuality.UNKNOWN and frame.count < 1:
            return None, "the picture is blank"
        if (ground := footprint(pose, frame.map)) is None:
            return None, "people would be too small to see from this far"
        middle, reach = np.array(ground.centroid.coords[0]), self._settings.extent / 2
        ground = ground.buffer(-_BORDER).intersection(shapely.box(*middle - reach, *middle + reach))
        if ground.area < 1:
            return None, "too little ground is in view"
        return View(ground, np.nan_to_num(pose.places_of(pixels), nan=1e9), persons, self._settings.cell_size), ""

    def _thresholds(self, view: View) -> Floats:
        """(rows, columns, 3). Where zones overlap, the smaller decides."""
        thresholds = np.tile(thresholds_of(self._settings), (*view.seen.shape, 1))
        zones = [zone for zone in self.features if not zone.is_line and zone.name in self._shapes]
        for zone in sorted(zones, key=lambda zone: -self._shapes[zone.name].area):
            if self._shapes[zone.name].intersects(view.footprint):
                thresholds[view.cells_in(self._shapes[zone.name])] = zone.thresholds
        return thresholds

    def _zone_state(
        self, zone: Feature, frame: Density, view: View | None, pixels: Floats, persons: Floats
    ) -> ZoneState:
        if view and zone.name in self._shapes:
            whole, in_view, places, per_area = self._shapes[zone.name], view.footprint, view.places, 1.0
        elif zone.units == "pixels" and frame.motion.quality is not MotionQuality.UNKNOWN:
            whole, in_view, places, per_area = zone.shape, shapely.box(-1, -1, *frame.size), pixels, math.nan
        else:
            return ZoneState(zone.name, math.nan, math.nan, 0.0)
        part = whole.intersection(in_view)
        if part.area < min(1.0, whole.area / 2):  # a sliver would give a wild density
            return ZoneState(zone.name, math.nan, math.nan, 0.0)
        shapely.prepare(part)
        count = float(persons[shapely.contains_xy(part, *places.T)].sum())
        return ZoneState(zone.name, count, per_area * count / part.area, part.area / whole.area)


def _densest(view: View) -> tuple[float, float, float] | None:
    if np.isnan(view.in_squares).all():
        return None
    row, column = np.unravel_index(np.nanargmax(view.in_squares), view.seen.shape)
    east, north = ((view.corner + [column, row] + 0.5) * view.cell_size).tolist()
    return float(view.in_squares[row, column]), east, north
