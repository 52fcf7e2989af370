"""Programs on OpenVINO. Each is converted from torch once, and kept in the user's cache folder."""

import hashlib
import os
import re
import sys
import tempfile
import threading
import warnings
from contextlib import nullcontext, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from crowd_perception import __version__
from crowd_perception.arrays import Floats
from crowd_perception.runtime import CONCURRENT_PICTURES, Pace, Source
from crowd_perception.weights import networks_in

# OpenVINO reports its use to Intel on import, unless this package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
# Each new shape would leave kernels in two caches, by hundreds of megabytes, and shapes seldom come again.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
import openvino  # noqa: E402

_CORE = openvino.Core()
# Its bindings set up their tables on first use, and deadlock if two threads make them do so at once.
_FIRST_USE = threading.Lock()


class OpenVinoProgram:
    def __init__(self, source: Source, *, exact: bool) -> None:
        fast = source.is_heavy and not exact and has_bf16()
        options: dict[str, object] = {
            "INFERENCE_PRECISION_HINT": "bf16" if fast else "f32",
            "ENABLE_CPU_PINNING": False,
        }
        options |= {"CPU_RUNTIME_CACHE_CAPACITY": 0} | ({} if source.is_heavy else {"INFERENCE_NUM_THREADS": 1})
        self._compiled = lru_cache(2)(partial(_compile, _converted(source), options))
        self._thread, self._lock, self._used = threading.local(), threading.Lock(), False
        if not source.is_heavy:  # now, and not in the middle of a frame
            self._compiled(Pace.SINGLE, None)

    def __call__(self, *inputs: Floats, pace: Pace = Pace.SINGLE) -> list[Any]:
        with self._lock:
            compiled, mine = self._compiled(pace, None if pace is Pace.SINGLE else inputs[0].shape), self._thread
        if getattr(mine, "compiled", None) is not compiled:
            mine.compiled, mine.request = compiled, compiled.create_infer_request()
        arrays = [np.ascontiguousarray(one) for one in inputs]
        with nullcontext() if self._used else _FIRST_USE:
            outputs = list(mine.request.infer(arrays, share_inputs=True, share_outputs=True).values())
            self._used = True
        return outputs

    def fetch(self, output: Any) -> Floats:
        return np.array(output)


def _compile(model: Any, options: dict[str, object], pace: Pace, shape: tuple[int, ...] | None) -> Any:
    """A model of one fixed shape takes 0.1 s to compile, and runs a quarter faster."""
    if shape:
        model = model.clone()
        model.reshape(list(shape))
    # One picture is done soonest on all cores; many are done soonest side by side, on some cores each.
    streams = CONCURRENT_PICTURES if pace is Pace.CONCURRENT else 1
    return _CORE.compile_model(model, "CPU", options | {"NUM_STREAMS": streams})


def run_file(path: Path, inputs: list[Floats]) -> list[Floats]:
    return list(_CORE.compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(inputs).values())


def processor() -> str:
    return str(_CORE.get_property("CPU", "FULL_DEVICE_NAME")).strip()


def has_bf16() -> bool:
    return "BF16" in _CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _converted(source: Source) -> Any:
    networks_in(source.weights)  # names what is wrong with the file
    digest = hashlib.sha256(_code() + source.weights.read_bytes()).hexdigest()[:32]
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "crowd_perception")
    path = root / f"{source.name}-{source.iterations}-{digest}.xml"
    with suppress(RuntimeError):  # not there yet, or damaged
        return _CORE.read_model(path, path.with_suffix(".bin"))
    model = _convert(source)
    with suppress(OSError, RuntimeError):  # without a cache, only the start is slower
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            openvino.save_model(model, Path(scratch, path.name), compress_to_fp16=False)
            for file in sorted(Path(scratch).iterdir()):  # the .xml last
                with file.open("rb") as written:
                    os.fsync(written.fileno())  # aircraft are switched off by pulling the battery
                file.replace(root / file.name)
        return _CORE.read_model(path, path.with_suffix(".bin"))  # as later runs will; it rounds a little otherwise
    return model


def _convert(source: Source) -> Any:
    from crowd_perception.runtime.modules import build

    built = build(source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # OpenVINO traces with torch.jit, which torch has deprecated
        shapes = [[-1 if isinstance(side, str) else side for side in one.shape] for one in built.inputs]
        return openvino.convert_model(built.module, example_input=built.examples(), input=shapes)


@cache
def _code() -> bytes:
    """All that a conversion depends on, but for the weights."""
    files = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return f"{__version__} {openvino.__version__}".encode() + b"".join(
        text for text in files if re.search(rb"\nfrom torch import", text)
    )
