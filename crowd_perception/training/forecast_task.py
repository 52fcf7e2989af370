"""Teach the forecaster how crowds move on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.architecture import ForecasterShape
from crowd_perception.arrays import Floats
from crowd_perception.errors import InputError
from crowd_perception.forecast.inputs import CELL, MEMORY, density_of, past_maps, prior_maps
from crowd_perception.forecast.network import Forecaster
from crowd_perception.geometry.raster import Raster
from crowd_perception.io.walks import Walks, like_our_tracks, read_walks
from crowd_perception.tracking.walkers import Walkers
from crowd_perception.training import augment
from crowd_perception.training.corpus import is_held_out
from crowd_perception.training.loop import Task
from crowd_perception.training.recipe import Source

SIDE = 32  # cells
HORIZONS = (1.0, 1.5, 2.0, 2.0, 2.0, 3.0), (4.0, 4.5, 5.0, 5.0, 5.0, 7.0, 10.0, 10.0, 12.0)  # one of each in an example
SSIM_WEIGHT, L2_WEIGHT = 0.06, 0.2
VALIDATION_EXAMPLES = 200
PATCHES = 8, 16, 32  # cells
_THIN = 0.2  # persons/m²
_SHORTEST = 4.0  # s
_HALF = SIDE * CELL / 2


def ssim(first: Tensor, second: Tensor) -> Tensor:
    """Of (B, C, H, W) maps of persons/m², in squares of 4 × 4 cells."""
    a, b, ab, squares = (functional.avg_pool2d(x, 4) for x in (first, second, first * second, first**2 + second**2))
    return (2 * a * b + 0.01) / (a**2 + b**2 + 0.01) * (2 * (ab - a * b) + 0.03) / (squares - a**2 - b**2 + 0.03)


def forecast_loss(density: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """The paper's SSIM and L2, and the absolute error that forecasts are scored by, each for a person.

    That error is least if lone walkers, whose place is unsure, vanish. So in thin crowds patch counts weigh in.
    """
    density, truth = functional.leaky_relu(density, 0.05) * known, truth * known
    errors = ((density - truth).abs() + L2_WEIGHT * (density - truth) ** 2).sum((2, 3))
    errors = errors + 16 * SSIM_WEIGHT * (1 - ssim(density, truth)).sum((2, 3))
    thin = 1 / (1 + (truth.sum((2, 3)) / (known.sum((2, 3)) + 1) / _THIN) ** 2)
    for side in PATCHES:
        errors = errors + thin * functional.avg_pool2d(density - truth, side, divisor_override=1).abs().sum((2, 3))
    return (errors / (truth.sum((2, 3)).amax(1, keepdim=True) + 40)).mean()


class ForecastTask(Task):
    def __init__(self, network: Forecaster, shape: ForecasterShape, sources: Sequence[Source], root: Path) -> None:
        super().__init__(shape)
        self.forecaster, self.shape, self.sources = network, shape, sources
        self.runs, self.held_out = list[list[Walks]](), list[list[Walks]]()
        for source in sources:
            runs = read_walks(root / source.path, scale=source.scale, fps=source.fps)
            runs = [run for run in runs if run.duration > _SHORTEST]
            spared = [len(runs) > 1 and is_held_out(run.name, source.held_out) for run in runs]
            if all(spared):
                raise InputError(f"{root / source.path}: has no run of over {_SHORTEST:g} s to train on")
            self.runs.append([run for run, out in zip(runs, spared, strict=True) if not out])
            self.held_out.append([run for run, out in zip(runs, spared, strict=True) if out])
        self._noisy: dict[int, Walks] = {}

    def networks(self) -> dict[str, nn.Module]:
        return {"forecaster": self.forecaster}

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        shares = np.array([source.share for source in self.sources])
        chosen = rng.choice(len(shares), count, p=shares / shares.sum())
        truth, known, *inputs = self.batch([self._example(rng, self.sources[i], self.runs[i]) for i in chosen])
        return forecast_loss(self.forecaster(*inputs), truth, known)

    def validate(self) -> dict[str, float]:
        """The absolute error as a share of that of the warped density, on each source's held-out runs."""
        scores = {}
        for source, runs in zip(self.sources, self.held_out, strict=True):
            if runs:
                rng = np.random.default_rng(0)
                examples = [self._example(rng, source, runs) for _ in range(VALIDATION_EXAMPLES)]
                truth, known, *inputs = self.batch(examples)
                guesses = self.forecaster(*inputs).relu(), inputs[1][:, :, 0]
                ours, warped = (((guess - truth).abs() * known).sum() for guess in guesses)
                scores[f"error {source.path}"] = float(ours / warped.clamp(1e-6))
        return scores

    def _example(self, rng: np.random.Generator, source: Source, runs: Sequence[Walks]) -> list[Floats]:
        """The truth, where it is known, and the network's inputs."""
        run = seen = runs[int(rng.integers(len(runs)))]
        if rng.random() < source.noisy and not run.pictures:
            if id(run) not in self._noisy:
                self._noisy[id(run)] = like_our_tracks(run, np.random.default_rng(len(run.rows)))
            seen = self._noisy[id(run)]
        horizons = [run.period * max(1, round(rng.choice(choices) / run.period)) for choices in HORIZONS]
        time = run.period * rng.integers(1, max(2, int((run.duration - horizons[0]) / run.period)))
        history = seen.history(time, MEMORY if rng.random() < 0.8 else int(rng.integers(2, MEMORY)))
        places, middle = history[-1].places, run.box.mean(axis=0)
        centre = places[rng.integers(len(places))] + rng.normal(0, 2, 2) if len(places) else middle
        spare = (np.ptp(run.box, axis=0) / 2 + 1 - _HALF).clip(0) + rng.uniform(0, 0.5, 2)
        centre = centre.clip(middle - spare, middle + spare)

        raster, futures = Raster(centre - _HALF, CELL, (SIDE, SIDE)), [run.at(time + one) for one in horizons]
        pictures = [] if self.shape.streams == "density" else [run.pictures_at(time, raster, self.shape.frames)]
        if not run.pictures:  # nothing says which way is up
            angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else np.pi / 2 * rng.integers(4)
            zoom = augment.log_uniform(rng, *source.zoom)
            view = augment.view_matrix(centre, size=0, zoom=zoom, angle=angle, mirror=rng.random() < 0.5)
            history, futures = _through_window(rng, history, view), [one.moved(view) for one in futures]
            raster = Raster(np.full(2, -_HALF), CELL, (SIDE, SIDE))
        in_view = raster.covered(history[-1].outline)
        return [
            np.array([density_of(one, raster) for one in futures]),
            np.array([np.minimum(3 * in_view, 1) * (time + horizon <= run.duration) for horizon in horizons]),
            past_maps(history, raster, self.shape.frames),
            prior_maps(history, raster, horizons),
            *pictures,
        ]


def _through_window(rng: np.random.Generator, history: list[Walkers], view: Floats) -> list[Walkers]:
    """As a camera would have seen them that shows at most the raster, and may be flying."""
    flying = rng.random() < 0.3
    sides = rng.uniform(0.6, 1, 2) * (_HALF - 1) if flying else np.full(2, _HALF - 0.5)
    speed, shown = rng.normal(0, 0.7, 2) * flying, []
    ground = shapely.polygons(history[-1].moved(view).outline)
    for ago, one in enumerate(reversed(history)):
        middle, places = -ago * speed, one.places @ view[:2, :2].T + view[:2, 2]
        kept = (np.abs(places - middle) < sides).all(axis=1)
        if flying or not ago:
            outline = shapely.get_coordinates(shapely.clip_by_rect(ground, *middle - sides, *middle + sides))
        if not len(outline):
            break
        shown.append(
            Walkers(one.stamp, places[kept], one.velocities[kept] @ view[:2, :2].T, one.persons[kept], outline)
        )
    return shown[::-1] or [history[-1].moved(view)]
