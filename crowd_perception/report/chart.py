"""A line chart as inline SVG."""

import math
from collections.abc import Sequence

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 460, 220, 48, 14, 10, 38
_MAX_POINTS = 600


def line_chart(seconds: Sequence[float], values: Sequence[float], label: str) -> str:
    """Long series are thinned to the highest value of each stretch, so that no peak is lost."""
    stride = -(-len(values) // _MAX_POINTS)
    points = [(seconds[start], max(values[start : start + stride])) for start in range(0, len(values), stride)]
    x_ticks, y_ticks = _ticks(max(seconds[-1], 1)), _ticks(max(*values, 4))

    def x(time: float) -> str:
        return f"{_LEFT + time / x_ticks[-1] * (_WIDTH - _LEFT - _RIGHT):.1f}"

    def y(value: float) -> str:
        return f"{_HEIGHT - _BOTTOM - value / y_ticks[-1] * (_HEIGHT - _BOTTOM - _TOP):.1f}"

    parts = [f'<path class="grid" d="M{_LEFT} {y(tick)}H{_WIDTH - _RIGHT}"/>' for tick in y_ticks]
    parts += [f'<text x="{_LEFT - 6}" y="{y(tick)}" dy="4" text-anchor="end">{tick:g}</text>' for tick in y_ticks]
    parts += [f'<text x="{x(tick)}" y="{y(0)}" dy="16" text-anchor="middle">{tick:g}</text>' for tick in x_ticks]
    parts.append(f'<text x="{x(x_ticks[-1] / 2)}" y="{_HEIGHT - 4}" text-anchor="middle">seconds</text>')
    parts.append(f'<polyline points="{" ".join(f"{x(time)},{y(value)}" for time, value in points)}"/>')
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{"".join(parts)}</svg>'


def _ticks(top: float) -> list[float]:
    """Round numbers from 0 to at least `top`."""
    power = 10 ** math.floor(math.log10(top / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6 >= top)
    return [step * index for index in range(math.ceil(top / step) + 1)]
