"""Count error and localisation on labelled pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree
from tqdm import tqdm

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.stage import DensityStage
from crowd_perception.io.labels import Clip
from crowd_perception.settings import Settings

HIT_RADIUS = 8.0  # px
SURE_HEAD = 0.5  # persons


@dataclass(frozen=True)
class DensityScores:
    pictures: int
    mean_truth: float
    mae: float
    rmse: float
    bias: float
    """Mean of count minus truth."""
    doubtful: int
    """Pictures that were flagged. They are scored like the others."""
    precision: float
    """Of the heads that hold SURE_HEAD persons, over all pictures, in per cent like the next two."""
    recall: float
    f1: float


def hits(truth: Floats, found: Floats) -> int:
    """The most pairs, one to one, of a true and a found head within HIT_RADIUS of each other."""
    near = KDTree(truth).sparse_distance_matrix(KDTree(found), HIT_RADIUS, output_type="coo_matrix")
    near.data += 1  # or a distance of 0 would be no entry
    return int(np.count_nonzero(maximum_bipartite_matching(near.tocsr()) >= 0))


def pictures_of(clips: Sequence[Clip], *, every: int = 1) -> Iterable[tuple[Picture, Floats]]:
    pictures = tqdm([frame for clip in clips for frame in clip.frames[::every]], unit="picture", disable=None)
    return ((picture.read(), picture.heads) for picture in pictures)


def score_pictures(pictures: Iterable[tuple[Picture, Floats]], settings: Settings) -> DensityScores:
    """Each comes with its true heads."""
    stage, rows = DensityStage(settings), []
    for picture, heads in pictures:
        estimate = stage.estimate(picture)
        found = estimate.heads.positions[estimate.heads.persons >= SURE_HEAD]
        rows.append((len(heads), estimate.map.count, len(found), hits(heads, found), estimate.doubts > 0))
    truths, counts, founds, right, doubtful = np.array(rows).T
    errors = counts - truths
    return DensityScores(
        pictures=len(rows),
        mean_truth=float(truths.mean()),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt(np.square(errors).mean())),
        bias=float(errors.mean()),
        doubtful=int(doubtful.sum()),
        precision=float(100 * right.sum() / max(founds.sum(), 1)),
        recall=float(100 * right.sum() / max(truths.sum(), 1)),
        f1=float(200 * right.sum() / max(founds.sum() + truths.sum(), 1)),
    )
