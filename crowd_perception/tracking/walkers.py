"""A frame's people on the ground, each with a velocity: what flow and forecast start from."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from crowd_perception.arrays import Floats, Ints
from crowd_perception.density.footprint import TOO_FAR, footprint
from crowd_perception.density.result import Density, Doubt
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.tracking.assignment import nearest_points
from crowd_perception.tracking.result import Tracks

STATURE = 1.7  # m
LONGEST_GAP = 2.6 * SECOND
_USUAL_SIZE = 0.06  # of the picture's long side; where there is nobody, or the weights tell no sizes
_SMALLEST_SIZE = 0.012  # the same; it bounds the grids
_REACH = 100.0  # m from the middle of the view
_COMPANIONS = 3


@dataclass(frozen=True)
class Walkers:
    """Lengths are metres, or their like in pixels."""

    stamp: int
    places: Floats
    """(N, 2)."""
    velocities: Floats
    """(N, 2) a second."""
    persons: Floats
    """(N,)."""
    outline: Floats
    """(K, 2) the ground in view."""

    def moved(self, step: Floats) -> "Walkers":
        """On the plane that this homography leads to."""
        places = transform(step, self.places)
        velocities = transform(step, self.places + self.velocities) - places
        return replace(self, places=places, velocities=velocities, outline=transform(step, self.outline))


@dataclass(frozen=True)
class Plane:
    """The map where there is a pose. Else the picture itself, scaled so that its middling person is STATURE tall."""

    stamp: int
    pose: CameraPose | None
    motion: CameraMotion
    scale: float
    """Pixels in a unit of length; unused on the map."""

    def places_of(self, heads: Floats) -> Floats:
        return self.pose.places_of(heads) if self.pose else heads / self.scale

    def step_from(self, earlier: "Plane") -> Floats | None:
        """The homography from an earlier frame's plane, or None if they are unrelated."""
        if self.stamp - earlier.stamp > LONGEST_GAP:
            return None
        if self.pose or earlier.pose:
            return np.eye(3) if self.pose and earlier.pose and self.pose.epoch == earlier.pose.epoch else None
        if (step := self.motion.from_earlier(earlier.motion)) is None:
            return None
        return np.asarray(np.diag([1, 1, self.scale]) @ step @ np.diag([1, 1, 1 / earlier.scale]))


@dataclass(frozen=True)
class Sighting:
    walkers: Walkers
    plane: Plane
    pixels: Floats
    """(N, 2) each walker's head."""
    ids: Ints
    """(N,) their tracks; 0 for those who have none, and go by their neighbours' velocity."""


def sight(frame: Density, tracks: Tracks, before: Plane | None) -> Sighting | str:
    """Or else why this frame tells nothing. `before` is the plane of the last sighting."""
    heads, pose = frame.heads, frame.location.pose
    if frame.motion.quality is MotionQuality.UNKNOWN:
        return "the picture is blank, or fits no other"
    if doubts := frame.doubts & ~Doubt.SMALL_PEOPLE:
        return f"the picture is {' and '.join(doubts.names)}"
    if before and before.pose and not pose and frame.stamp - before.stamp <= LONGEST_GAP:
        return f"the ground position is lost: {frame.location.reason}"
    size = np.median(heads.sizes) if heads.sizes.any() else _USUAL_SIZE * max(frame.size)
    plane = Plane(frame.stamp, pose, frame.motion, float(max(size, _SMALLEST_SIZE * max(frame.size))) / STATURE)
    ground = footprint(pose, frame.map) if pose else shapely.box(0, 0, *np.divide(frame.size, plane.scale))
    if ground is None or ground.area < 1:
        return TOO_FAR
    middle = np.array(ground.centroid.coords[0])
    ground = ground.intersection(shapely.box(*middle - _REACH, *middle + _REACH)).convex_hull.simplify(0.05)

    places = plane.places_of(heads.positions)
    shown = shapely.contains_xy(ground.buffer(0.1), *np.nan_to_num(places, nan=1e9).T)
    pixels, persons = heads.positions[shown], heads.persons[shown] * min(frame.count / max(heads.persons.sum(), 1), 1.5)
    moving = tracks.ground.velocities if pose and tracks.ground else tracks.velocities / plane.scale
    known = np.flatnonzero(np.isfinite(moving[:, 0]))
    ids, velocities = np.zeros(len(pixels), int), np.zeros((len(pixels), 2))
    if len(known) and len(pixels):
        distances, nearest = nearest_points(pixels, tracks.positions[known], _COMPANIONS)
        weights = 1 / (distances + 0.01) ** 2
        velocities = np.einsum("nk,nkd->nd", weights / weights.sum(axis=1, keepdims=True), moving[known][nearest])
        ids = np.where(distances[:, 0] < 0.5, tracks.ids[known][nearest[:, 0]], 0)
    walkers = Walkers(frame.stamp, places[shown], velocities, persons, shapely.get_coordinates(ground))
    return Sighting(walkers, plane, pixels, ids)
