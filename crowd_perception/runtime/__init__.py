"""Trained networks as functions of arrays, on whichever processor runs them.

torch takes a second and some hundred megabytes to load, so nothing here imports it until it is needed.
"""

import ctypes
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal, Protocol

from crowd_perception.arrays import Floats
from crowd_perception.errors import SettingsError
from crowd_perception.settings import RuntimeSettings, Settings
from crowd_perception.weights import networks_in

CONCURRENT_PICTURES = 2


class Pace(Enum):
    SINGLE = auto()
    """The next input may have any shape."""
    STEADY = auto()
    """Many inputs of this shape follow, one at a time."""
    CONCURRENT = auto()
    """The same, from CONCURRENT_PICTURES threads."""


@dataclass(frozen=True)
class Source:
    """What a program is made from."""

    name: Literal["frame", "look", "matcher", "centroid", "forecaster"]
    weights: Path
    iterations: int = 0
    """Of Sinkhorn, for the matcher."""

    @property
    def is_heavy(self) -> bool:
        """The others run in f32 on one thread: more would only spin, on cores that this one needs."""
        return self.name == "frame"


class Program(Protocol):
    def __call__(self, *inputs: Floats, pace: Pace = Pace.SINGLE) -> list[Any]:
        """The outputs stay where they were computed, until the thread's next call. `fetch` them, or parts of them."""

    def fetch(self, output: Any) -> Floats:
        """A copy in main memory."""


def load_program(source: Source, runtime: RuntimeSettings) -> Program:
    backend = chosen_backend(runtime)
    if backend == "openvino":
        from crowd_perception.runtime.on_openvino import OpenVinoProgram

        return OpenVinoProgram(source, exact=runtime.precision == "f32")
    from crowd_perception.runtime.on_torch import TorchProgram

    return TorchProgram(source, "cuda" if backend == "cuda" else "cpu", exact=runtime.precision == "f32")


def sources_of(settings: Settings) -> list[Source]:
    """Of every program that a pipeline runs."""
    path = settings.runtime.weights_path
    return [
        Source("frame", path),
        *[Source("look", path)] * ("look" in networks_in(path)),
        Source("matcher", path, settings.association.sinkhorn_iterations),
        Source("centroid", settings.flow.weights_path),
        Source("forecaster", settings.forecast.weights_path),
    ]


def chosen_backend(runtime: RuntimeSettings) -> str:
    """`runtime.backend`, with `auto` decided."""
    if runtime.backend == "auto":
        return "cuda" if _has_cuda() else "openvino"
    if runtime.backend == "cuda" and not _has_cuda():
        raise SettingsError("runtime.backend is cuda, but torch finds no CUDA device")
    return runtime.backend


def _has_cuda() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
