"""Positions and densities on the map."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas
import pedpy
import shapely

from crowd_perception import Pipeline, Settings, open_footage
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.io.tables import read_table
from crowd_perception.safety.view import View
from crowd_perception.simulation.bag import ORIGIN, write_bag
from crowd_perception.simulation.flight import Flight, fly

VIEWS = (10, 45), (10, 90), (25, 60), (40, 75), (60, 45), (60, 90)  # height, tilt
DENSITIES = 1, 2, 4, 6
ZONE = shapely.box(-4, -3, 4, 3)


def position_errors(work: Path, seed: int) -> Iterator[dict[str, object]]:
    """True heads, through the poses that exact telemetry in a bag gives."""
    for index, (height, tilt) in enumerate(VIEWS):
        flight = Flight(seed=seed + index, people=600, frames=4, height=height, tilt=tilt)
        if not (bag := work / f"exact_{height}_{tilt}").exists():
            write_bag(flight, bag)
        errors = {"stature known, m": [], "unknown, m": []}
        for shot, frame in zip(fly(flight), open_footage(bag), strict=True):
            pose: CameraPose = frame.location.pose
            for found, places in zip(
                errors.values(),
                (pose.to_ground(shot.heads, shot.head_heights), pose.places_of(shot.heads)),
                strict=True,
            ):
                found += list(np.linalg.norm(places - shot.places, axis=1))
        yield {"height": height, "tilt": tilt} | {name: np.median(found) for name, found in errors.items()}


def zone_errors(work: Path, seed: int, weights: str) -> Iterator[dict[str, object]]:
    """The whole pipeline on 1080p, with 0.5 m of GPS drift and 1° of noise. Errors of the mean density, in per cent."""
    corners = to_wgs84(shapely.get_coordinates(ZONE), ORIGIN)[:, ::-1].tolist()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "zone.json").write_text(json.dumps({"type": "Polygon", "coordinates": [corners]}))
        pipeline = Pipeline(Settings(runtime={"weights": weights}, safety={"zones": f"{scratch}/zone.json"}))
    rows: dict[tuple[int, int], dict[str, object]] = {view: {"height": view[0], "tilt": view[1]} for view in VIEWS}
    for index, ((height, tilt), density) in enumerate(product(VIEWS, DENSITIES)):
        flight = Flight(
            seed=seed + index, packed=density, frames=6, fps=2.5, size=(1920, 1080), height=height, tilt=tilt, speed=0.5
        )
        if not (bag := work / f"noisy_{height}_{tilt}_{density}").exists():
            write_bag(flight, bag, gps_drift=0.5, attitude_noise=1)
        found = np.mean([result.safety.zones[0].density for result in pipeline.run(open_footage(bag))])
        rows[height, tilt][f"{density}/m²"] = 100 * (found / density - 1)
    yield from rows.values()


def against_pedpy(runs: Sequence[Path]) -> Iterator[dict[str, object]]:
    """True positions at each fifth second. Σ|ours − PedPy| ÷ Σ PedPy over the cells, in per cent."""
    for path in runs:
        _, times, *xy = read_table(path, columns=4).T
        places, moments = np.column_stack(xy), np.unique(times)[::20]
        low, high = np.floor(places.min(axis=0)) - 2, np.ceil(places.max(axis=0)) + 2
        area, differences = shapely.box(*low, *high), np.zeros(2)
        for here in (places[times == moment] for moment in moments):
            view = View(area.buffer(3, join_style="mitre"), here, np.ones(len(here)), 0.5)
            (column, row), (width, height) = (2 * low - view.corner).astype(int), (2 * (high - low)).astype(int)
            (reference,) = pedpy.compute_density_profile(
                data=pandas.DataFrame({"id": range(len(here)), "frame": 0, "x": here[:, 0], "y": here[:, 1]}),
                walkable_area=pedpy.WalkableArea(area),
                grid_size=0.5,
                density_method=pedpy.DensityMethod.GAUSSIAN,
                gaussian_width=0.5 * 2.3548,  # at half its height
            )
            ours = view.smoothed(0.5)[row : row + height, column : column + width]
            differences += np.abs(ours - reference[::-1]).sum(), reference.sum()
        yield {"run": path.name.removesuffix(".csv.gz"), "difference": 100 * differences[0] / differences[1]}
