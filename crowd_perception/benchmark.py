"""How fast the pipeline runs on this machine, stage by stage."""

import os
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from crowd_perception.errors import InputError
from crowd_perception.frame import Frame, stamp_at
from crowd_perception.io.recordings import open_footage
from crowd_perception.pipeline import Pipeline
from crowd_perception.runtime import chosen_backend
from crowd_perception.settings import Settings
from crowd_perception.simulation.crowd import PACKED_SIDE
from crowd_perception.simulation.flight import Flight, fly

FPS = 30
_WARM_UP = 14  # frames, in which networks are compiled, and at 30 a second the first two are matched
_PAN = 60  # px each way


def simulated_frames(size: tuple[int, int] = (1920, 1080), people: int = 300) -> Callable[[], Iterator[Frame]]:
    """Gives endless frames of a camera that sways over simulated people who stand."""
    view = size[0] + 2 * _PAN, size[1] + 2 * _PAN
    flight = Flight(packed=people / PACKED_SIDE**2, size=view, height=26, tilt=80, speed=0, frames=1)
    scene = next(fly(flight)).picture

    def frames() -> Iterator[Frame]:
        for index in range(2**62):
            x, y = (_PAN * (1 + np.sin(np.array([0.031, 0.023]) * index))).astype(int)
            yield Frame(scene[y : y + size[1], x : x + size[0]].copy(), stamp_at(index, FPS), index + 1)

    return frames


def measure(frames: Callable[[], Iterable[Frame]], count: int, settings: Settings) -> dict[str, Any]:
    """Two passes: one frame at a time, as a node works, and then several at once, as `analyze` does."""
    pipeline, source, people = Pipeline(settings), iter(frames()), []
    for frame in islice(source, _WARM_UP):
        result = pipeline.process(frame)
    pipeline.seconds.clear()
    started = time.perf_counter()
    for frame in islice(source, count):
        people.append(pipeline.process(frame).density.count)
    if not people:
        raise InputError(f"a benchmark needs more than {_WARM_UP} frames")
    total = time.perf_counter() - started
    del source  # which closes a stream
    stages = {"reading": total - sum(pipeline.seconds.values()), **pipeline.seconds}
    ends = [time.perf_counter() for _ in pipeline.run(islice(frames(), _WARM_UP + count))][_WARM_UP - 1 :]
    return {
        "machine": _machine(settings),
        "picture": "{}x{}".format(*result.density.size),
        "people_in_view": round(float(np.mean(people))),
        "stage_ms": {name: round(1000 * seconds / len(people), 2) for name, seconds in stages.items()},
        "fps_one_at_a_time": round(len(people) / total, 1),
        "fps": round((len(ends) - 1) / (ends[-1] - ends[0]), 1),
        "peak_memory_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000),
    }


def benchmark(source: str | None, count: int, *, fps: float | None, settings: Settings) -> dict[str, Any]:
    frames = open_footage(source, fps=fps, settings=settings).__iter__ if source else simulated_frames()
    return measure(frames, count, settings)


def _machine(settings: Settings) -> str:
    from crowd_perception.runtime.on_openvino import has_bf16, processor

    backend = chosen_backend(settings.runtime)
    fast = {"openvino": "bf16" if has_bf16() else "f32", "cuda": "f16", "torch": "f32"}[backend]
    return (
        f"{processor()}, {os.cpu_count()} cores, {backend} in {fast if settings.runtime.precision == 'auto' else 'f32'}"
    )
