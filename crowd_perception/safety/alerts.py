"""Alerts, each a patch of hot cells."""

from collections.abc import Mapping, Sequence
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
    def __init__(self, last_id: int, alerts: Sequence[Alert] = ()) -> None:
        self.last_id, self._alerts = last_id, {alert.id: alert for alert in alerts}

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


def zone_at(place: tuple[float, float], zones: Mapping[str, Any]) -> str:
    """The smallest that holds it."""
    within = [(shape.area, name) for name, shape in zones.items() if shapely.contains_xy(shape, *place)]
    return str(min(within, default=(0, ""))[1])


def fix_of(place: tuple[float, float], origin: Fix | None) -> Fix | None:
    return origin and tuple(to_wgs84(np.array([place]), origin)[0].tolist())


def _zone_with_most(cells: Floats, cell_size: float, zones: Mapping[str, Any]) -> str:
    places = (cells["number"].T + 0.5) * cell_size
    count, name = max(((shapely.contains_xy(one, *places).sum(), name) for name, one in zones.items()), default=(0, ""))
    return name if count else ""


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
    spot = float(place[0]), float(place[1])
    return Alert(
        id=number,
        state=AlertState.ACTIVE,
        level=level,
        peak_level=max(level, before.peak_level) if before else level,
        zone=zone_at(spot, zones) or _zone_with_most(cells[cells["level"] == level], cell_size, zones),
        density=density,
        peak_density=max(density, before.peak_density) if before else density,
        area=len(cells) * cell_size**2,
        place=spot,
        fix=fix_of(spot, origin),
        raised=before.raised if before else stamp,
        changed=before.changed if before else stamp,
    )
