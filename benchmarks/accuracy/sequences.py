"""P-MAE on Mall and Grand Central, from their labels."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from crowd_perception import Settings, open_footage
from crowd_perception.evaluation.forecast import evaluate_forecast
from crowd_perception.io.tables import read_table
from crowd_perception.io.walks import Walks, read_walks
from crowd_perception.training.recipe import Recipe
from crowd_perception.training.run import train

SETS = {"mall": {"scale": 45, "fps": 2}, "grand_central": {"scale": 30}}
HORIZONS = {"mall": [1.5, 4.5], "grand_central": [1.6, 4.8]}
EVERY = {"mall": 2, "grand_central": 8}
VARIANTS = {
    "mall": [("density", 5), ("pictures", 5), ("both", 5), ("both", 3), ("both", 2)],
    "grand_central": [("density", 5), ("density", 3), ("density", 2)],
}


def write_splits(data: Path, work: Path) -> Path:
    if not (root := work / "sequences").exists():
        heads, rows = (
            loadmat(data / "mall/mall_gt.mat")["frame"][0],
            read_table(data / "tracks/grand_central.csv.gz", columns=4),
        )
        for split, chosen in (("train", rows[:, 1] < 3000), ("test", rows[:, 1] >= 3000)):
            for name in SETS:
                (root / split / name).mkdir(parents=True)
            np.savetxt(root / split / "grand_central/walks.csv", rows[chosen], "%.1f", ",")
            (root / split / "mall/points.csv").write_text("image,x,y\n")
        for frame, points in zip(open_footage(data / "mall/mall.mp4"), heads, strict=True):
            folder = root / ("train" if frame.number <= 800 else "test") / "mall"
            cv2.imwrite(str(folder / f"{frame.number}.jpg"), frame.picture)
            with (folder / "points.csv").open("a") as table:
                table.writelines(f"{frame.number}.jpg,{x - 1:.1f},{y - 1:.1f}\n" for x, y in points[0, 0][0])
    return root


def _scores(name: str, runs: list[Walks], weights: str) -> dict[str, dict[str, float]]:
    settings = Settings(forecast={"weights": weights, "horizons": HORIZONS[name]})
    patches, rows = evaluate_forecast(runs, settings, every=EVERY[name])["patches"], {}
    for key, row in patches.items():
        horizon, method = key.split()
        when = "short" if float(horizon) < 2 else "long"
        rows.setdefault(method, {}).update({f"{when}, K = {count}": row[f"p_mae_{count}"] for count in (16, 64)})
    return rows


def shipped_scores(data: Path, work: Path) -> Iterator[dict[str, object]]:
    for name, options in SETS.items():
        runs = read_walks(write_splits(data, work) / "test" / name, **options)
        yield from ({"set": name, "method": method} | row for method, row in _scores(name, runs, "").items())


def ablations(data: Path, work: Path) -> Iterator[dict[str, object]]:
    root = write_splits(data, work)
    for name, variants in VARIANTS.items():
        runs = read_walks(root / "test" / name, **SETS[name])
        source = {"path": name, "noisy": 0, "zoom": (1, 1), **SETS[name]}
        schedule = {"steps": 300, "batch": 8, "optimiser": "soap", "learning_rate": 0.003, "sources": [source]}
        for streams, frames in variants:
            recipe = Recipe(forecaster={"streams": streams, "frames": frames}, forecast=schedule)
            weights = train(recipe, data=root / "train", out=root / f"{name}_{streams}_{frames}")
            yield {"set": name, "streams": streams, "frames": frames} | _scores(name, runs, str(weights))["model"]
