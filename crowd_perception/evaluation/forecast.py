"""The error of density forecasts, beside that of two baselines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from tqdm import tqdm

from crowd_perception.arrays import Floats
from crowd_perception.errors import InputError
from crowd_perception.forecast.forecaster import DensityForecaster, raster_for
from crowd_perception.forecast.inputs import MEMORY, SIGMA
from crowd_perception.geometry.raster import Raster
from crowd_perception.io.walks import Walks
from crowd_perception.settings import Settings

GRID = 0.25  # m
PATCHES = 1, 4, 16, 64
METHODS = "model", "persistence", "constant_velocity"


def evaluate_forecast(
    runs: Sequence[Walks], settings: Settings, *, inputs: Sequence[Walks] = (), every: int = 1
) -> dict[str, Any]:
    """Forecast at each `every`-th whole second, from `inputs` if they are given and else from the runs themselves."""
    forecaster, horizons = DensityForecaster(settings), settings.forecast.horizons
    pairs = list(zip(runs, inputs or runs, strict=True))
    sums = {
        run.name: _sums(forecaster, run, seen, horizons, every) for run, seen in tqdm(pairs, unit="run", disable=None)
    }
    document: dict[str, Any] = {"horizons": {}, "runs": {}, "patches": {}}
    columns = [f"p_{kind}_{count}" for count in PATCHES for kind in ("mae", "mse")]
    for index, horizon in enumerate(horizons):
        if scored := {name: found[index] for name, found in sums.items() if found[index, 0, 1] > 0}:
            errors = {name: found[:, 0] / found[:, 1] for name, found in scored.items()}
            total, key = np.sum(list(scored.values()), axis=0), f"{horizon:g}"
            document["horizons"][key] = _named(np.mean(list(errors.values()), axis=0))
            document["runs"] |= {f"{name} {key}": _named(error) for name, error in errors.items()}
            for method, row in zip(METHODS, total[:, 3:] / total[:, 2:3], strict=True):
                document["patches"][f"{key} {method}"] = dict(zip(columns, row.round(4).tolist(), strict=True))
    if not document["horizons"]:
        raise InputError(f"no run lasts over {1 + horizons[0]:g} s")
    return document


def _named(errors: Floats) -> dict[str, float]:
    return dict(zip(METHODS, errors.round(4).tolist(), strict=True))


def _sums(forecaster: DensityForecaster, run: Walks, seen: Walks, horizons: Sequence[float], every: int) -> Floats:
    """For each horizon and method: |error|, truth and forecasts, then each patch count's |error| and its square."""
    sums, raster = np.zeros((len(horizons), len(METHODS), 3 + 2 * len(PATCHES))), raster_for(run.box)
    edges = [low + GRID * np.arange(1 + max(1, np.ceil((high - low) / GRID))) for low, high in run.box.T]
    across, down = (_resampling(raster, axis, edges[axis]) for axis in (0, 1))
    parts = [[_patch_shares(axis, round(count**0.5)) for axis in edges] for count in PATCHES]

    def drawn(places: Floats) -> Floats:
        return np.asarray(gaussian_filter(np.histogramdd(places, edges)[0].T, SIGMA / GRID, mode="constant"))

    for time in np.arange(1, (run.duration - horizons[0]) // run.step + 1)[::every] * run.step:
        history, shape = seen.history(time, MEMORY), forecaster.shape
        pictures = None if shape.streams == "density" else seen.pictures_at(time, raster, shape.frames)
        now, forecasts = history[-1], forecaster(history, raster, horizons, pictures)
        for index, horizon in enumerate(horizons):
            if time + horizon <= run.duration:
                truth, ours = drawn(run.at(time + horizon).places), (down @ forecasts[index] @ across.T).clip(0)
                for method, guess in enumerate((ours, drawn(now.places), drawn(seen.straight_on(time, horizon)))):
                    patches = [np.abs(y @ (guess - truth) @ x.T) for x, y in parts]
                    means = [np.mean(errors**power) for errors in patches for power in (1, 2)]
                    sums[index, method] += [np.abs(guess - truth).sum(), truth.sum(), 1, *means]
    return sums


def _resampling(raster: Raster, axis: int, edges: Floats) -> Floats:
    """The Lanczos matrix from the raster's densities to the persons between `edges`, along one axis."""
    centres = (edges[:-1] + GRID / 2 - raster.corner[axis]) / raster.cell_size - 0.5
    offsets = centres[:, None] - np.arange(raster.shape[1 - axis])
    weights = np.sinc(offsets) * np.sinc(offsets / 3) * (np.abs(offsets) < 3)
    return np.asarray(GRID * weights / weights.sum(axis=1, keepdims=True))


def _patch_shares(edges: Floats, count: int) -> Floats:
    """(count, cells) how much of each cell lies in each of `count` equal strips."""
    strips = np.linspace(edges[0], edges[-1], count + 1)[:, None]
    return np.asarray((np.minimum(strips[1:], edges[1:]) - np.maximum(strips[:-1], edges[:-1])).clip(0) / GRID)
