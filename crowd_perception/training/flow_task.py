"""Teach a centroid network where Mean Shift would put the centres of the true heads."""

from pathlib import Path

import cv2
import numpy as np
from torch import Tensor, nn

from crowd_perception.architecture import CentroidShape
from crowd_perception.arrays import Floats
from crowd_perception.density.stage import DensityStage
from crowd_perception.evaluation.flow import at_paper_size
from crowd_perception.flow.finder import CELLS_IN_BANDWIDTH, PAPER_SIGMA, PAPER_SIZE
from crowd_perception.flow.mean_shift import default_bandwidth, mean_shift
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.raster import Raster
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.settings import Settings
from crowd_perception.training import augment
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.loop import Task

SIDE = 24  # cells
_MOST_HEADS = 400  # more are thinned out, as Mean Shift is quadratic
_VALIDATION_EXAMPLES = 64


def heat_target(centres: Floats, shape: tuple[int, int], sigma: float) -> Floats:
    """A Gaussian of height 1 on each centre."""
    down, across = (np.exp(-0.5 * ((np.arange(shape[1 - axis]) - centres[:, [axis]]) / sigma) ** 2) for axis in (1, 0))
    return np.asarray(down.T @ across, np.float32)


class FlowTask(Task):
    def __init__(self, network: nn.Module, shape: CentroidShape, corpus: Corpus, crop: int, settings: Settings) -> None:
        super().__init__(shape)
        self.centroid, self.shape, self.corpus, self.crop = network, shape, corpus, crop
        self._density = DensityStage(settings) if shape.backbone == "shared" else None
        self._heads: dict[Path, tuple[Floats, Floats, Floats]] = {}

    def networks(self) -> dict[str, nn.Module]:
        return {"centroid": self.centroid}

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        return self._loss(rng, [self.corpus.draw(rng)[1] for _ in range(count)])

    def validate(self) -> dict[str, float]:
        return {
            f"loss {source.path}": float(self._loss(np.random.default_rng(0), clips[:_VALIDATION_EXAMPLES]))
            for source, clips in zip(self.corpus.sources, self.corpus.validation, strict=True)
            if clips
        }

    def _loss(self, rng: np.random.Generator, clips: list[Clip]) -> Tensor:
        """The paper's squared error, of both maps in the MO forms."""
        example = self._of_heads if self._density else self._of_picture
        inputs, targets = self.batch(example(rng, clip.frames[rng.integers(len(clip.frames))]) for clip in clips)
        maps: Tensor = self.centroid(inputs)
        return 100 * (maps - targets[:, : maps.shape[1]]).square().mean()

    def _of_heads(self, rng: np.random.Generator, labelled: LabelledPicture) -> tuple[Floats, Floats]:
        """From the heads that the density network finds, with all its errors, at the default bandwidth or less."""
        if labelled.path not in self._heads and self._density:
            heads = self._density.estimate(picture := labelled.read()).heads
            sized = at_paper_size(labelled.heads, picture), at_paper_size(heads.positions, picture), heads.persons
            self._heads[labelled.path] = sized
        truth, places, persons = self._heads[labelled.path]
        if min(len(truth), len(places)) < 2:
            return np.zeros((SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), np.float32)
        view = augment.view_matrix(
            np.zeros(2), size=0, zoom=1, angle=rng.uniform(0, 2 * np.pi), mirror=rng.random() < 0.5
        )
        view = np.diag([augment.log_uniform(rng, 0.7, 1.4), 1, 1]) @ view
        truth, places = transform(view, rng.permutation(truth)[:_MOST_HEADS]), transform(view, places)
        some = rng.permutation(len(places))[:_MOST_HEADS]
        true_bandwidth, bandwidth = (
            max(default_bandwidth(truth), 20),
            max(default_bandwidth(places[some], persons[some]), 20),
        )
        if rng.random() < 0.4:
            true_bandwidth = bandwidth = augment.log_uniform(rng, 40, 120)
        cell = bandwidth / CELLS_IN_BANDWIDTH
        raster = Raster((places.mean(axis=0) + rng.choice(places)) / 2 - cell * SIDE / 2, cell, (SIDE, SIDE))
        centres = raster.cells_of(mean_shift(truth, true_bandwidth))
        return raster.gathered(places, persons), heat_target(centres, raster.shape, 1.0).clip(0, 1)

    def _of_picture(self, rng: np.random.Generator, labelled: LabelledPicture) -> tuple[Floats, Floats]:
        picture = self.corpus.picture(labelled)
        heads = rng.permutation(at_paper_size(labelled.heads, picture))
        centres = mean_shift(some, max(default_bandwidth(some), 20)) if len(some := heads[:_MOST_HEADS]) else heads
        picture = cv2.resize(picture, PAPER_SIZE, interpolation=cv2.INTER_AREA)
        middle = augment.random_centre(rng, picture, heads, span=self.crop, on_people=0.5)
        view, shape = augment.view_matrix(middle, size=self.crop, zoom=1, mirror=rng.random() < 0.5), (self.crop,) * 2
        maps = [
            gain * heat_target(transform(view, one), shape, PAPER_SIGMA) for gain, one in ((1, centres), (0.2, heads))
        ]
        return augment.render_view(picture, view, self.crop), np.array(maps)
