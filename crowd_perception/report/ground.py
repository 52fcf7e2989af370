"""The report's parts on density, alerts and zones."""

import math
from collections.abc import Sequence

from crowd_perception.geometry.earth import Fix
from crowd_perception.io.summary import AlertRecord, Summary
from crowd_perception.report.chart import Series, line_chart, table
from crowd_perception.safety.result import LineState, Safety, ZoneState

_ENDINGS = {
    "active": "still on at the end",
    "unseen": "not cleared: lost from sight at {:.0f} s",
    "cleared": "cleared at {:.0f} s",
}


class GroundSection:
    def __init__(self) -> None:
        self._densities = Series()
        self._fullest: dict[str, tuple[ZoneState, float]] = {}
        self._lines: Sequence[LineState] = ()

    def add(self, safety: Safety, seconds: float) -> None:
        self._lines = safety.lines
        if safety.densest:
            self._densities.add(seconds, safety.densest[0])
        for zone in safety.zones:
            before = self._fullest.get(zone.name)
            if before is None or math.isnan(before[0].count) or zone.count > before[0].count:
                self._fullest[zone.name] = zone, seconds

    def chart(self) -> str:
        title = "Highest persons/m² in view"
        return f"<div><h2>{title}</h2>{line_chart(title, self._densities)}</div>" if self._densities.points else ""

    def zones(self) -> str:
        header = "Zone", "Most people", "At", "Persons/m² then", "In view then"
        tables = table(header, (_zone_row(*one) for one in self._fullest.values()))
        tables += table(["Line", "Crossed rightward", "Leftward"], (tuple(vars(one).values()) for one in self._lines))
        return tables and f"<h2>Zones and counting lines</h2>{tables}"


def alert_tables(summary: Summary) -> str:
    early = (
        (
            one.level,
            f"{one.raised:.0f} s",
            f"{max(one.seconds_ahead, 1):.0f} s",
            f"{one.density:.1f}",
            where(one.place, one.fix, one.zone),
        )
        for one in summary.early_warnings
    )
    alerts = table(
        ["Alert, at its worst", "Raised", "Most persons/m²", "Where", "Outcome"], map(_alert_row, summary.alerts)
    )
    return alerts + table(["Early warning of", "Given", "Ahead by", "Forecast persons/m²", "Where"], early)


def where(place: tuple[float, float] | None, fix: Fix | None, zone: str = "") -> str:
    text = "{:.0f} m, {:.0f} m on the map".format(*place) if place else "on an earlier map"
    text = "{:.6f}, {:.6f}".format(*fix) if fix else text
    return f"{zone} ({text})" if zone else text


def _alert_row(alert: AlertRecord) -> Sequence[object]:
    return (
        f"{alert.id}: {alert.peak_level}",
        f"{alert.raised:.0f} s",
        f"{alert.peak_density:.1f}",
        where(alert.place, alert.fix, alert.zone),
        _ENDINGS[alert.state].format(alert.changed),
    )


def _zone_row(zone: ZoneState, seconds: float) -> Sequence[object]:
    if math.isnan(zone.count):
        return zone.name, "unknown", "", "", "never"
    density = "unknown" if math.isnan(zone.density) else f"{zone.density:.1f}"
    return zone.name, f"{zone.count:.0f}", f"{seconds:.0f} s", density, f"{zone.share_in_view:.0%}"
