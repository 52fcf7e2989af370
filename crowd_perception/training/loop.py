"""The optimisation loop: resumable, and parallel under torchrun."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn
from tqdm import tqdm

from crowd_perception.arrays import Floats
from crowd_perception.errors import WeightsError
from crowd_perception.training.recipe import Schedule
from crowd_perception.training.soap import Soap
from crowd_perception.weights import save_networks
from crowd_perception.yaml_model import YamlModel

CHECKPOINT = "checkpoint.safetensors"
WARM_UP_STEPS = 200
DECAY_SHARE = 0.6


class Task(nn.Module, ABC):
    """Networks together with the data and the loss that train them."""

    def __init__(self, architecture: YamlModel) -> None:
        super().__init__()
        self.architecture = architecture

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def batch(self, examples: Iterable[Sequence[Floats]]) -> list[Tensor]:
        """Each part of the examples, stacked on the device."""
        return [torch.from_numpy(np.stack(part)).to(self.device) for part in zip(*examples, strict=True)]

    @abstractmethod
    def networks(self) -> dict[str, nn.Module]:
        """What belongs in the weights file, by name."""

    @abstractmethod
    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        """The loss on `count` random examples."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Scores on held-out data."""


@dataclass(frozen=True)
class Worker:
    """This process's place among those that train together."""

    rank: int
    processes: int
    device: torch.device


@contextmanager
def joined_worker() -> Iterator[Worker]:
    """Join the other processes of a torchrun, if there are any."""
    cuda = torch.cuda.is_available()
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if cuda else torch.device("cpu")
    if not distributed.is_torchelastic_launched():
        yield Worker(0, 1, device)
        return
    if cuda:
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if cuda else "gloo")
    try:
        yield Worker(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        distributed.destroy_process_group()


def learning_rate(schedule: Schedule, step: int) -> float:
    """Rises, holds, then falls in a line to zero. Until the fall begins, a run can be lengthened at no loss."""
    rise = (step + 1) / min(WARM_UP_STEPS, schedule.steps)
    fall = (schedule.steps - step) / (DECAY_SHARE * schedule.steps)
    return schedule.learning_rate * min(rise, 1.0, fall)


def fit(task: Task, schedule: Schedule, *, folder: Path, seed: int, worker: Worker) -> Path:
    """Train to `schedule.steps`, from the checkpoint in `folder` if there is one. Return the weights file."""
    folder.mkdir(parents=True, exist_ok=True)
    task.to(worker.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    parameters = [parameter for parameter in task.parameters() if parameter.requires_grad]
    optimiser = _optimiser(task, schedule)
    checkpoint, weights = folder / CHECKPOINT, folder / "weights.safetensors"
    done = _restore(checkpoint, task, optimiser) if checkpoint.exists() else 0
    loss_of = nn.parallel.DistributedDataParallel(task) if worker.processes > 1 else task
    count, losses = max(1, schedule.batch // worker.processes), []

    steps = range(done + 1, schedule.steps + 1)
    progress = tqdm(steps, folder.name, schedule.steps, initial=done, unit="step", disable=worker.rank > 0 or None)
    for step in progress:
        for group, share in zip(optimiser.param_groups, (1, schedule.backbone_share), strict=True):
            group["lr"] = share * learning_rate(schedule, step - 1)
        _set_training(task, settled=step > (1 - schedule.settled) * schedule.steps)
        # Seeding by the step makes a resumed run draw the examples that an unbroken one would.
        loss = loss_of(np.random.default_rng([seed, step, worker.rank]), count)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 5.0, error_if_nonfinite=True)
        optimiser.step()
        losses.append(loss.item())

        last = step == schedule.steps
        if worker.rank == 0 and (last or step % schedule.checkpoint_every == 0):
            save_networks(task.networks(), task.architecture, weights)
            _store(checkpoint, task, optimiser, step)
            record = {"step": step, "loss": float(np.mean(losses))}
            losses.clear()
            if last or step % schedule.validate_every < schedule.checkpoint_every:
                with torch.no_grad():
                    record |= task.eval().validate()
                progress.write(", ".join(f"{name} {value:.5g}" for name, value in record.items()))
            progress.set_postfix(loss=record["loss"])
            with (folder / "log.jsonl").open("a") as log:
                print(json.dumps(record), file=log)
    return weights


def steps_done(folder: Path) -> int:
    with suppress(OSError, SafetensorError), safe_open(folder / CHECKPOINT, "pt") as file:
        return int(file.get_tensor("step"))
    return 0


def _optimiser(task: Task, schedule: Schedule) -> torch.optim.Optimizer:
    """With two groups of parameters: those of a separate backbone come second."""
    free = {name: parameter for name, parameter in task.named_parameters() if parameter.requires_grad}
    groups = [{"params": [free[name] for name in free if (".backbone." in name) == second]} for second in (False, True)]
    if schedule.optimiser == "soap":
        return Soap(groups)
    return torch.optim.AdamW(groups, weight_decay=0.02, betas=(0.9, 0.99), fused=True)


def _set_training(task: Task, *, settled: bool) -> None:
    """Under batch statistics a picture's count depends on the rest of its batch, which it will not in use."""
    for module in task.modules():
        module.training = not (settled and isinstance(module, nn.BatchNorm2d))


def _store(path: Path, task: Task, optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"task.{key}": tensor for key, tensor in task.state_dict().items()} | {"step": torch.tensor(step)}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": tensor for name, tensor in moments.items()}
    partial = path.with_suffix(".partial")
    save_file({key: tensor.cpu().contiguous() for key, tensor in tensors.items()}, partial)
    partial.replace(path)


def _restore(path: Path, task: Task, optimiser: torch.optim.Optimizer) -> int:
    try:
        tensors = load_file(path)
        fixed = {name: value for name, value in task.named_parameters() if not value.requires_grad}
        if not all(torch.equal(value.cpu(), tensors[f"task.{name}"]) for name, value in fixed.items()):
            raise WeightsError(f"{path}: trained on top of another density network; move its folder away to redo it")
        task.load_state_dict({key[5:]: tensor for key, tensor in tensors.items() if key.startswith("task.")})
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise WeightsError(
            f"{path}: not a checkpoint of this task; give the weights beside it as --start, with a new --out"
        ) from error
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    state = optimiser.state_dict()
    for key, tensor in tensors.items():
        if key.startswith("optimiser."):
            _, index, name = key.split(".")
            # The fused optimiser needs each moment laid out in memory like its parameter.
            moment = torch.empty_like(parameters[int(index)]).copy_(tensor) if name.startswith("exp_avg") else tensor
            state["state"].setdefault(int(index), {})[name] = moment
    optimiser.load_state_dict(state)
    return int(tensors["step"])
