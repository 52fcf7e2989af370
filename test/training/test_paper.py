from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from crowd_perception import Pipeline, Settings
from crowd_perception.architecture import Architecture
from crowd_perception.networks import Networks
from crowd_perception.training.recipe import Recipe, Source
from crowd_perception.training.run import train
from crowd_perception.weights import SHIPPED, architecture_in

CONFIG = Path(__file__).parents[2] / "config"


def test_the_papers_configuration_trains_and_runs(flight, frames, tmp_path, monkeypatch):
    monkeypatch.setattr("crowd_perception.training.run.start_resnet_from_imagenet", lambda _: None)  # no download
    recipe, settings = Recipe.read(CONFIG / "training/paper.yaml"), Settings.read(CONFIG / "paper.yaml")
    short = {"steps": 2, "batch": 1, "crop": 128, "sources": [Source(path=".", held_out=0, gap=(1, 2))]}
    recipe = recipe.model_copy(update={"density": None, "association": recipe.association.model_copy(update=short)})
    weights = train(recipe, data=flight[0].parents[2], out=tmp_path, start=SHIPPED)

    assert architecture_in(weights, Architecture) == recipe.architecture
    torch.manual_seed(recipe.seed)
    before, after = Networks(recipe.architecture), load_file(weights)
    assert sum(parameter.numel() for parameter in before.descriptor.backbone.parameters()) == 23_508_032  # ResNet-50
    for name in ("descriptor.backbone.conv1.conv.weight", "matcher.layers.17.project.weight", "matcher.dustbin.query"):
        assert not torch.equal(after[name], before.state_dict()[name])

    runtime = {"weights": str(weights), "backend": "torch"}
    pipeline = Pipeline(Settings(**settings.model_dump() | {"runtime": runtime}))
    crops = [type(frame)(np.ascontiguousarray(frame.picture[:160, :224]), frame.stamp) for frame in frames[:2]]
    first, second = pipeline.run(crops)
    assert second.density.descriptors.vectors.shape[1] == 256
    assert second.association.entries == pytest.approx(first.density.count + second.association.inflow)
    assert np.array_equal(second.density.motion.to_anchor, np.eye(3))
    for group, names in (
        ("density", ["camera_motion", "descriptor_threshold"]),
        ("association", ["sinkhorn_iterations"]),
    ):
        for name in names:
            assert getattr(getattr(recipe.settings, group), name) == getattr(getattr(settings, group), name)
