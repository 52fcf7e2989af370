"""MCME and MPPR of the centroids, beside those of Mean Shift run on our own heads."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.stage import DensityStage
from crowd_perception.errors import InputError
from crowd_perception.flow.finder import PAPER_SIZE, CentroidFinder
from crowd_perception.flow.mean_shift import default_bandwidth, mean_shift
from crowd_perception.settings import Settings

LEAST_PEOPLE, MOST_HEADS = 20, 4000
PATCH, PATCHES = 150, 1000


def mcme(found: Floats, truth: Floats) -> float:
    """The mean distance of the pairs in which one is the other's nearest, over the diagonal; 1 if nothing is found."""
    if not len(found):
        return 1.0
    distances = cdist(found, truth)
    paired = (distances == distances.min(axis=0)) | (distances == distances.min(axis=1, keepdims=True))
    return float(distances[paired].mean() / np.hypot(*PAPER_SIZE))


def mppr(found: Floats, truth: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """Precision and recall of the random patches that hold a centroid."""
    corners = rng.uniform(0, PAPER_SIZE, (PATCHES, 1, 2))
    ours, true = (
        np.any(np.all((points >= corners) & (points < corners + PATCH), axis=2), axis=1) for points in (found, truth)
    )
    return (ours & true).sum() / max(ours.sum(), 1), (ours & true).sum() / max(true.sum(), 1)


def at_paper_size(points: Floats, picture: Picture) -> Floats:
    return np.asarray(points * PAPER_SIZE / picture.shape[1::-1])


def score_centroids(pictures: Iterable[tuple[Picture, Floats]], settings: Settings) -> dict[str, Any]:
    """Each comes with its true heads, whose Mean Shift centres at the default bandwidth are the truth."""
    stage, finder, rows = DensityStage(settings), CentroidFinder(settings), defaultdict(list)
    for index, (picture, labels) in enumerate(pictures):
        if len(labels) < LEAST_PEOPLE:
            continue
        heads, labels = stage.estimate(picture).heads, at_paper_size(labels, picture)
        places, persons = at_paper_size(heads.positions, picture), heads.persons
        if max(len(labels), len(places)) > MOST_HEADS:
            raise InputError(f"picture {index + 1}: Mean Shift takes at most {MOST_HEADS:,} heads")
        truth = mean_shift(labels, default_bandwidth(labels))
        bandwidth = max(default_bandwidth(places, persons), 8.0) if len(places) else 8.0
        peaks, heights = (
            finder.in_picture(picture) if finder.reads_pictures else finder.among(places, persons, bandwidth)
        )
        methods = {
            "model": peaks[heights >= settings.flow.threshold],
            "mean_shift": mean_shift(places, bandwidth, persons),
        }
        for method, found in methods.items():
            rows[method].append([mcme(found, truth), *mppr(found, truth, np.random.default_rng(index))])
    if not rows:
        raise InputError(f"no picture shows {LEAST_PEOPLE} people or more")
    means = {method: (np.mean(found, axis=0) * [1, 100, 100]).round(4).tolist() for method, found in rows.items()}
    scores = {method: dict(zip(("mcme", "precision", "recall"), row, strict=True)) for method, row in means.items()}
    return {"pictures": len(rows["model"]), **scores["model"], "methods": scores}
