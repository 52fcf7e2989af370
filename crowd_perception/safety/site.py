"""The zones and counting lines as they lie on the map now."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from crowd_perception.arrays import Floats
from crowd_perception.density.result import Density
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.safety.lines import LineCounter
from crowd_perception.safety.result import LineState, ZoneState
from crowd_perception.safety.view import View, people_of
from crowd_perception.safety.zones import Feature
from crowd_perception.tracking.result import Tracks

_CLEARANCE, _CLEARANCE_IN_PIXELS = 0.25, 5.0


class Site:
    def __init__(self, features: Sequence[Feature]) -> None:
        self._features = features
        self._zones = [feature for feature in features if not feature.is_line]
        self._counters = {feature.name: LineCounter(feature.name) for feature in features if feature.is_line}
        self._shapes: dict[str, Any] = {}
        self._map: object = None
        self._seen: set[str] = set()

    def place(self, pose: CameraPose) -> None:
        self._map = pose.epoch, pose.origin
        self._shapes = {one.name: shape for one in self._features if (shape := one.on_map(pose)) is not None}

    @property
    def unplaced(self) -> tuple[str, ...]:
        """The features that can do nothing at all: they are not in pixels, and not on the map."""
        return tuple(one.name for one in self._features if one.units != "pixels" and one.name not in self._shapes)

    @property
    def zone_shapes(self) -> dict[str, Any]:
        return {zone.name: self._shapes[zone.name] for zone in self._zones if zone.name in self._shapes}

    @property
    def lines(self) -> tuple[LineState, ...]:
        """Only those that have been in view: the crossings of the others are unknown."""
        return tuple(counter.state for name, counter in self._counters.items() if name in self._seen)

    @property
    def unseen(self) -> tuple[str, ...]:
        return tuple(one.name for one in self._features if one.name not in self._seen)

    def note_view(self, size: tuple[int, int], view: View | None) -> None:
        for one in self._features:
            if one.units == "pixels":
                shown = one.shape.intersects(shapely.box(0, 0, *size))
            else:
                shown = view and one.name in self._shapes and self._shapes[one.name].intersects(view.footprint)
            self._seen.update([one.name] * bool(shown))

    def thresholds(self, places: Floats, usual: Floats) -> Floats:
        """(..., 3) for (..., 2) places. Where zones overlap, the smaller decides."""
        thresholds, shapes = np.tile(usual, (*places.shape[:-1], 1)), self.zone_shapes
        for zone in sorted((one for one in self._zones if one.name in shapes), key=lambda one: -shapes[one.name].area):
            shapely.prepare(shapes[zone.name])
            thresholds[shapely.contains_xy(shapes[zone.name], places[..., 0], places[..., 1])] = zone.thresholds(usual)
        return thresholds

    def resume(self, lines: Sequence[LineState]) -> None:
        for line in lines:
            if line.name in self._counters:
                self._counters[line.name].state = line
                self._seen.add(line.name)

    def zone_states(self, frame: Density | None, view: View | None) -> tuple[ZoneState, ...]:
        """`frame` is None if its picture cannot be trusted."""
        states = []
        for zone in self._zones:
            if frame and view and zone.name in self._shapes:
                states.append(_state(zone.name, self._shapes[zone.name], view.footprint, view.places, view.persons, 1))
            elif frame and zone.units == "pixels":
                states.append(
                    _state(zone.name, zone.shape, shapely.box(-1, -1, *frame.size), *people_of(frame.map), math.nan)
                )
            else:
                states.append(ZoneState(zone.name, math.nan, math.nan, 0.0))
        return tuple(states)

    def follow(self, tracks: Tracks) -> None:
        for line in (feature for feature in self._features if feature.is_line):
            if tracks.ground and line.name in self._shapes:
                shape, places, clearance, space = self._shapes[line.name], tracks.ground.places, _CLEARANCE, self._map
            elif line.units == "pixels":  # whose y points down
                shape, places = (
                    shapely.transform(line.shape, lambda points: points * [1, -1]),
                    tracks.positions * [1, -1],
                )
                clearance, space = _CLEARANCE_IN_PIXELS, None
            else:
                continue
            self._counters[line.name].update(shape, tracks.ids, places, tracks.stamp, clearance=clearance, space=space)


def _state(name: str, whole: Any, in_view: Any, places: Floats, persons: Floats, per_area: float) -> ZoneState:
    part = whole.intersection(in_view)
    if part.area < min(1.0, whole.area / 2):  # a sliver would give a wild density
        return ZoneState(name, math.nan, math.nan, 0.0)
    shapely.prepare(part)
    count = float(persons[shapely.contains_xy(part, *places.T)].sum())
    return ZoneState(name, count, per_area * count / part.area, part.area / whole.area)
