"""Find the groups of a crowd, and follow them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.density.result import Density
from crowd_perception.errors import WeightsError
from crowd_perception.flow.field import velocity_field
from crowd_perception.flow.finder import CentroidFinder
from crowd_perception.flow.headings import Paces, describe, group_means, has_compass, without_parallax
from crowd_perception.flow.lineage import Lineage, members_of
from crowd_perception.flow.result import Flow
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import transform
from crowd_perception.settings import Settings
from crowd_perception.timeline import Pacer
from crowd_perception.tracking.result import Tracks
from crowd_perception.tracking.walkers import Plane, Sighting, Walkers, sight

_REACH = 1.3  # radii within which a person belongs to a centroid
_HOLD = 0.6  # of τ and of the least persons, down to which a group that was there lasts


class FlowStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.settings, self._finder, self._lineage = settings.flow, CentroidFinder(settings), Lineage(last_id=0)
        if self._finder.reads_pictures:
            raise WeightsError(f"{settings.flow.weights_path}: reads pictures, which only `evaluate` can give it")
        self.pacer = Pacer(self.settings.interval, self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames. Groups are numbered on from where they were."""
        self.pacer.clear()
        self._lineage, self._paces = Lineage(self._lineage.last_id), Paces()
        self._before: tuple[Walkers, Plane] | None = None  # the centroids
        self._last = Flow(0, "no frame has come")

    @property
    def counters(self) -> dict[str, Any]:
        return {"last_id": self._lineage.last_id}

    def resume(self, counters: Mapping[str, Any]) -> None:
        self._lineage.last_id = counters["last_id"]

    def process(self, frame: Density, tracks: Tracks) -> Flow:
        """Between the frames that it takes, it repeats its result, without the events."""
        if not self.pacer.takes(frame.stamp):
            return replace(self._last, events=())
        seen = sight(frame, tracks, self._before[1] if self._before else None)
        self._last = Flow(frame.stamp, seen) if isinstance(seen, str) else self._measure(seen, frame.size)
        return self._last

    def _measure(self, seen: Sighting, size: tuple[int, int]) -> Flow:
        walkers, plane, reach = seen.walkers, seen.plane, _REACH * self.settings.radius
        elapsed = (walkers.stamp - self._before[0].stamp) / SECOND if self._before else 0.0
        step = plane.step_from(self._before[1]) if self._before else None
        expected = np.empty((0, 2))
        if self._before and step is not None:
            expected = transform(step, self._before[0].places + elapsed * self._before[0].velocities)
        else:
            self._paces = Paces()
        centroids = self._centroids(walkers, expected)
        members, count = members_of(walkers.places, centroids, reach), len(centroids)
        events = self._lineage.update(members_of(walkers.places, expected, reach), members, walkers.persons, count)

        paces, believed = self._paces.update(seen)
        velocities = group_means(paces, believed, members, count)
        self._before, earlier = (
            (replace(walkers, places=centroids, velocities=np.nan_to_num(velocities)), plane),
            self._before,
        )
        if earlier and step is not None and elapsed and not plane.pose:
            camera = (centroids - transform(np.linalg.inv(step), centroids) * earlier[1].scale / plane.scale) / elapsed
            velocities = without_parallax(velocities, camera, plane, size)
        known = believed > 0
        return Flow(
            stamp=walkers.stamp,
            reason="",
            on_map=plane.pose is not None,
            compass=has_compass(plane),
            groups=describe(seen, members, self._lineage.ids, velocities, self.settings.least_speed),
            events=tuple(events),
            field=velocity_field(
                walkers.places[known], paces[known], believed[known], scale=None if plane.pose else plane.scale
            ),
        )

    def _centroids(self, walkers: Walkers, expected: Floats) -> Floats:
        settings = self.settings
        peaks, heights = self._finder.among(walkers.places, walkers.persons, settings.radius)
        ease = np.where(members_of(peaks, expected, settings.radius / 2) >= 0, _HOLD, 1)
        peaks, ease = peaks[heights >= ease * settings.threshold], ease[heights >= ease * settings.threshold]
        members = members_of(walkers.places, peaks, _REACH * settings.radius)
        return np.asarray(
            peaks[np.bincount(members + 1, walkers.persons, len(peaks) + 1)[1:] >= ease * settings.least_persons]
        )
