"""HOTA, MOTA and IDF1 from TrackEval, with a 20 px box on every head, as MovingDroneCrowd++ scores them."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.tracking.result import HEAD_BOX

with contextlib.redirect_stdout(io.StringIO()):  # it prints notices, which would spoil JSON output
    from trackeval import metrics

    _METRICS = metrics.HOTA(), metrics.CLEAR(), metrics.Identity()

People: TypeAlias = tuple[Ints, Floats]
"""The (N,) identities and (N, 2) heads of a frame."""
Tally: TypeAlias = list[dict[str, Any]]
"""TrackEval's counts for one clip, a dictionary a metric."""


@dataclass(frozen=True)
class TrackingScores:
    """Percentages."""

    hota: float
    det_a: float
    ass_a: float
    mota: float
    idf1: float


def tally_clip(truth: Sequence[People], tracked: Sequence[People]) -> Tally:
    data: dict[str, Any] = {
        "num_timesteps": len(truth),
        "similarity_scores": [_overlaps(true[1], found[1]) for true, found in zip(truth, tracked, strict=True)],
    }
    for side, frames in (("gt", truth), ("tracker", tracked)):
        every = np.concatenate([ids for ids, _ in frames])
        names = np.unique(every)
        data[f"{side}_ids"] = [np.searchsorted(names, ids) for ids, _ in frames]
        data[f"num_{side}_ids"], data[f"num_{side}_dets"] = len(names), len(every)
    return [metric.eval_sequence(data) for metric in _METRICS]


def combine(tallies: Sequence[Tally]) -> TrackingScores:
    """Pool clips as TrackEval does, by their detections."""
    pooled: dict[str, Any] = {}
    for metric, clips in zip(_METRICS, zip(*tallies, strict=True), strict=True):
        pooled |= metric.combine_sequences(dict(enumerate(clips)))
    return TrackingScores(*(100 * float(np.mean(pooled[name])) for name in ("HOTA", "DetA", "AssA", "MOTA", "IDF1")))


def _overlaps(first: Floats, second: Floats) -> Floats:
    """(N, M) intersection over union of equal squares around the heads."""
    across, down = ((HEAD_BOX - np.abs(first[:, None, axis] - second[:, axis])).clip(0) for axis in (0, 1))
    return np.asarray(across * down / (2 * HEAD_BOX**2 - across * down))
