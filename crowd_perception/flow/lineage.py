"""Lasting identities for groups, and how they appear, split, merge and leave."""

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.flow.result import Change, Event
from crowd_perception.tracking.assignment import best_pairs, nearest_points

_KIN = 0.4  # of a group's people, that make another its parent or its heir


def members_of(places: Floats, centroids: Floats, reach: float) -> Ints:
    """Each person's nearest centroid, or -1 if none is within reach."""
    if not len(centroids) or not len(places):
        return np.full(len(places), -1)
    distances, nearest = nearest_points(places, centroids, 1)
    return np.where(distances[:, 0] <= reach, nearest[:, 0], -1)


class Lineage:
    def __init__(self, last_id: int) -> None:
        self.last_id, self.ids = last_id, np.zeros(0, int)

    def update(self, before: Ints, now: Ints, persons: Floats, count: int) -> list[Event]:
        """Name `count` groups. `before` and `now` give each person's group, at the earlier centroids and these."""
        shared = np.zeros((len(self.ids) + 1, count + 1))  # the last row and column are of no group
        np.add.at(shared, (before, now), persons)
        sizes_before, sizes_now, shared = shared.sum(axis=1)[:-1], shared.sum(axis=0)[:-1], shared[:-1, :-1]
        rows, columns = np.nonzero(shared > 0.5 * _KIN * np.maximum(sizes_before[:, None], sizes_now))
        earlier, later = best_pairs(rows, columns, shared[rows, columns])
        ids, events = np.zeros(count, int), []
        ids[later] = self.ids[earlier]
        for new in np.flatnonzero(ids == 0):
            ids[new] = self.last_id = self.last_id + 1
            parent = _kin(shared[:, new], sizes_now[new], self.ids)
            events.append(Event(Change.SPLIT if parent else Change.APPEARED, self.last_id, parent))
        for gone in np.setdiff1d(np.arange(len(self.ids)), earlier):
            heir = _kin(shared[gone], sizes_before[gone], ids)
            events.append(Event(Change.MERGED if heir else Change.LEFT, int(self.ids[gone]), heir))
        self.ids = ids
        return events


def _kin(shared: Floats, size: float, ids: Ints) -> int:
    return int(ids[shared.argmax()]) if shared.max(initial=0) > _KIN * size else 0
