"""Which way each group goes."""

import math

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.flow.result import Direction, Group
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.tracking.walkers import STATURE, Plane, Sighting

_SEASONED = 0.55 * SECOND  # from which a track's own velocity is believed
_SMOOTHING = 0.5 * SECOND
_FOCAL_LENGTH = 0.65  # of the picture's long side: a wide lens
_UNKNOWN = math.nan, math.nan


class Paces:
    """Each track's velocity, smoothed further than the tracker's."""

    def __init__(self) -> None:
        self._ids, self._since, self._velocities, self._stamp = np.zeros(0, int), np.zeros(0, int), np.zeros((0, 2)), 0

    def update(self, seen: Sighting) -> tuple[Floats, Floats]:
        """The (N, 2) velocities, and the (N,) persons of those whose own can be believed."""
        walkers = seen.walkers
        _, now, before = np.intersect1d(seen.ids, self._ids, return_indices=True)
        since, velocities = np.full(len(seen.ids), walkers.stamp), walkers.velocities.copy()
        since[now] = self._since[before]
        kept = np.exp((self._stamp - walkers.stamp) / _SMOOTHING) * (self._stamp - since[now] >= _SEASONED)
        velocities[now] += kept[:, None] * (self._velocities[before] - velocities[now])
        tracked, self._stamp = seen.ids > 0, walkers.stamp
        self._ids, self._since, self._velocities = seen.ids[tracked], since[tracked], velocities[tracked]
        return velocities, walkers.persons * (walkers.stamp - since >= _SEASONED)


def without_parallax(velocities: Floats, camera: Floats, plane: Plane, size: tuple[int, int]) -> Floats:
    """Heads are nearer than the ground, and seem to walk the way that it streams by, at the `camera` velocities.

    Only a pose tells by how much. Without one, take out as much of that as may be, and no more than is there.
    """
    most = camera * STATURE * plane.scale * 1.7 / (_FOCAL_LENGTH * max(size))
    share = ((velocities * most).sum(axis=1) / (np.square(most).sum(axis=1) + 1e-9)).clip(0, 1)
    return np.asarray(velocities - share[:, None] * most)


def group_means(values: Floats, weights: Floats, members: Ints, count: int) -> Floats:
    """(count, 2) means of (N, 2) values; NaN for a group without weight."""
    x, y, total = (np.bincount(members + 1, weights * one, count + 1)[1:] for one in (*values.T, 1))
    return np.asarray(np.column_stack([x, y]) / np.where(total > 0, total, np.nan)[:, None])


def describe(seen: Sighting, members: Ints, ids: Ints, velocities: Floats, least_speed: float) -> tuple[Group, ...]:
    """`velocities` are the groups' own, on the plane."""
    plane, persons, count = seen.plane, seen.walkers.persons, len(ids)
    pixels, places = (group_means(one, persons, members, count) for one in (seen.pixels, seen.walkers.places))
    spreads = group_means(np.square(seen.pixels), persons, members, count) - pixels**2
    radii, sizes = np.sqrt(2 * spreads.sum(axis=1).clip(0)), np.bincount(members + 1, persons, count + 1)[1:]
    (a, c), (b, d) = ((plane.places_of(pixels + step) - plane.places_of(pixels)).T for step in np.eye(2))
    east, north = velocities.T
    seeming = np.column_stack([d * east - b * north, a * north - c * east]) / (a * d - b * c)[:, None]
    bearings = (
        np.degrees(np.arctan2(east, north) if has_compass(plane) else np.arctan2(seeming[:, 0], -seeming[:, 1])) % 360
    )
    # Where the camera's motion was measured on the people, those who seem to stand may all be walking.
    standing = (
        Direction.UNKNOWN if plane.motion.quality is MotionQuality.CROWD and not plane.pose else Direction.STATIONARY
    )
    groups = []
    for index, (speed, bearing) in enumerate(zip(np.hypot(east, north).tolist(), bearings.tolist(), strict=True)):
        moves = speed >= least_speed and not math.isnan(bearing)
        resting = standing if speed < least_speed else Direction.UNKNOWN
        groups.append(
            Group(
                id=int(ids[index]),
                persons=float(sizes[index]),
                direction=Direction(Direction.NORTH + round(bearing / 45) % 8) if moves else resting,
                bearing=bearing if moves else math.nan,
                pixel=tuple(pixels[index].tolist()),
                pixel_velocity=tuple(seeming[index].tolist()),
                pixel_radius=float(radii[index]),
                place=tuple(places[index].tolist()) if plane.pose else _UNKNOWN,
                velocity=tuple(velocities[index].tolist()) if plane.pose else _UNKNOWN,
            )
        )
    return tuple(groups)


def has_compass(plane: Plane) -> bool:
    return plane.pose is not None and plane.pose.origin is not None
