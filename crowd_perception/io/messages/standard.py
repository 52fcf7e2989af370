"""Our results as the standard messages that stock tools show."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from crowd_perception.flow.result import Flow
from crowd_perception.io.messages.types import Fields, header_fields, pose_fields
from crowd_perception.safety.pilot import text_of
from crowd_perception.safety.result import Alert, AlertState, EarlyWarning, Level
from crowd_perception.tracking.result import HEAD_BOX, Tracks

FULL_SCALE = 6.0  # persons/m² at 98, where RViz's costmap colours end
_ARROW, _CYLINDER, _SPHERES, _TEXT, _DELETE_ALL = 0, 3, 7, 9, 3
_COLOURS = {Level.CAUTION: (1, 0.8, 0), Level.WARNING: (1, 0.45, 0), Level.CRITICAL: (1, 0, 0)}
_UPRIGHT = 0, 0, 0, 1


def detections_fields(tracks: Tracks, frame: str) -> Fields:
    header, box = header_fields(tracks.stamp, frame), {"size_x": HEAD_BOX, "size_y": HEAD_BOX}
    detections = [
        {
            "header": header,
            "id": str(person),
            "bbox": box | {"center": {"position": {"x": x, "y": y}}},
            "results": [
                {"hypothesis": {"class_id": "person", "score": score}, "pose": {"pose": {"orientation": {"w": 1}}}}
            ],
        }
        for person, (x, y), score in zip(
            tracks.ids.tolist(), tracks.positions.tolist(), tracks.confidences, strict=True
        )
    ]
    return {"header": header, "detections": detections}


def density_map_fields(grid: Any) -> Fields:
    """From a GroundGrid message."""
    levels = np.nan_to_num((np.asarray(grid.density) * 98 / FULL_SCALE).clip(0, 98).round(), nan=-1)
    info = {"resolution": grid.cell_size, "width": grid.width, "height": grid.height}
    header = {
        "stamp": {"sec": grid.header.stamp.sec, "nanosec": grid.header.stamp.nanosec},
        "frame_id": grid.header.frame_id,
    }
    return {"header": header, "data": levels, "info": info | {"origin": pose_fields([*grid.corner, 0], _UPRIGHT)}}


def markers_fields(tracks: Tracks, flow: Flow | None, alerts: Sequence[Alert | EarlyWarning], frame: str) -> Fields:
    """Each message replaces all markers, and they vanish after 3 s without another."""
    header = header_fields(tracks.stamp, frame)
    markers: list[Fields] = [{"header": header, "action": _DELETE_ALL}]

    def add(
        name: str, kind: int, colour: Iterable[float], scale: Iterable[float], at: Sequence[float], **more: Any
    ) -> None:
        looks = {"color": dict(zip("rgba", colour, strict=True)), "scale": dict(zip("xyz", scale, strict=True))}
        own = {"ns": name, "id": len(markers), "type": kind, "lifetime": {"sec": 3}, "pose": pose_fields(at, _UPRIGHT)}
        markers.append({"header": header} | own | looks | more)

    if tracks.ground:
        points = [{"x": x, "y": y, "z": 1.6} for x, y in tracks.ground.places.tolist() if math.isfinite(x)]
        add("people", _SPHERES, (0.3, 0.7, 1, 1), (0.3,) * 3, (0, 0, 0), points=points)
    for group in flow.groups if flow and flow.on_map else ():
        if not math.isnan(group.bearing):
            ends = [{}, {"x": 2 * group.velocity[0], "y": 2 * group.velocity[1]}]
            add("groups", _ARROW, (1, 1, 1, 1), (0.25, 0.6, 0), (*group.place, 2.2), points=ends)
    for alert in alerts:
        early = isinstance(alert, EarlyWarning)
        if alert.place and getattr(alert, "state", None) is not AlertState.CLEARED:
            name, colour, side = "early warnings" if early else "alerts", _COLOURS[alert.level], max(2, alert.area**0.5)
            add(name, _CYLINDER, (*colour, 0.25 if early else 0.6), (side, side, 0.2), (*alert.place, 0.1))
            add(name, _TEXT, (*colour, 1), (0, 0, 0.8), (*alert.place, 3.5 + early), text=text_of(alert))
    return {"markers": markers}
