"""Programs on torch, on the CPU or a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from crowd_perception.arrays import Floats
from crowd_perception.runtime import Pace, Source
from crowd_perception.runtime.modules import build


class TorchProgram:
    def __init__(self, source: Source, device: str, *, exact: bool) -> None:
        self.module, self._device, self._is_heavy = build(source).module.to(device), device, source.is_heavy
        self._half = device == "cuda" and source.is_heavy and not exact

    @torch.inference_mode()
    def __call__(self, *inputs: Floats, pace: Pace = Pace.SINGLE) -> list[Any]:
        with _threads(all_cores=self._is_heavy), torch.autocast(self._device, enabled=self._half):
            outputs = self.module(*(torch.tensor(np.ascontiguousarray(one), device=self._device) for one in inputs))
        return [outputs] if isinstance(outputs, torch.Tensor) else list(outputs)

    def fetch(self, output: Any) -> Floats:
        return np.asarray(output.float().cpu())


@contextmanager
def _threads(*, all_cores: bool) -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if all_cores else 1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
