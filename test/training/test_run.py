import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from safetensors.torch import load_file

from crowd_perception import DensityStage, Settings
from crowd_perception.errors import SettingsError, WeightsError
from crowd_perception.training.association_task import AssociationTask
from crowd_perception.training.density_task import DensityTask
from crowd_perception.training.recipe import Recipe
from crowd_perception.training.run import train
from crowd_perception.weights import SHIPPED

SOURCES = [{"path": ".", "held_out": 0, "gap": [1, 2]}]
SCHEDULE = {"sources": SOURCES, "steps": 4, "batch": 2, "learning_rate": 1e-4, "crop": 128, "checkpoint_every": 2}
RECIPE = {"density": SCHEDULE | {"sources": [SOURCES[0] | {"on_suspects": 0.5}]}, "association": SCHEDULE}


@pytest.mark.parametrize(("task", "optimiser"), [(DensityTask, "soap"), (AssociationTask, "adam")])
def test_a_resumed_run_ends_where_an_unbroken_one_does(flight, tmp_path, monkeypatch, task, optimiser):
    recipe = Recipe(**{name: schedule | {"optimiser": optimiser} for name, schedule in RECIPE.items()})

    def run(name):
        return load_file(train(recipe, data=flight[0].parents[2], out=tmp_path / name, start=SHIPPED))

    unbroken, forward, steps = run("unbroken"), task.forward, []

    def stopped_at_step_4(self, *arguments):
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return forward(self, *arguments)

    monkeypatch.setattr(task, "forward", stopped_at_step_4)
    with pytest.raises(KeyboardInterrupt):
        run("resumed")
    torch.testing.assert_close(run("resumed"), unbroken)
    assert len(steps) == 4 + 2
    shipped = load_file(SHIPPED)
    for name in ("density.head.weight", "descriptor.fine.weight", "matcher.dustbin.query", "look.layers.0.weight"):
        assert not torch.equal(unbroken[name], shipped[name])


def test_a_finished_run_is_not_passed_off_as_another(flight, tmp_path):
    data = flight[0].parents[2]
    train(Recipe(**RECIPE), data=data, out=tmp_path, start=SHIPPED)
    with pytest.raises(SettingsError, match="holds a run"):
        train(Recipe(density=SCHEDULE), data=data, out=tmp_path)
    for checkpoint in tmp_path.glob("*/checkpoint.safetensors"):
        os.utime(checkpoint, (0, 0))
    with pytest.raises(SettingsError, match="finished before"):
        train(Recipe(**RECIPE), data=data, out=tmp_path, start=SHIPPED)
    with pytest.raises(WeightsError, match="another density network"):
        train(Recipe(**RECIPE | {"density": SCHEDULE | {"steps": 5}}), data=data, out=tmp_path, start=SHIPPED)


def test_two_processes_under_torchrun_make_weights_that_count(flight, frames, results, tmp_path):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(RECIPE))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()
    arguments = ["train", tmp_path / "recipe.yaml", "--data", flight[0].parents[2], "--out", tmp_path]
    subprocess.run(
        [sys.executable, *torchrun, "-m", "--", "crowd_perception", *arguments, "--start", "shipped"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""},
        check=True,
        timeout=300,
    )
    log = (tmp_path / "association/log.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in log] == [2, 4]
    stage = DensityStage(Settings(runtime={"weights": str(tmp_path / "association/weights.safetensors")}))
    assert stage.estimate(frames[0].picture).map.count == pytest.approx(results[0].density.count, rel=0.3)


@pytest.mark.parametrize(
    "name", sorted(path.name for path in (Path(__file__).parents[2] / "config/training").iterdir())
)
def test_the_recipes_are_valid(name):
    recipe = Recipe.read(Path(__file__).parents[2] / "config/training" / name)
    assert (recipe.density or recipe.flow or recipe.forecast).sources
