"""The result files about the ground. Each is made only if there is something to put in it."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix, to_wgs84
from crowd_perception.result import FrameResult
from crowd_perception.safety.result import GroundGrid

ZONES, LINES, GROUND_TRACKS, MAP = "zones.csv", "lines.csv", "ground_tracks.csv", "map.geojson"
_HEADERS = {
    ZONES: "frame,stamp,zone,count,density,share_in_view",
    LINES: "frame,stamp,line,rightward,leftward",
    GROUND_TRACKS: "frame,id,east,north,velocity_east,velocity_north,latitude,longitude",
}
_SQUARE = 2.0  # m, on the map of peak densities
_SQUARE_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


def number(value: float, digits: int = 2) -> str:
    """Empty if it is unknown."""
    return "" if math.isnan(value) else f"{value:.{digits}f}"


def as_text(name: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


class MapWriter:
    def __init__(self, folder: Path) -> None:
        self._folder, self._files = folder, dict[str, IO[str]]()
        self._path: list[list[float]] = []
        self._peaks: dict[Fix, dict[tuple[int, int], float]] = {}  # by the map's origin, and the square's number
        self._stamp = self._mapped = -(2**62)

    def add(self, result: FrameResult, seconds: str) -> None:
        safety, frame, ground = result.safety, result.frame.number, result.tracks.ground
        if ground:
            rows = zip(result.tracks.ids.tolist(), ground.rows().tolist(), strict=True)
            self._write(GROUND_TRACKS, ([frame, one, *map(number, row, (2, 2, 2, 2, 7, 7))] for one, row in rows))
        if safety.stamp == self._stamp:
            return
        self._stamp = safety.stamp
        self._write(
            ZONES,
            (
                [frame, seconds, as_text(one.name), *map(number, (one.count, one.density, one.share_in_view))]
                for one in safety.zones
            ),
        )
        self._write(LINES, ([frame, seconds, as_text(one.name), one.rightward, one.leftward] for one in safety.lines))
        if safety.stamp - self._mapped >= SECOND // 2:
            self._mapped, aircraft = safety.stamp, result.density.location.aircraft
            if aircraft and not math.isnan(aircraft[0]):
                self._path.append([round(aircraft[1], 7), round(aircraft[0], 7)])
            if safety.grid and safety.origin and not safety.reason:
                self._note_peaks(safety.grid, self._peaks.setdefault(safety.origin, {}))

    def close(self, alerts: Sequence[dict[str, Any]]) -> None:
        for file in self._files.values():
            file.close()
        features = [_feature("LineString", self._path, kind="flight")] * (len(self._path) > 1)
        for origin, peaks in self._peaks.items():
            corners = (np.reshape(list(peaks), (-1, 1, 2)) + _SQUARE_CORNERS) * _SQUARE
            rings = to_wgs84(corners.reshape(-1, 2), origin)[:, ::-1].round(7).reshape(-1, 1, 5, 2).tolist()
            features += [
                _feature("Polygon", ring, kind="ground", peak_density=round(peak, 2))
                for ring, peak in zip(rings, peaks.values(), strict=True)
            ]
        features += [_feature("Point", alert["fix"][::-1], kind="alert", **alert) for alert in alerts if alert["fix"]]
        if features:
            (self._folder / MAP).write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")

    def _write(self, name: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            if name not in self._files:
                self._files[name] = (self._folder / name).open("w", encoding="utf-8", newline="")
                print(_HEADERS[name], file=self._files[name])
            csv.writer(self._files[name], lineterminator="\n").writerows(rows)
            self._files[name].flush()

    @staticmethod
    def _note_peaks(grid: GroundGrid, peaks: dict[tuple[int, int], float]) -> None:
        """For each square that is wholly in view."""
        rows, columns = np.nonzero(grid.age == 0)
        squares, which, cells = np.unique(
            grid.centres(rows, columns) // _SQUARE @ [1, 1j], return_inverse=True, return_counts=True
        )
        means, whole = (
            np.bincount(which, grid.density[rows, columns]) / cells,
            cells >= (_SQUARE // grid.cell_size) ** 2,
        )
        for square, mean in zip(squares[whole].tolist(), means[whole].tolist(), strict=True):
            key = int(square.real), int(square.imag)
            peaks[key] = max(peaks.get(key, 0), mean)


def _feature(shape: str, coordinates: object, **properties: object) -> dict[str, object]:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
