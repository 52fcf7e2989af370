"""Line charts and tables."""

import html
import math
from collections.abc import Iterable, Sequence

import numpy as np

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 460, 220, 48, 14, 10, 38
_MOST_POINTS = 1200


class Series:
    """A long one is thinned to the highest value of each stretch, so that no peak is lost and memory is bounded."""

    def __init__(self) -> None:
        self.points: list[tuple[float, float]] = []
        self._stretch = 0.0

    def add(self, seconds: float, value: float) -> None:
        points = self.points
        if points and 0 <= seconds - points[-1][0] < self._stretch:
            points[-1] = points[-1][0], max(points[-1][1], value)
            return
        points.append((seconds, value))
        if len(points) >= _MOST_POINTS:
            self.points = [
                (one[0], max(one[1], other[1])) for one, other in zip(points[::2], points[1::2], strict=True)
            ]
            self._stretch = (seconds - points[0][0]) / len(self.points)


def line_chart(label: str, *series: Series) -> str:
    """A second series is dashed. A line breaks where nothing was measured."""
    times, values = zip(*(point for one in series for point in one.points), strict=True)
    x_ticks, y_ticks = ticks(max(*times, 1)), ticks(max(*values, 2))

    def x(time: float) -> str:
        return f"{_LEFT + time / x_ticks[-1] * (_WIDTH - _LEFT - _RIGHT):.1f}"

    def y(value: float) -> str:
        return f"{_HEIGHT - _BOTTOM - value / y_ticks[-1] * (_HEIGHT - _BOTTOM - _TOP):.1f}"

    parts = [f'<path class="grid" d="M{_LEFT} {y(tick)}H{_WIDTH - _RIGHT}"/>' for tick in y_ticks]
    parts += [f'<text x="{_LEFT - 6}" y="{y(tick)}" dy="4" text-anchor="end">{tick:g}</text>' for tick in y_ticks]
    parts += [f'<text x="{x(tick)}" y="{y(0)}" dy="16" text-anchor="middle">{tick:g}</text>' for tick in x_ticks]
    parts.append(f'<text x="{x(x_ticks[-1] / 2)}" y="{_HEIGHT - 4}" text-anchor="middle">seconds</text>')
    for one, kind in zip(series, ("line", "line dashed"), strict=False):
        steps = np.diff([time for time, _ in one.points], prepend=-np.inf)
        joined = np.abs(steps) <= 3 * np.median(np.abs(steps))
        pens = ["M", *np.where(joined[1:], "L", "M")]
        path = "".join(f"{pen}{x(time)} {y(value)}h0" for pen, (time, value) in zip(pens, one.points, strict=False))
        parts.append(f'<path class="{kind}" d="{path}"/>')
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{"".join(parts)}</svg>'


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Nothing if there are no rows."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table>{line('th', header)}{body}</table>" if body else ""


def ticks(top: float) -> list[float]:
    """Round numbers from 0 to at least `top`."""
    power = 10 ** math.floor(math.log10(top / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6 >= top)
    return [step * index for index in range(math.ceil(top / step) + 1)]
