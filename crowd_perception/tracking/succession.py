"""Tracks that broke: one ends in mid-view, and another begins near it.

In a knot of people it cannot be said which of them the new track is, so it keeps its own identity. But nobody has
arrived, and so it must not add to the count. A track that begins with none ending near it, as at a door, does.
"""

import numpy as np

from crowd_perception.arrays import Ints
from crowd_perception.frame import SECOND
from crowd_perception.tracking.assignment import best_pairs, nearest_points
from crowd_perception.tracking.table import Table

_CANDIDATES = 6
# Lengths are in a person's heights.
_REACH, _REACH_GROWTH = 1.0, 0.5  # a second
_BRISK = 0.4  # a second
_EARLY = 3.0  # s by which a successor may begin before the other ends


def successions(tracks: Table) -> tuple[Ints, Ints]:
    """The rows of tracks that are missing, and of those that took their places."""
    lost = np.flatnonzero(tracks["missing"] > 0)
    found = np.flatnonzero((tracks["unnoticed"] > 0) & (tracks["inherited"] == 0))
    if not len(lost) or not len(found):
        return lost[:0], found[:0]
    distances, nearest = nearest_points(tracks["position"][lost], tracks["origin"][found], _CANDIDATES)
    old, new = tracks[lost][:, None], tracks[found][nearest]
    gap = (new["born"] - old["seen"]) / SECOND
    gains = 1 - distances / (old["size"] * (_REACH + _REACH_GROWTH * np.abs(gap)))
    # Who walks off one way while another comes from there has gone through a door.
    opposed = (old["velocity"] * new["first_velocity"]).sum(axis=2) < -((_BRISK * old["size"]) ** 2)
    rows, ranks = np.nonzero((gains > 0) & (gap > -_EARLY) & (new["born"] > old["born"]) & ~opposed)
    masses = tracks["persons"] / np.maximum(tracks["sightings"], 3)
    first, second = lost[rows], found[nearest[rows, ranks]]
    return best_pairs(first, second, (0.5 + gains[rows, ranks]) * np.minimum(masses[first], masses[second]))
