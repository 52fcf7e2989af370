"""Train the network of `safety/onsets.py` on the shipped forecaster: python -m tools.fit_onsets DATA OUT

DATA holds the folders of SOURCES, which the model card describes. The jams are simulated here, and go through the
whole pipeline.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import typer
from scipy.spatial import KDTree
from torch import nn

from benchmarks.accuracy.movement import ABOVE, RATE, VALID, ZONE, jam_flight, jam_forecasts, walks_forecasts
from crowd_perception import Pipeline, Settings
from crowd_perception.arrays import Floats
from crowd_perception.forecast.forecaster import DensityForecaster
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import SECOND
from crowd_perception.io.walks import like_our_tracks, read_walks
from crowd_perception.safety import onsets
from crowd_perception.weights import save_networks
from crowd_perception.yaml_model import YamlModel

SOURCES = {"juelich": 0.2, "lyon": 0.2, "walks_waiting": 0.06, "walks_open": 0.2}  # the share of their cells to take
JAM_SEEDS, JAM_SHARE = range(2000, 2120, 2), 1.0
WIDTH, STEPS, BATCH = 48, 40_000, 512


def examples(
    rng: np.random.Generator, places: Sequence[Floats], forecasts: Sequence[Forecast], share: float
) -> Iterator[tuple[Floats, Floats]]:
    """The network's inputs at random cells and thresholds, and whether the onset came."""
    trees = [KDTree(here[np.isfinite(here[:, 0])]) for here in places]
    for forecast in forecasts:
        ahead = trees[round(forecast.stamp / SECOND * RATE) :][: (VALID + ABOVE) * RATE]
        if forecast.reason or len(ahead) < (VALID + ABOVE) * RATE:
            continue
        rows, columns = np.nonzero(np.isfinite(forecast.persons[0]) & (rng.random(forecast.raster.shape) < share))
        around, thresholds = onsets.surroundings(forecast, rows, columns), rng.uniform(*onsets.THRESHOLDS, len(rows))
        if len(asked := onsets.in_question(around, thresholds)):
            centres = forecast.raster.places_of(np.column_stack([columns, rows])[asked])
            counts = np.array([tree.query_ball_point(centres, ZONE / 2, np.inf, return_length=True) for tree in ahead])
            limits = np.round(thresholds[asked] * ZONE**2)  # people come whole
            spells = np.lib.stride_tricks.sliding_window_view(counts >= limits, ABOVE * RATE, axis=0)
            yield onsets.inputs_of(around[asked], limits / ZONE**2), np.asarray(spells.all(axis=2).any(axis=0))


def fit(inputs: Floats, came: Floats) -> nn.Module:
    torch.manual_seed(0)
    x, y = torch.from_numpy(inputs), torch.from_numpy(came).float()
    network = nn.Sequential(
        nn.Linear(x.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(x), (BATCH,))
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.binary_cross_entropy_with_logits(network(x[batch])[:, 0], y[batch]))
        optimiser.step()
        schedule.step()
    return network


def main(data: Path, out: Path) -> None:
    rng, settings = np.random.default_rng(0), Settings()
    pipeline, forecaster, found = Pipeline(settings), DensityForecaster(settings), list[tuple[Floats, Floats]]()
    for seed in JAM_SEEDS:
        found += examples(rng, *jam_forecasts(jam_flight(seed), pipeline), JAM_SHARE)
    for name, share in SOURCES.items():
        for run in read_walks(data / name):
            seen = like_our_tracks(run, rng) if rng.random() < 0.5 else run
            places = [run.at(index / RATE).places for index in range(int(run.duration * RATE))]
            found += examples(rng, places, walks_forecasts(seen, forecaster, onsets.HORIZONS[1:])[1], share)
    inputs, came = map(np.concatenate, zip(*found, strict=True))
    print(f"{len(came)} examples, {came.mean():.0%} of them onsets")
    save_networks({"onsets": fit(inputs, came)}, YamlModel(), out)


if __name__ == "__main__":
    typer.run(main)
