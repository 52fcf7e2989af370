"""The frame network on OpenVINO or on torch."""

import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch

from crowd_perception.arrays import Floats, Ints, Picture
from crowd_perception.density.network import FrameNetwork
from crowd_perception.runtime import chosen_backend, torch_device
from crowd_perception.settings import RuntimeSettings

CONCURRENT_PICTURES = 2


class Output(NamedTuple):
    density: Floats
    log_sizes: Floats
    descriptors_at: Callable[[Ints], Floats]
    """Looks up the (M, D) descriptors of (M, 2) cells.

    The dense descriptors are large, so they stay where they were computed until the thread's next call.
    """


class Backend(Protocol):
    def __call__(self, picture: Picture, *, concurrent: bool) -> Output:
        """Run on a padded picture. `concurrent` says that other threads are doing so too."""


def load_backend(network: FrameNetwork, runtime: RuntimeSettings) -> Backend:
    if chosen_backend(runtime) == "openvino":
        return _OpenVino(network.eval())
    return _Torch(network.eval(), torch_device(runtime))


class _Torch:
    def __init__(self, network: FrameNetwork, device: torch.device) -> None:
        self._network, self._device = network.to(device).requires_grad_(False), device

    def __call__(self, picture: Picture, *, concurrent: bool) -> Output:
        density, sizes, descriptors = (x[0] for x in self._network(torch.from_numpy(picture[None]).to(self._device)))
        return Output(
            density.cpu().numpy(), sizes.cpu().numpy(), lambda at: descriptors[:, at[:, 1], at[:, 0]].T.cpu().numpy()
        )


class _OpenVino:
    def __init__(self, network: FrameNetwork) -> None:
        # OpenVINO reports its use to Intel on import, unless this package cannot be imported.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        import openvino

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # OpenVINO traces with torch.jit, which torch has deprecated
            example = torch.zeros(1, 32, 32, 3, dtype=torch.uint8)
            model = openvino.convert_model(network, example_input=example, input=[1, -1, -1, 3])
        # One picture is done soonest on all cores; many are done soonest side by side, on some cores each.
        options = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
        self._models = {
            concurrent: openvino.Core().compile_model(model, "CPU", options | {"NUM_STREAMS": streams})
            for concurrent, streams in ((False, 1), (True, CONCURRENT_PICTURES))
        }
        self._thread = threading.local()

    def __call__(self, picture: Picture, *, concurrent: bool) -> Output:
        requests: dict[bool, Any] = vars(self._thread).setdefault("requests", {})
        if concurrent not in requests:
            requests[concurrent] = self._models[concurrent].create_infer_request()
        requests[concurrent].start_async(picture[None], share_inputs=True)
        requests[concurrent].wait()
        density, sizes, descriptors = (tensor.data[0] for tensor in requests[concurrent].output_tensors)
        return Output(density.copy(), sizes.copy(), lambda at: descriptors[:, at[:, 1], at[:, 0]].T.copy())
