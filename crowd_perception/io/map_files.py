"""The flight's maps: the path, and the highest density that each square has had. They give map.geojson."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.result import FrameResult
from crowd_perception.safety.result import GroundGrid

SQUARE = 2.0  # m
_SQUARE_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


@dataclass
class Sheet:
    """One map. A new one begins when the pose's epoch changes."""

    pose: CameraPose
    """The latest."""
    path: list[list[float]] = field(default_factory=list)
    peaks: dict[complex, float] = field(default_factory=dict)
    """By each square's number east and north."""
    flows: dict[complex, tuple[complex, int]] = field(default_factory=dict)
    """The same for the sum of its velocities, and how many they were."""
    alerts: set[int] = field(default_factory=set)


class FlightMaps:
    def __init__(self) -> None:
        self.sheets: dict[int, Sheet] = {}
        self._path: list[list[float]] = []
        self._mapped = -(2**62)

    def add(self, result: FrameResult) -> None:
        safety, aircraft, flow = result.safety, result.density.location.aircraft, result.flow
        if 0 <= safety.stamp - self._mapped < SECOND // 2:
            return
        self._mapped = safety.stamp
        if aircraft and not math.isnan(aircraft[0]):
            self._path.append([round(aircraft[1], 7), round(aircraft[0], 7)])
        if safety.grid and (pose := safety.pose) and not safety.reason:
            sheet = self.sheets.setdefault(pose.epoch, Sheet(pose))
            sheet.pose = pose
            sheet.path.append(pose.position[:2].tolist())
            sheet.alerts |= {alert.id for alert in safety.alerts if alert.place}
            _note_peaks(safety.grid, sheet.peaks)
            if flow.on_map and flow.field:
                squares, velocities = (one @ [1, 1j] for one in (flow.field.places // SQUARE, flow.field.velocities))
                for square, velocity in zip(squares.tolist(), velocities.tolist(), strict=True):
                    total, count = sheet.flows.get(square, (0, 0))
                    sheet.flows[square] = total + velocity, count + 1

    def geojson(self, alerts: Sequence[dict[str, Any]]) -> str:
        """Empty if nothing has a place on the earth."""
        features = [_feature("LineString", self._path, kind="flight")] * (len(self._path) > 1)
        for sheet in self.sheets.values():
            if origin := sheet.pose.origin:
                numbers = np.reshape([(one.real, one.imag) for one in sheet.peaks], (-1, 1, 2))
                rings = to_wgs84(((numbers + _SQUARE_CORNERS) * SQUARE).reshape(-1, 2), origin)[:, ::-1].round(7)
                features += [
                    _feature("Polygon", ring, kind="ground", peak_density=round(peak, 2))
                    for ring, peak in zip(rings.reshape(-1, 1, 5, 2).tolist(), sheet.peaks.values(), strict=True)
                ]
        features += [_feature("Point", alert["fix"][::-1], kind="alert", **alert) for alert in alerts if alert["fix"]]
        return json.dumps({"type": "FeatureCollection", "features": features}) if features else ""


def _note_peaks(grid: GroundGrid, peaks: dict[complex, float]) -> None:
    """For each square, of all such squares in view whose middles lie in it: a jam need not sit on the lattice."""
    side, now = (max(1, round(SQUARE / grid.cell_size)),) * 2, (grid.age == 0).astype(np.float32)
    means, shares = (
        cv2.blur(one, side, borderType=cv2.BORDER_CONSTANT) for one in (np.nan_to_num(grid.density) * now, now)
    )
    rows, columns = np.nonzero(shares > 0.7)
    squares, which = np.unique(grid.centres(rows, columns) // SQUARE @ [1, 1j], return_inverse=True)
    highest = np.zeros(len(squares))
    np.maximum.at(highest, which, means[rows, columns] / shares[rows, columns])
    for square, peak in zip(squares.tolist(), highest.tolist(), strict=True):
        peaks[square] = max(peaks.get(square, 0), peak)


def _feature(shape: str, coordinates: object, **properties: object) -> dict[str, object]:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
