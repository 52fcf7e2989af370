"""Our rate beside YOLO11n with BoT-SORT, and beside the paper's configuration in plain torch, on the same frames.

python -m benchmarks.peer VIDEO. Ultralytics is AGPL and never a dependency: install it, torchvision, psutil and
the peers of benchmarks/accuracy/requirements.txt, with --no-deps.
The others' weights are random, which takes the same time.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=tempfile.mkdtemp())

import numpy as np
import supervision
import torch
import trackers
from ultralytics.nn.tasks import DetectionModel

from crowd_perception import Pipeline, Settings, open_footage
from crowd_perception.association.graph import build_graph
from crowd_perception.association.transport import Matching
from crowd_perception.density.network import FrameNetwork
from crowd_perception.density.result import Density, Heads
from crowd_perception.networks import Networks
from crowd_perception.runtime.on_openvino import has_bf16, openvino
from crowd_perception.training.recipe import Recipe

PAPER = Path(__file__).parents[1] / "config/training/paper.yaml"
FRAMES = 60


def rate(results: Iterable[object]) -> float:
    ends = [time.perf_counter() for _ in results][9:]
    return (len(ends) - 1) / (ends[-1] - ends[0])


class FromPixels(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network = DetectionModel("yolo11n.yaml", verbose=False).eval().fuse(verbose=False)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.network((pictures.flatten(2) / 255).unflatten(2, (-1, 3)).permute(0, 3, 1, 2))[0]


def yolo_with_botsort(video: str, heads: list[Heads], precision: str) -> Iterable[object]:
    """Like ours, the network works a frame ahead on two streams. The tracker gets our heads as boxes, with no NMS."""
    frames = islice(open_footage(video), FRAMES)
    height, width = next(iter(open_footage(video))).picture.shape[:2]
    example = torch.zeros(1, height + -height % 32, width + -width % 32, 3, dtype=torch.uint8)
    network = FromPixels().eval()
    network(example)  # its first pass makes the anchors, which a trace must find ready
    model = openvino.convert_model(network, example_input=example, input=list(example.shape))
    options = {"INFERENCE_PRECISION_HINT": precision, "NUM_STREAMS": 2, "ENABLE_CPU_PINNING": False}
    queue, tracker = (
        openvino.AsyncInferQueue(openvino.compile_model(model, "CPU", options), 2),
        trackers.BoTSORTTracker(),
    )
    for frame, found in zip(frames, heads, strict=False):
        queue.start_async(np.pad(frame.picture, ((0, -height % 32), (0, -width % 32), (0, 0)))[None])
        boxes = np.hstack([found.positions - 20, found.positions + 20])
        yield tracker.update(supervision.Detections(boxes, confidence=np.minimum(found.persons, 1)), frame.picture)
    queue.wait_all()


@torch.inference_mode()
def paper_seconds(picture: np.ndarray, frame: Density) -> float:
    """One frame's descriptors, and its matching. `frame` has the descriptors that the paper's threshold keeps."""
    recipe = Recipe.read(PAPER)
    networks, kept, started = Networks(recipe.architecture).eval(), frame.descriptors, time.perf_counter()
    padded = np.pad(picture, ((0, -len(picture) % 16), (0, -picture.shape[1] % 16), (0, 0)))
    FrameNetwork(networks.density, networks.size, networks.descriptor)(torch.from_numpy(padded[None]))
    graph = build_graph(
        (kept.positions,) * 2, (kept.persons,) * 2, motion=np.eye(3), size=frame.size, neighbours=8, all_pairs=True
    )
    vectors = torch.randn(2, len(kept), recipe.architecture.width)
    Matching(networks.matcher, recipe.settings.association.sinkhorn_iterations)(*vectors, *map(torch.from_numpy, graph))
    return time.perf_counter() - started


def main(video: str) -> None:
    for precision in ("bf16", "f32")[not has_bf16() :]:
        pipeline, heads = Pipeline(Settings(runtime={"precision": "f32" if precision == "f32" else "auto"})), []
        ours = rate(
            heads.append(result.density.heads) for result in pipeline.run(islice(open_footage(video), 3 * FRAMES))
        )
        peer = rate(yolo_with_botsort(video, heads, precision))
        print(
            f"{precision}: ours {ours:.1f} frames/s, YOLO11n with BoT-SORT {peer:.1f}, ratio {ours / peer:.1f}",
            flush=True,
        )
    first = next(iter(open_footage(video)))
    density = Pipeline(Settings(density=Recipe.read(PAPER).settings.density)).process(first).density
    seconds = paper_seconds(first.picture, density)
    print(f"The paper's configuration: {seconds:.1f} s a frame, with {len(density.descriptors)} descriptors")


if __name__ == "__main__":
    main(sys.argv[1])
