"""Run a recipe: the density network and then the matcher on top of it, or the centroid network, or the forecaster."""

import json
from pathlib import Path

import cv2
import numpy as np
import torch

from crowd_perception.density.resnet import ResNetDescriptors
from crowd_perception.errors import SettingsError
from crowd_perception.flow.network import centroid_network
from crowd_perception.forecast.network import Forecaster
from crowd_perception.networks import Networks
from crowd_perception.training.association_task import AssociationTask
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.density_task import DensityTask
from crowd_perception.training.flow_task import FlowTask
from crowd_perception.training.forecast_task import ForecastTask
from crowd_perception.training.imagenet import start_from_imagenet, start_resnet_from_imagenet
from crowd_perception.training.loop import CHECKPOINT, Worker, fit, joined_worker, steps_done
from crowd_perception.training.recipe import Recipe, Schedule
from crowd_perception.training.suspects import find_suspects
from crowd_perception.weights import SHIPPED, SHIPPED_FLOW, SHIPPED_FORECAST, load_network


def train(recipe: Recipe, *, data: Path, out: Path, start: Path | None = None) -> Path:
    """Train from the weights file `start`, or else from ImageNet weights, and return the new weights file.

    A second call with the same `out` resumes.
    """
    if sum(map(bool, (recipe.density or recipe.association, recipe.flow, recipe.forecast))) != 1:
        raise SettingsError("a recipe needs density and association tasks, or a flow task, or a forecast task")
    if not start and recipe.association and not recipe.density:
        raise SettingsError("an association task needs a density task, or weights to start from")
    if not start and recipe.density and any(source.on_suspects for source in recipe.density.sources):
        raise SettingsError("on_suspects needs weights to start from")
    _refuse_new_data(recipe, data, out)
    torch.manual_seed(recipe.seed)
    cv2.setNumThreads(torch.get_num_threads())
    with joined_worker() as worker:
        if worker.rank == 0:
            _claim(out, data, start)
        if schedule := recipe.flow:
            network = centroid_network(recipe.centroids)
            if start:
                load_network(network, "centroid", SHIPPED_FLOW if start == SHIPPED else start)
            corpus = _corpus(recipe, schedule, data, worker)
            flow = FlowTask(network, recipe.centroids, corpus, schedule.crop, recipe.settings)
            return fit(flow, schedule, folder=out / "flow", seed=recipe.seed, worker=worker)
        if schedule := recipe.forecast:
            forecaster = Forecaster(recipe.forecaster)
            if start:
                load_network(forecaster, "forecaster", SHIPPED_FORECAST if start == SHIPPED else start)
            forecast = ForecastTask(forecaster, recipe.forecaster, schedule.sources, data)
            return fit(forecast, schedule, folder=out / "forecast", seed=recipe.seed, worker=worker)
        return _train_counting(recipe, data, out, start, worker)


def _train_counting(recipe: Recipe, data: Path, out: Path, start: Path | None, worker: Worker) -> Path:
    networks = Networks(recipe.architecture)
    trained = networks.load(start) if start else set()
    if schedule := recipe.density:
        corpus, folder = _corpus(recipe, schedule, data, worker), out / "density"
        task = DensityTask(networks, corpus, schedule, sized="size" in trained)
        if not start and not (folder / CHECKPOINT).exists():
            start_from_imagenet(networks.density, task.examples(np.random.default_rng(recipe.seed), 64)[0])
        task.to(worker.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        corpus.favour(find_suspects(networks.density, corpus, folder / f"suspects{worker.rank}.safetensors"))
        weights = fit(task, schedule, folder=folder, seed=recipe.seed, worker=worker)
        trained |= task.networks().keys()
        del task, corpus  # and its cache of pictures
    if schedule := recipe.association:
        corpus, folder = _corpus(recipe, schedule, data, worker), out / "association"
        fresh = "descriptor" not in trained and not (folder / CHECKPOINT).exists()
        if fresh and isinstance(networks.descriptor, ResNetDescriptors):
            start_resnet_from_imagenet(networks.descriptor)
        association = AssociationTask(networks, corpus, schedule.crop, recipe.settings, sized="size" in trained)
        weights = fit(association, schedule, folder=folder, seed=recipe.seed, worker=worker)
    return weights


def _claim(out: Path, data: Path, start: Path | None) -> None:
    """Refuse to resume a run that began from other data or weights."""
    note, origin = (
        out / "origin.json",
        json.dumps({"data": str(data.resolve()), "start": start and str(start.resolve())}),
    )
    if any(out.glob(f"*/{CHECKPOINT}")) and note.exists() and note.read_text() != origin:
        raise SettingsError(f"{out}: holds a run that began from {note.read_text()}; choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    note.write_text(origin)


def _refuse_new_data(recipe: Recipe, data: Path, out: Path) -> None:
    """A run that has finished would give its old weights again, as if they knew the new labels."""
    schedules = {name: getattr(recipe, name) for name in ("density", "association", "flow", "forecast")}
    finished = [name for name, one in schedules.items() if one and steps_done(out / name) >= one.steps]
    if len(finished) == sum(map(bool, schedules.values())):
        ended = max((out / name / CHECKPOINT).stat().st_mtime for name in finished)
        roots = {data / source.path for name in finished for source in schedules[name].sources}
        for path in (path for root in roots for path in (root, *root.rglob("*"))):
            if path.is_file() and path.stat().st_mtime > ended and out.resolve() not in path.resolve().parents:
                raise SettingsError(f"{out}: this run finished before {path} was changed; choose another folder")


def _corpus(recipe: Recipe, schedule: Schedule, data: Path, worker: Worker) -> Corpus:
    return Corpus(schedule.sources, root=data, cache_gb=recipe.cache_gb, rank=worker.rank, processes=worker.processes)
