"""GD³A: who in this frame was in the reference frame, who is new, and who has gone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from crowd_perception.architecture import Architecture
from crowd_perception.arrays import Floats, Ints
from crowd_perception.association.graph import build_graph
from crowd_perception.association.groups import UNMATCHED, reverse_top_k, split_map
from crowd_perception.association.result import Association, Matching
from crowd_perception.density.grid import DENSITY_STRIDE
from crowd_perception.density.result import Density, DensityMap
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import scaling, transform
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.runtime import Source, load_program
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.weights import architecture_in

_MAX_VIEW_SHIFT = 0.06  # of the long side; a faster camera is matched before the interval is up
_HEAD_REACH = 4  # density cells within which a descriptor votes for a head


class AssociationStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._settings = settings.association
        path = settings.runtime.weights_path
        self._all_pairs = architecture_in(path, Architecture).dense
        self.matcher = load_program(Source("matcher", path, self._settings.sinkhorn_iterations), settings.runtime)
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self._reference: Density | None = None
        self._entries, self._resumed = 0.0, False
        self._timeline.clear()

    @property
    def counters(self) -> dict[str, Any]:
        return {"entries": self._entries}

    def resume(self, counters: Mapping[str, Any]) -> None:
        self._entries, self._resumed = counters["entries"], counters["entries"] > 0

    def process(self, frame: Density) -> Association:
        self._timeline.advance(frame.stamp)
        matching = None
        if frame.motion.quality is not MotionQuality.UNKNOWN and (matching := self._match_if_due(frame)):
            again = self._resumed or (self._reference and frame.motion.is_restart_of(self._reference.motion))
            self._entries += matching.inflow.count * (not again)
            self._reference, self._resumed = frame, False
        return Association(frame.stamp, frame.size, frame.heads, frame.motion, matching, self._entries, frame.location)

    def _match_if_due(self, frame: Density) -> Matching | None:
        reference = self._reference
        motion = frame.motion.from_earlier(reference.motion) if reference else None
        if reference is None or motion is None:
            nobody = _emptied(frame.map)
            stamp, gone = (reference.stamp, reference.map) if reference else (frame.stamp, nobody)
            return Matching(stamp, nobody, frame.map, _emptied(gone), gone, votes=np.empty((0, 2), int))

        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * frame.size
        shift = np.abs(transform(motion, corners) - corners).max() / max(frame.size)
        # Where stamps stand still they say nothing, and every frame is matched.
        if 0 < frame.stamp - reference.stamp < self._settings.interval * SECOND and shift < _MAX_VIEW_SHIFT:
            return None
        forward, backward = self._partners(reference, frame, motion)
        shared, inflow = split_map(frame, backward != UNMATCHED, np.linalg.inv(motion))
        reference_shared, outflow = split_map(reference, forward != UNMATCHED, motion)
        votes = _votes(reference, frame, forward, backward)
        return Matching(reference.stamp, shared, inflow, reference_shared, outflow, votes)

    def _partners(self, reference: Density, frame: Density, motion: Floats) -> tuple[Ints, Ints]:
        """For the descriptors of each of the two frames, their partners in the other."""
        settings, earlier, later = self._settings, reference.descriptors, frame.descriptors
        if not earlier or not later:
            return np.full(len(earlier), UNMATCHED), np.full(len(later), UNMATCHED)
        zoom = DENSITY_STRIDE / frame.map.cell_size  # the matcher knows distances in the network's pixels
        to_network = scaling(zoom, zoom)
        graph = build_graph(
            (transform(to_network, earlier.positions), transform(to_network, later.positions)),
            (earlier.persons, later.persons),
            motion=to_network @ motion @ np.linalg.inv(to_network),
            size=(zoom * frame.size[0], zoom * frame.size[1]),
            neighbours=settings.neighbours,
            all_pairs=self._all_pairs,
        )
        rows, columns = graph.earlier, graph.later
        matches = self.matcher.fetch(self.matcher(earlier.vectors, later.vectors, *graph)[0])
        k, threshold = settings.group_size, settings.match_threshold
        return (
            reverse_top_k(rows, columns, matches, count=len(earlier), k=k, threshold=threshold),
            reverse_top_k(columns, rows, matches, count=len(later), k=k, threshold=threshold),
        )


def _emptied(density: DensityMap) -> DensityMap:
    return DensityMap(np.zeros_like(density.persons), density.cell_size)


def _votes(reference: Density, frame: Density, forward: Ints, backward: Ints) -> Ints:
    earlier, later = np.flatnonzero(forward != UNMATCHED), np.flatnonzero(backward != UNMATCHED)
    ends = np.r_[earlier, backward[later]], np.r_[forward[earlier], later]
    votes = np.column_stack([_owners(reference)[ends[0]], _owners(frame)[ends[1]]])
    return np.asarray(votes[(votes < [len(reference.heads), len(frame.heads)]).all(axis=1)])


def _owners(frame: Density) -> Ints:
    """Eq. 16: each descriptor's nearest head, or the number of heads if none is near."""
    reach = _HEAD_REACH * frame.map.cell_size
    return np.asarray(KDTree(frame.heads.positions).query(frame.descriptors.positions, distance_upper_bound=reach)[1])
