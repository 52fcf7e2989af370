"""How likely a head is to continue a track: DVTrack's votes, weighed with motion, look and size."""

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.density.result import Heads
from crowd_perception.frame import SECOND
from crowd_perception.tracking import kalman
from crowd_perception.tracking.assignment import nearest_points
from crowd_perception.tracking.table import Table, confidences, likeness

_CANDIDATES = 5  # nearest heads of a track, beside those that it has votes for

# Of the terms below, in the log odds. Fitted by logistic regression on flights made from training data.
WEIGHTS = np.array([1.0, 0.8, 5.0, 1.8, -1.2, 1.2, 0.5, -0.5, -0.7, 0.3])


def candidates(tracks: Table, heads: Heads, votes: Ints, stamp: int) -> tuple[Ints, Ints, Floats]:
    """Pairs of a track and a head, and the (pairs, terms) evidence for each. `votes` are (V, 2) such pairs too."""
    predicted, spread = kalman.predict(tracks, stamp)
    nearest = nearest_points(predicted, heads.positions, _CANDIDATES)[1]
    voted = votes @ [len(heads), 1]
    near = (np.arange(len(tracks))[:, None] * len(heads) + nearest).ravel()
    codes, which = np.unique(np.r_[voted, near], return_inverse=True)
    rows, columns = np.divmod(codes, len(heads))

    tally = np.bincount(which[: len(voted)], minlength=len(codes))
    cast = np.maximum(np.bincount(rows, tally)[rows], np.bincount(columns, tally)[columns])
    sizes, variance = tracks["size"][rows], (spread[:, 0] + kalman.head_variance(tracks["size"]))[rows]
    miss = np.square(heads.positions[columns] - predicted[rows]).sum(axis=1)
    unseen, steadiness = (stamp - tracks["seen"]) / SECOND, tracks["sightings"] / (tracks["sightings"] + 2)
    terms = (
        np.ones(len(rows)),
        np.log(sizes**2 / (2 * np.pi * variance)) - 3 * np.log1p(miss / (4 * variance)),  # Student's t
        likeness(tracks["look"][rows], heads.looks[columns]),
        tally / (cast + 1),
        (cast - tally) / (cast + 3),
        np.log1p(unseen * (tracks["missing"] > 0))[rows],
        (confidences(tracks) * steadiness)[rows],
        np.abs(np.log(heads.sizes[columns] / sizes)),
        np.abs(np.log(heads.persons[columns] * (tracks["sightings"] / tracks["persons"])[rows])),
        np.minimum(heads.persons[columns], 1),
    )
    return rows, columns, np.column_stack(terms)
