"""Alerts, each a patch of hot cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix, to_wgs84
from crowd_perception.safety.result import Alert, AlertState, Level

CLEARED_KEPT = 300 * SECOND  # so that a receiver that was cut off still learns of them


class AlertBook:
    def __init__(self, last_id: int) -> None:
        self.last_id = last_id
        self._alerts: dict[int, Alert] = {}

    def strand(self) -> None:
        """The map has changed, so the places of these alerts can never be looked at again."""
        self._alerts = {number: replace(alert, place=None) for number, alert in self._alerts.items()}

    def update(
        self, cells: Floats, stamp: int, *, cell_size: float, origin: Fix | None, zones: Mapping[str, Any]
    ) -> tuple[Alert, ...]:
        cells = cells[cells["alert"] > 0]
        cells = cells[np.argsort(cells["alert"], kind="stable")]
        ids, starts = np.unique(cells["alert"], return_index=True)
        patches = dict(zip(ids.tolist(), np.split(cells, starts[1:]), strict=False))
        self.last_id = max([self.last_id, *patches])
        for number in sorted(patches.keys() | self._alerts.keys()):
            before = self._alerts.get(number)
            if number not in patches:
                alert = self._alerts[number]
                gone = alert.place is not None or alert.state is AlertState.CLEARED
                alert = replace(alert, state=AlertState.CLEARED if gone else AlertState.UNSEEN)
            elif before and patches[number]["unseen"].all():
                alert = replace(before, state=AlertState.UNSEEN)
            else:
                alert = _alert(number, patches[number], before, stamp, cell_size, origin, zones)
            changed = before is None or (alert.state, alert.level) != (before.state, before.level)
            self._alerts[number] = replace(alert, changed=stamp) if changed else alert
            if alert.state is AlertState.CLEARED and not changed and stamp - alert.changed > CLEARED_KEPT:
                del self._alerts[number]
        return tuple(self._alerts.values())


def _alert(
    number: int,
    cells: Floats,
    before: Alert | None,
    stamp: int,
    cell_size: float,
    origin: Fix | None,
    zones: Mapping[str, Any],
) -> Alert:
    worst = cells[np.lexsort((cells["density"], cells["level"]))[-1]]
    level, density, place = Level(worst["level"]), float(worst["density"]), (worst["number"] + 0.5) * cell_size
    within = [(shape.area, name) for name, shape in zones.items() if shapely.contains_xy(shape, *place)]
    fix = origin and to_wgs84(place[None], origin)[0].tolist()
    return Alert(
        id=number,
        state=AlertState.ACTIVE,
        level=level,
        peak_level=max(level, before.peak_level) if before else level,
        zone=min(within, default=(0, ""))[1],
        density=density,
        peak_density=max(density, before.peak_density) if before else density,
        area=len(cells) * cell_size**2,
        place=(float(place[0]), float(place[1])),
        fix=(fix[0], fix[1]) if fix else None,
        raised=before.raised if before else stamp,
        changed=before.changed if before else stamp,
    )
