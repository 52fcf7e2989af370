"""Teach the density network where people are."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.grid import DENSITY_STRIDE, pixels_to_cells
from crowd_perception.density.maps import pad_picture, without_haze
from crowd_perception.density.network import DensityNetwork
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.training import augment
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.loop import Task

HEAD_SIGMA = 3.0  # px
PATCH_WEIGHTS = {8: 0.5, 32: 1.0}  # side of a patch in cells: weight of its count error


def density_target(heads: Floats, size: int) -> Floats:
    """A (size/4, size/4) map on which each head inside the picture adds a Gaussian of sum 1."""
    cells = pixels_to_cells(heads[inside(heads, (size, size))], DENSITY_STRIDE)
    offsets = np.arange(size // DENSITY_STRIDE) - cells[:, :, None]
    bells = np.exp(np.maximum(-0.5 * (offsets * DENSITY_STRIDE / HEAD_SIGMA) ** 2, -30)).astype(np.float32)
    bells /= bells.sum(axis=2, keepdims=True)
    return np.asarray(bells[:, 1].T @ bells[:, 0])


def density_loss(density: Tensor, target: Tensor) -> Tensor:
    """Poisson deviance of each cell plus the absolute count error of patches, for (B, H, W) maps.

    Crowded pictures weigh less a person, or a few of them would drown out all the sparse ones.
    """
    deviance = density - target + torch.xlogy(target, target) - target * (density + 1e-8).log()
    loss = deviance.sum((1, 2))
    for side, weight in PATCH_WEIGHTS.items():
        patch_errors = functional.avg_pool2d(density - target, side, divisor_override=1)
        loss = loss + weight * patch_errors.abs().sum((1, 2))
    people = (target + density.detach()).sum((1, 2)) / 2  # the truth alone would reward counting low
    return (loss / (people + 8).sqrt()).mean()


class DensityTask(Task):
    def __init__(self, network: DensityNetwork, corpus: Corpus, crop: int) -> None:
        super().__init__()
        self.density, self.corpus, self.crop = network, corpus, crop

    def networks(self) -> dict[str, nn.Module]:
        return {"density": self.density}

    def examples(self, rng: np.random.Generator, count: int) -> tuple[Tensor, Tensor]:
        """(count, crop, crop, 3) pictures and their target maps."""
        pictures, targets = zip(*(self._example(rng) for _ in range(count)), strict=True)
        return torch.from_numpy(np.stack(pictures)), torch.from_numpy(np.stack(targets))

    def _example(self, rng: np.random.Generator) -> tuple[Picture, Floats]:
        source, clip = self.corpus.draw(rng)
        labelled = clip.frames[rng.integers(len(clip.frames))]
        picture, zoom = self.corpus.picture(labelled), augment.log_uniform(rng, *source.zoom)
        centre = augment.random_centre(rng, picture, labelled.heads, span=self.crop / zoom, on_people=source.on_people)
        angle = rng.normal(0, 0.15) if rng.random() < 0.4 else 0.0
        matrix = augment.view_matrix(centre, size=self.crop, zoom=zoom, angle=angle, mirror=rng.random() < 0.5)
        view = augment.degrade(rng, augment.render_view(picture, matrix, self.crop))
        return view, density_target(transform(matrix, labelled.heads), self.crop)

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        pictures, targets = self.examples(rng, count)
        return density_loss(self.density(pictures.to(self.device))[0], targets.to(self.device))

    def validate(self) -> dict[str, float]:
        """The count MAE of each source's held-out pictures."""
        scores = {}
        for source, clips in zip(self.corpus.sources, self.corpus.validation, strict=True):
            stills = [clip.frames[len(clip.frames) // 2] for clip in clips]
            if errors := [abs(self._count(still.read()) - len(still.heads)) for still in stills]:
                scores[f"MAE {source.path}"] = float(np.mean(errors))
        return scores

    def _count(self, picture: Picture) -> float:
        density = self.density(torch.from_numpy(pad_picture(picture)[None]).to(self.device))[0]
        return float(without_haze(density[0].cpu().numpy()).sum())
