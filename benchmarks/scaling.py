"""Time and memory against people, pixels and the length of a flight: python -m benchmarks.scaling [HOUR_FPS]."""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from crowd_perception import Frame, Pipeline, Settings
from crowd_perception.analysis import write_results
from crowd_perception.benchmark import measure, simulated_frames
from crowd_perception.frame import stamp_at
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.pose import CameraPose, Location
from crowd_perception.io.stream import Stream
from crowd_perception.simulation.flight import Flight, fly

FULL_HD, ULTRA_HD = (1920, 1080), (3840, 2160)
CASES = [(FULL_HD, 30), (FULL_HD, 300), ((854, 480), 300), (ULTRA_HD, 300), (ULTRA_HD, 3000), (ULTRA_HD, 10_000)]


def case(size: tuple[int, int], people: int) -> dict[str, object]:
    """Large crowds are tiled from a packed one, and are not shrunk."""
    if people <= 300:
        return measure(simulated_frames(size, people), 45, Settings())
    tile = next(fly(Flight(packed=people / 3000, size=(640, 480), height=12.5, tilt=90, speed=0, frames=1))).picture
    scene = np.tile(tile, (5, 7, 1))

    def frames() -> Iterator[Frame]:
        return (Frame(scene[: size[1], 3 * index :][:, : size[0]].copy(), stamp_at(index, 30)) for index in range(99))

    return measure(frames, 24, Settings(density={"max_side": 4096}))


def hour(fps: float) -> None:
    """With a ground position and all result files. The picture is small, as what grows would be the state."""
    size, frames = (480, 272), round(3600 * fps)
    pose = CameraPose(np.array([0, 0, 10.0]), np.diag([1.0, -1, -1]), Lens.of_view(size, 65), 1.6, (48, 11))

    def timed() -> Iterator[Frame]:
        started = time.perf_counter()
        for index, frame in enumerate(islice(simulated_frames(size, 100)(), frames)):
            yield replace(frame, stamp=stamp_at(index, fps), location=Location(pose, ""))
            if (index + 1) % (frames // 6) == 0:
                memory = int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000
                spent, started = time.perf_counter() - started, time.perf_counter()
                print(
                    f"minute {60 * (index + 1) // frames}: {6000 * spent / frames:.1f} ms a frame, {memory:.0f} MB",
                    flush=True,
                )

    settings = Settings(density={"auto_zoom": False})
    with tempfile.TemporaryDirectory() as out:
        results = Pipeline(settings).run(timed())
        write_results(
            results, Stream.open("udp://simulated"), Path(out), settings=settings, video=False, progress=False
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        hour(float(sys.argv[1]))
    for one in () if sys.argv[1:] else CASES:
        with ProcessPoolExecutor(1) as fresh:
            print(fresh.submit(case, *one).result(), flush=True)
