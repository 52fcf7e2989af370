"""Which processor runs the networks."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from crowd_perception.errors import SettingsError
from crowd_perception.settings import RuntimeSettings


def chosen_backend(runtime: RuntimeSettings) -> str:
    """`runtime.backend`, with `auto` decided."""
    if runtime.backend == "auto":
        return "cuda" if torch.cuda.is_available() else "openvino"
    if runtime.backend == "cuda" and not torch.cuda.is_available():
        raise SettingsError("runtime.backend is cuda, but torch finds no CUDA device")
    return runtime.backend


def torch_device(runtime: RuntimeSettings) -> torch.device:
    return torch.device("cuda" if chosen_backend(runtime) == "cuda" else "cpu")


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """For small networks. More threads would spin between operations, on cores that the density network needs."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
