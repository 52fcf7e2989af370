"""Rate, latency and memory of the nodes under a camera that is faster than they are.

After `make build`, with the workspace sourced: python benchmarks/nodes.py FRAMES_OR_VIDEO
"""

import os
import re
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
import rclpy

from crowd_perception import open_footage
from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.topics import IMAGE, TRACKS
from crowd_perception.ros import graph
from crowd_perception.ros.processes import install_prefix, running_nodes, stay_on_this_machine
from crowd_perception.ros.wiring import Output, subscribe

FPS, FRAMES = 30, 300


def megabytes(pid: int) -> list[float]:
    """Its peak resident size, and its present one with shared pages divided among those who share them."""
    text = Path(f"/proc/{pid}/status").read_text() + Path(f"/proc/{pid}/smaps_rollup").read_text()
    return [int(re.findall(rf"{name}:\s*(\d+)", text)[0]) / 1000 for name in ("VmHWM", "Pss")]


def measure(images: list[np.ndarray], *, composed: bool) -> None:
    node, ages = rclpy.create_node("camera", namespace="benchmark"), []
    camera = Output(node, IMAGE, depth=1)
    subscribe(node, TRACKS, lambda tracks: ages.append(time.time_ns() - stamp_of(tracks.header.stamp)), 5)

    def send(image: np.ndarray, seconds: float) -> None:
        until = time.monotonic() + seconds
        camera.send(image_fields(image, time.time_ns()))
        while (left := until - time.monotonic()) > 0:
            rclpy.spin_once(node, timeout_sec=left)

    with running_nodes("benchmark", composed=composed, viewers=False) as processes:
        while len(ages) < 3:
            send(images[0], 0.5)
        ages.clear()
        started = time.monotonic()
        for image in images:
            send(image, 1 / FPS)
        rate, memory = len(ages) / (time.monotonic() - started), np.array([megabytes(one.pid) for one in processes])
    median, late = np.percentile(ages, [50, 95]) * 1000 / SECOND
    print(f"composed={composed}: {rate:.1f} frames/s, age {median:.0f} ms (95 %: {late:.0f} ms)")
    print(f"  peak MB {memory[:, 0].round()} = {memory[:, 0].sum():.0f}; proportional {memory[:, 1].sum():.0f}")
    node.destroy_node()


if __name__ == "__main__":
    stay_on_this_machine()
    os.environ.update(graph.describe(install_prefix() / "share" / graph.PACKAGE).environment("replay"))
    rclpy.init()
    recorded = [frame.picture for frame in islice(open_footage(sys.argv[1], fps=FPS), FRAMES)]
    measure(recorded, composed=True)
    measure(recorded, composed=False)
