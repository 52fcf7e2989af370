"""Teach the density network where people are, and the size head how tall."""

from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.grid import DENSITY_STRIDE, DESCRIPTOR_STRIDE, pixels_to_cells
from crowd_perception.density.maps import pad_picture, without_haze
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.io.labels import LabelledPicture
from crowd_perception.networks import Networks
from crowd_perception.training import augment
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.loop import Task
from crowd_perception.training.recipe import Schedule

HEAD_SIGMA = 3.0  # px
PATCH_WEIGHTS = {8: 0.5, 32: 1.0}  # side of a patch in cells: weight of its count error
SIZE_WEIGHT = 0.3
HEIGHT_PER_SPACING = 3.0  # in a packed crowd


def density_target(heads: Floats, size: int) -> Floats:
    """A (size/4, size/4) map on which each head inside the picture adds a Gaussian of sum 1."""
    cells = pixels_to_cells(heads[inside(heads, (size, size))], DENSITY_STRIDE)
    offsets = np.arange(size // DENSITY_STRIDE) - cells[:, :, None]
    bells = np.exp(np.maximum(-0.5 * (offsets * DENSITY_STRIDE / HEAD_SIGMA) ** 2, -30)).astype(np.float32)
    bells /= bells.sum(axis=2, keepdims=True)
    return np.asarray(bells[:, 1].T @ bells[:, 0])


def size_target(heads: Floats, sizes: Floats | None, size: int) -> Floats:
    """A (size/8, size/8) map of the logarithm of each person's height at their head, and 0 elsewhere."""
    target = np.zeros((size // DESCRIPTOR_STRIDE,) * 2, np.float32)
    if sizes is not None:
        shown = inside(heads, (size, size))
        x, y = pixels_to_cells(heads[shown], DESCRIPTOR_STRIDE).round().astype(int).clip(0, len(target) - 1).T
        target[y, x] = np.log(sizes[shown].clip(2))
    return target


def size_loss(sizes: Tensor, target: Tensor) -> Tensor:
    known = target > 0
    return (((sizes - target).abs() * known).sum((1, 2)) / (known.sum((1, 2)) + 8).sqrt()).mean()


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
    def __init__(self, networks: Networks, corpus: Corpus, schedule: Schedule, *, sized: bool) -> None:
        """`sized` says whether the size head is trained already."""
        super().__init__(networks.architecture)
        self.density, self.size, self.corpus = networks.density, networks.size, corpus
        self.crop, self.bf16 = schedule.crop, schedule.bf16
        self.sized = sized or corpus.tells_sizes
        self._spacings: dict[Path, Floats] = {}

    def networks(self) -> dict[str, nn.Module]:
        return {"density": self.density} | ({"size": self.size} if self.sized else {})

    def examples(self, rng: np.random.Generator, count: int) -> list[Tensor]:
        """(count, crop, crop, 3) pictures, their density targets and their size targets."""
        return self.batch(self._example(rng) for _ in range(count))

    def _example(self, rng: np.random.Generator) -> tuple[Picture, Floats, Floats]:
        source, clip = self.corpus.draw(rng)
        labelled = clip.frames[rng.integers(len(clip.frames))]
        picture, zoom = self.corpus.picture(labelled), augment.log_uniform(rng, *source.zoom)
        places, share = labelled.heads, 1.0
        if rng.random() >= source.on_people:
            places, share = self.corpus.suspects.get(labelled.path, places), source.on_suspects
        centre = augment.random_centre(rng, picture, places, span=self.crop / zoom, on_people=share)
        angle = rng.normal(0, 0.15) if rng.random() < 0.4 else 0.0
        matrix = augment.view_matrix(centre, size=self.crop, zoom=zoom, angle=angle, mirror=rng.random() < 0.5)
        view = augment.enlarged_view(rng, picture, matrix, self.crop)
        heads, sizes = (
            transform(matrix, labelled.heads),
            self._packed_sizes(labelled) if source.packed else labelled.sizes,
        )
        return (
            view,
            density_target(heads, self.crop),
            size_target(heads, None if sizes is None else zoom * sizes, self.crop),
        )

    def _packed_sizes(self, labelled: LabelledPicture) -> Floats | None:
        if labelled.path not in self._spacings and len(labelled.heads) > 3:
            self._spacings[labelled.path] = KDTree(labelled.heads).query(labelled.heads, [2, 3, 4])[0].mean(axis=1)
        return HEIGHT_PER_SPACING * self._spacings[labelled.path] if len(labelled.heads) > 3 else None

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        pictures, densities, sizes = self.examples(rng, count)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            density, features = self.density(pictures)
            log_sizes = self.size(features)
        return density_loss(density, densities) + SIZE_WEIGHT * size_loss(log_sizes, sizes)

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
