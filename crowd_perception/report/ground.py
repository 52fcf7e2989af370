"""The report's section on density, alerts and zones."""

import html
import math
from collections.abc import Iterable, Sequence

from crowd_perception.io.summary import AlertRecord, Summary
from crowd_perception.report.chart import line_chart
from crowd_perception.safety.result import LineState, Safety, ZoneState

_ENDINGS = {
    "active": "still on at the end",
    "unseen": "not cleared: lost from sight at {:.0f} s",
    "cleared": "cleared at {:.0f} s",
}


class GroundSection:
    def __init__(self) -> None:
        self._seconds: list[float] = []
        self._densities: list[float] = []
        self._fullest: dict[str, tuple[ZoneState, float]] = {}
        self._lines: Sequence[LineState] = ()

    def add(self, safety: Safety, seconds: float) -> None:
        self._lines = safety.lines
        if safety.densest:
            self._seconds.append(seconds)
            self._densities.append(safety.densest[0])
        for zone in safety.zones:
            before = self._fullest.get(zone.name)
            if before is None or math.isnan(before[0].count) or zone.count > before[0].count:
                self._fullest[zone.name] = zone, seconds

    def html(self, summary: Summary) -> str:
        parts = ["<h2>Density and alerts</h2>"]
        for reason, frames in summary.no_ground_position.items():
            text = f"No density in {frames:,} of {summary.frames:,} frames: {html.escape(reason)}."
            parts.append(f'<p class="warning">{text}</p>' if self._densities else f"<p>{text}</p>")
        for name, frames in summary.unplaced_zones.items():
            text = f"{html.escape(name)} was not watched in {frames:,} frames, as it could not be put on the map."
            parts.append(f'<p class="warning">{text}</p>')
        if self._densities:
            calm = "" if summary.alerts else " No alert was raised."
            if calm and max(self._densities) >= (safety := summary.settings.safety).caution:
                calm += f" That takes {safety.sustain:g} s over the threshold, in view."
            chart = line_chart(self._seconds, self._densities, "Highest persons/m² in view over time")
            parts.append(f"<p>The densest 2 × 2 m held <b>{summary.peak_density:.1f} persons/m²</b>.{calm}</p>")
            parts.append(
                _table(["Alert", "Raised", "Most persons/m²", "Where", "Outcome"], map(_alert_row, summary.alerts))
            )
            parts.append(f'<div style="max-width: 30rem">{chart}</div>')
        parts.append(
            _table(
                ["Zone", "Most people", "At", "Persons/m² then", "In view then"],
                (_zone_row(*one) for one in self._fullest.values()),
            )
        )
        parts.append(
            _table(
                ["Line", "Crossed rightward", "Leftward"],
                ((one.name, one.rightward, one.leftward) for one in self._lines),
            )
        )
        return "\n".join(parts)


def _alert_row(alert: AlertRecord) -> Sequence[object]:
    place = "{:.0f} m, {:.0f} m on the map".format(*alert.place) if alert.place else "on an earlier map"
    place = "{:.6f}, {:.6f}".format(*alert.fix) if alert.fix else place
    where = f"{alert.zone} ({place})" if alert.zone else place
    return (
        alert.peak_level,
        f"{alert.raised:.0f} s",
        f"{alert.peak_density:.1f}",
        where,
        _ENDINGS[alert.state].format(alert.changed),
    )


def _zone_row(zone: ZoneState, seconds: float) -> Sequence[object]:
    if math.isnan(zone.count):
        return zone.name, "unknown", "", "", "never"
    density = "unknown" if math.isnan(zone.density) else f"{zone.density:.1f}"
    return zone.name, f"{zone.count:.0f}", f"{seconds:.0f} s", density, f"{zone.share_in_view:.0%}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table>{line('th', header)}{body}</table>" if body else ""
