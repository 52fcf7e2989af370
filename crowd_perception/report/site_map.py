"""The report's map of the ground, as inline SVG."""

import html
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from crowd_perception.io.map_files import SQUARE, Sheet
from crowd_perception.io.summary import Summary
from crowd_perception.report.chart import ticks
from crowd_perception.safety.zones import Feature

_WIDTH, _MOST_HEIGHT, _MARGIN = 900, 560, 50
_COLOURS = "#e4e9ef", "#a9cdea", "#4f9bd1", "#f2c744", "#ef8a2c", "#d1242f"
_MOST_ARROWS = 40  # along the longer side
_MOVING = 0.25  # m/s


def site_map(sheet: Sheet, features: Sequence[Feature], summary: Summary) -> str:
    corners = np.array(list(sheet.peaks)) * SQUARE
    path = np.array(sheet.path) @ [1, 1j]
    shown = np.r_[corners, corners + SQUARE * (1 + 1j), path]
    low, high = complex(shown.real.min(), shown.imag.min()), complex(shown.real.max(), shown.imag.max())
    scale = min((_WIDTH - 2 * _MARGIN) / (high - low).real, _MOST_HEIGHT / (high - low).imag)
    height = scale * (high - low).imag + 2 * _MARGIN

    def at(place: complex) -> str:
        point = scale * (place - (low + high) / 2)
        return f"{_WIDTH / 2 + point.real:.1f} {height / 2 - point.imag:.1f}"

    safety, side = summary.settings.safety, scale * SQUARE
    bounds = sorted([min(0.1, safety.caution), min(1, safety.caution), safety.caution, safety.warning, safety.critical])
    classes, parts = np.digitize(list(sheet.peaks.values()), bounds), []
    for index, colour in enumerate(_COLOURS):
        squares = "".join(f"M{at(one)}h{side:.1f}v{-side:.1f}h{-side:.1f}z" for one in corners[classes == index])
        parts.append(f'<path fill="{colour}" d="{squares}"/>')
    arrows = _arrows(sheet, every=int(max((high - low).real, (high - low).imag) / SQUARE / _MOST_ARROWS) + 1)
    parts.append(f'<path class="arrow" d="{"".join("M" + "L".join(map(at, one)) for one in arrows)}"/>')
    for feature in features:
        if (shape := feature.on_map(sheet.pose)) is not None:
            for outline in shapely.get_parts(shape if feature.is_line else shape.boundary):
                points = shapely.get_coordinates(outline) @ [1, 1j]
                parts.append(f'<path class="zone" d="M{"L".join(map(at, points))}"/>')
            label = at(complex(*shape.representative_point().coords[0]))
            parts.append(f'<text class="name" transform="translate({label})">{html.escape(feature.name)}</text>')
    parts.append(
        f'<path class="flight" d="M{"L".join(map(at, path))}"/><circle r="5" transform="translate({at(path[0])})"/>'
    )
    for alert in summary.alerts:
        if alert.id in sheet.alerts and alert.place:
            mark = f'<circle class="alert" r="11"/><text class="name" dy="4">{alert.id}</text>'
            parts.append(f'<g transform="translate({at(complex(*alert.place))})">{mark}</g>')
    metres = ticks(_WIDTH / scale)[1]
    parts.append(f'<path class="scale" d="M20 {height - 24:.0f}v8h{metres * scale:.1f}v-8"/>')
    parts.append(f'<text x="26" y="{height - 22:.0f}">{metres:g} m</text>')
    north = f'<path d="M{_WIDTH - 24} 24l7 24l-7 -6l-7 6z"/><text class="name" x="{_WIDTH - 24}" y="18">N</text>'
    parts.append(
        north if sheet.pose.origin else f'<text x="{_WIDTH - 8}" y="18" text-anchor="end">north is unknown</text>'
    )

    labels = [f"under {bounds[0]:g}", *(f"from {bound:g}" for bound in bounds)]
    key = "".join(
        f'<span><i style="background: {one}"></i>{text}</span>' for one, text in zip(_COLOURS, labels, strict=True)
    )
    return (
        f'<svg class="map" viewBox="0 0 {_WIDTH} {height:.0f}" role="img" aria-label="Map">{"".join(parts)}</svg>'
        f'<p class="key">Most persons/m² around each square: {key}<br>White ground was not seen. '
        "The dashed line is the flight, "
        "from its dot. Arrows are the usual way of walking, and numbered rings are alerts.</p>"
    )


def _arrows(sheet: Sheet, *, every: int) -> Iterator[list[complex]]:
    for square, (total, count) in sheet.flows.items():
        if (
            square in sheet.peaks
            and abs(total) > _MOVING * max(count, 3)
            and not (square.real % every or square.imag % every)
        ):
            way, middle = 0.35 * SQUARE * every * total / abs(total), (square + 0.5 + 0.5j) * SQUARE
            tip = middle + way
            yield [middle - way, tip, tip - way * (0.6 + 0.35j), tip, tip - way * (0.6 - 0.35j)]
