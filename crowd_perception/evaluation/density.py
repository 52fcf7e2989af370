"""Count error on labelled pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from crowd_perception.density.stage import DensityStage
from crowd_perception.io.datasets import Clip
from crowd_perception.settings import Settings


@dataclass(frozen=True)
class DensityScores:
    pictures: int
    mean_truth: float
    mae: float
    rmse: float
    bias: float
    """Mean of count minus truth."""


def evaluate_density(clips: Sequence[Clip], settings: Settings) -> DensityScores:
    """Score every frame of `clips`, with unlabelled regions painted grey."""
    stage, pictures = DensityStage(settings), [frame for clip in clips for frame in clip.frames]
    truths = np.array([len(picture.heads) for picture in pictures])
    errors = np.array([stage.estimate(picture.read()).map.count for picture in tqdm(pictures, unit="picture")]) - truths
    return DensityScores(
        pictures=len(pictures),
        mean_truth=float(truths.mean()),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt(np.square(errors).mean())),
        bias=float(errors.mean()),
    )
