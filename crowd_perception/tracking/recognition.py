"""Which of the people in view are those who were remembered there.

Heads are above the ground, so from another viewpoint they are all shifted, by up to a few times their height.
Neighbours are shifted alike, and so a match is judged by how many neighbours have one with the same shift.
"""

import numpy as np

from crowd_perception.arrays import Floats, Ints, Mask
from crowd_perception.tracking.assignment import best_pairs, nearest_points
from crowd_perception.tracking.table import USUAL_LIKENESS, Table, likeness

_NEAREST, _KEPT, _NEIGHBOURS, _ROUNDS = 24, 6, 8, 3
# Lengths are in a person's heights.
_REACH, _USUAL_SHIFT, _SAME_SHIFT = 4.0, 0.3, 0.15
_BEND = 0.07  # by how much the shifts of two people may differ, for each unit of length between them
# In the log odds.
_PRIOR, _LOOK, _SHIFT, _SUPPORT, _LIKELY = 0.3, 3.0, 0.5, 9.0, -1.0
_STRANGER = 0.12, 3.0  # looks differ if 1 - likeness exceeds the first, plus the second times that of the usual match


def recognise(remembered: Table, tracks: Table) -> tuple[Ints, Ints, Mask]:
    """Pairs of rows of the two tables, and which tracks have a partner or may yet get one."""
    places, sizes = remembered["position"], remembered["size"][:, None]
    distances, nearest = nearest_points(places, tracks["position"], _NEAREST)
    alike = likeness(remembered["look"][:, None], tracks["look"][nearest])
    alone = _PRIOR + _LOOK * alike - _SHIFT * np.log1p((distances / (_USUAL_SHIFT * sizes)) ** 2)
    # Two who were seen at the same time are two people.
    alone[(distances > _REACH * sizes) | (tracks["born"][nearest] <= remembered["seen"][:, None])] = -np.inf
    best = np.argsort(-alone, axis=1)[:, :_KEPT]
    nearest, alike, alone = (np.take_along_axis(values, best, axis=1) for values in (nearest, alike, alone))

    odds = _with_support(alone, shifts=tracks["position"][nearest] - places[:, None], places=places, sizes=sizes)
    rows, ranks = np.nonzero(odds > 0)
    found, matched = best_pairs(rows, nearest[rows, ranks], odds[rows, ranks])
    # From the same side as before, people look very like themselves, and a stranger on somebody's spot stands out.
    unlike = 1 - USUAL_LIKENESS - likeness(remembered["look"][found], tracks["look"][matched])
    same = unlike <= _STRANGER[0] + _STRANGER[1] * np.median(unlike) if len(found) else np.zeros(0, bool)
    odds[found] = -np.inf
    return found[same], matched[same], np.isin(np.arange(len(tracks)), np.r_[matched[same], nearest[odds > _LIKELY]])


def _with_support(alone: Floats, *, shifts: Floats, places: Floats, sizes: Floats) -> Floats:
    """Raise the (N, K) log odds of matches, with their (N, K, 2) shifts, by what each one's neighbours say."""
    apart, neighbours = (values[:, 1:] for values in nearest_points(places, places, 1 + _NEIGHBOURS))
    shifts = (shifts @ [1, 1j]).astype(np.complex64)
    differences = np.abs(shifts[:, :, None, None] - shifts[neighbours][:, None])
    agreement = np.exp(-0.5 * (differences / (_SAME_SHIFT * sizes + _BEND * apart)[:, None, :, None]) ** 2)
    odds = alone + 3  # at first everybody's best guesses are heard, however far off
    for _ in range(_ROUNDS):
        beliefs = np.exp(odds) / (1 + np.exp(odds).sum(axis=1, keepdims=True))
        odds = alone + _SUPPORT * np.einsum("nkmj,nmj->nk", agreement, beliefs[neighbours]) / max(apart.shape[1], 3)
    return odds
