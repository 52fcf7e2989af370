"""Run a recipe: first the density network, then the descriptors and the matcher on top of it."""

import json
from pathlib import Path

import cv2
import numpy as np
import torch

from crowd_perception.association.network import Matcher
from crowd_perception.density.network import DensityNetwork, DescriptorHead
from crowd_perception.errors import SettingsError
from crowd_perception.training.association_task import AssociationTask
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.density_task import DensityTask
from crowd_perception.training.imagenet import start_from_imagenet
from crowd_perception.training.loop import CHECKPOINT, Worker, fit, joined_worker
from crowd_perception.training.recipe import Recipe, Schedule
from crowd_perception.weights import load_network, networks_in


def train(recipe: Recipe, *, data: Path, out: Path, start: Path | None = None) -> Path:
    """Train from the weights file `start`, or else from ImageNet weights, and return the new weights file.

    A second call with the same `out` resumes.
    """
    if not recipe.density and not (recipe.association and start):
        raise SettingsError("a recipe needs a density task, or an association task and weights to start from")
    torch.manual_seed(recipe.seed)
    cv2.setNumThreads(torch.get_num_threads())
    density, descriptor, matcher = DensityNetwork(), DescriptorHead(), Matcher()
    if start:
        load_network(density, "density", start)
        if "matcher" in networks_in(start):
            load_network(descriptor, "descriptor", start)
            load_network(matcher, "matcher", start)

    with joined_worker() as worker:
        if worker.rank == 0:
            _claim(out, data, start)
        if recipe.density:
            task = DensityTask(density, _corpus(recipe, recipe.density, data, worker), recipe.density.crop)
            if not start and not (out / "density" / CHECKPOINT).exists():
                start_from_imagenet(density, task.examples(np.random.default_rng(recipe.seed), 64)[0])
            weights = fit(task, recipe.density, folder=out / "density", seed=recipe.seed, worker=worker)
            del task  # and its cache of pictures
        if recipe.association:
            corpus = _corpus(recipe, recipe.association, data, worker)
            association = AssociationTask(density, descriptor, matcher, corpus, recipe.association.crop)
            weights = fit(association, recipe.association, folder=out / "association", seed=recipe.seed, worker=worker)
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


def _corpus(recipe: Recipe, schedule: Schedule, data: Path, worker: Worker) -> Corpus:
    return Corpus(schedule.sources, root=data, cache_gb=recipe.cache_gb, rank=worker.rank, processes=worker.processes)
