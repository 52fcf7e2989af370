"""The results of the safety stage as messages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.types import Fields, header_fields, pose_fields, time_fields
from crowd_perception.safety.advice import keep_out, stand_off
from crowd_perception.safety.result import Alert, AlertState, EarlyWarning, GroundGrid, Level, Safety
from crowd_perception.settings import Settings

_GRID_BYTES_A_SECOND = 50_000  # a larger grid is sent less often, as it may have to cross a radio link


class SafetyMessages:
    """Decides which messages each result is worth."""

    def __init__(self, settings: Settings) -> None:
        self._frame, self._margin = settings.telemetry.map_frame, settings.safety.keep_out_margin
        self._sent: dict[str, int] = {}
        self._news: object = None
        self._offset = np.zeros(3)  # planners work in the autopilot's frame

    def of(self, safety: Safety) -> Iterator[tuple[topics.Topic, Fields]]:
        def due(topic: topics.Topic, seconds: float, *, anyway: bool = False) -> bool:
            waited = safety.stamp - self._sent.get(topic.name, -(2**62))
            if sending := anyway or not 0 <= waited < seconds * SECOND:
                self._sent[topic.name] = safety.stamp
            return sending

        header = {"header": header_fields(safety.stamp, self._frame)}
        changes = [(one.id, one.changed) for one in safety.alerts], [(one.id, one.level) for one in safety.warnings]
        news, self._news = self._news, (safety.reason, changes)
        if due(topics.ALERTS, 1, anyway=news != self._news):
            warnings = [vars(one) | {"raised": time_fields(one.raised)} for one in safety.warnings]
            early = {"warnings": warnings, "no_forecast": safety.no_forecast}
            yield (
                topics.ALERTS,
                header | early | {"blind": safety.reason, "alerts": list(map(_alert_fields, safety.alerts))},
            )
        if due(topics.ZONES, 0.19):
            states = {"zones": list(map(vars, safety.zones)), "lines": list(map(vars, safety.lines))}
            yield topics.ZONES, header | states | {"unplaced": safety.unplaced, "doubts": safety.doubts}
        self._offset = safety.pose.offset if safety.pose else self._offset
        if not (grid := safety.grid):
            return
        if due(topics.GRID, max(1, 5 * grid.density.size / _GRID_BYTES_A_SECOND)):
            yield topics.GRID, header | _grid_fields(grid) | {"origin": safety.origin}
        if due(topics.KEEP_OUT, 1):
            cells, corner = keep_out(safety, grid, self._margin)
            info = {"resolution": grid.cell_size, "width": cells.shape[1], "height": cells.shape[0]}
            yield (
                topics.KEEP_OUT,
                header
                | {
                    "data": cells,
                    "info": info | {"origin": pose_fields(np.r_[corner, 0] + self._offset, (0, 0, 0, 1))},
                },
            )
            if advice := stand_off(safety, grid, self._margin):
                yield (
                    topics.STAND_OFF,
                    header
                    | {"pose": pose_fields(advice[0] + self._offset, Rotation.from_euler("z", advice[1]).as_quat())},
                )


def _grid_fields(grid: GroundGrid) -> dict[str, Any]:
    height, width = grid.density.shape
    return vars(grid) | {"width": width, "height": height, "age": np.minimum(grid.age, 255)}


def _alert_fields(alert: Alert) -> Fields:
    return vars(alert) | {"raised": time_fields(alert.raised), "changed": time_fields(alert.changed)}


def alerts_of(message: Any) -> list[Alert]:
    return [
        Alert(
            **{name: getattr(sent, name) for name in ("id", "zone", "density", "peak_density", "area")},
            state=AlertState(sent.state),
            level=Level(sent.level),
            peak_level=Level(sent.peak_level),
            place=tuple(sent.place) or None,
            fix=tuple(sent.fix) or None,
            raised=stamp_of(sent.raised),
            changed=stamp_of(sent.changed),
        )
        for sent in message.alerts
    ]


def warnings_of(message: Any) -> list[EarlyWarning]:
    return [
        EarlyWarning(
            **{name: getattr(sent, name) for name in ("id", "zone", "density", "seconds", "area")},
            level=Level(sent.level),
            place=tuple(sent.place),
            fix=tuple(sent.fix) or None,
            raised=stamp_of(sent.raised),
        )
        for sent in message.warnings
    ]
