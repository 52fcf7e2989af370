"""The paper's centroid networks, each trained briefly, beside the shipped one."""

import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from crowd_perception import Settings
from crowd_perception.evaluation.density import pictures_of
from crowd_perception.evaluation.flow import score_centroids
from crowd_perception.flow.finder import PAPER_SIZE, CentroidFinder
from crowd_perception.io.datasets import read_dataset
from crowd_perception.training.recipe import Recipe
from crowd_perception.training.run import train

SOURCES = [{"path": "shanghaitech/part_B/train_data", "held_out": 0}, {"path": "visdrone/train", "held_out": 0}]
SCHEDULE = {"steps": 200, "batch": 6, "learning_rate": 0.002, "sources": SOURCES}


def _milliseconds(finder: CentroidFinder) -> float:
    heads, picture = (
        np.random.default_rng(0).uniform(0, PAPER_SIZE, (300, 2)),
        np.zeros((*PAPER_SIZE[::-1], 3), np.uint8),
    )
    for _ in range(3):
        started = time.process_time()
        finder.in_picture(picture) if finder.reads_pictures else finder.among(heads, np.ones(300), 150)
    return 1000 * (time.process_time() - started)


def compare(data: Path, work: Path) -> Iterator[dict[str, object]]:
    """On each fourth picture of ShanghaiTech B."""
    clips, weights = read_dataset(data / "shanghaitech/part_B/test_data")[::4], {("shared", "sbmo"): ""}
    for backbone, form in product(("fcn", "mobilecount"), ("sbso", "sbmo", "dbmo")):
        recipe = Recipe(centroids={"backbone": backbone, "form": form}, flow=SCHEDULE)
        weights[backbone, form] = str(train(recipe, data=data, out=work / "forms" / f"{backbone}_{form}"))
    for (backbone, form), path in weights.items():
        settings = Settings(flow={"weights": path} | ({"threshold": 2 / 3} if path else {}))
        scores = score_centroids(pictures_of(clips), settings)["methods"]["model"]
        yield {"backbone": backbone, "form": form, **scores, "ms": _milliseconds(CentroidFinder(settings))}
