"""The report's sections on flow, and on forecasts against what came."""

from collections import Counter, deque

import numpy as np

from crowd_perception.flow.result import Flow
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import SECOND
from crowd_perception.report.chart import Series, line_chart, table

_HORIZON = 5.0  # s; the nearest is shown
_TOLERANCE = 0.6  # s
_LEAST_SHARE = 0.02


class FlowSection:
    def __init__(self) -> None:
        self._persons: Counter[str] = Counter()
        self._stamp: int | None = None
        self._counter_flow = self._results = 0
        self._pressure = 0.0

    def add(self, flow: Flow) -> None:
        if flow.stamp != self._stamp and flow.field:
            self._stamp, self._results = flow.stamp, self._results + 1
            for group in flow.groups:
                self._persons[group.direction.label(compass=flow.compass)] += round(group.persons)
            self._counter_flow += bool((flow.field.counter_flow > 0.3).any())
            self._pressure = max(self._pressure, np.fmax.reduce(flow.field.pressure, initial=0))

    def html(self) -> str:
        if not (total := self._persons.total()):
            return "<p>No groups were found.</p>"
        rows = [
            (name, f"{persons / total:.0%}")
            for name, persons in self._persons.most_common()
            if persons > _LEAST_SHARE * total
        ]
        text = f"People walked against each other somewhere {self._counter_flow / self._results:.0%} of the time."
        text += f" Crowd pressure reached {self._pressure:.2f}/s²." * bool(self._pressure)
        text += " The heading is not known, so directions are the picture's." * any(
            "picture" in name for name, _ in rows
        )
        return f"{table(['Groups heading', 'Share of their people'], rows)}<p>{text}</p>"


class ForecastSection:
    """Follows the fullest 2 × 2 m in view. Without a scale, that is a patch a little wider than a person is tall."""

    def __init__(self, start: int) -> None:
        self._start, self._stamp = start, -(2**62)
        self._outcome, self._foreseen = Series(), Series()
        self._waiting: deque[tuple[float, float, float]] = deque()  # when it is due, the forecast, and the present
        self._errors, self._horizon, self._reason = np.zeros(3), 0.0, ""

    def add(self, forecast: Forecast) -> None:
        if forecast.stamp == self._stamp:
            return
        self._stamp, self._reason = forecast.stamp, forecast.reason
        if forecast.reason:
            self._waiting.clear()
            return
        seconds, fullest = (forecast.stamp - self._start) / SECOND, 4 * forecast.in_squares.max(axis=(1, 2))
        index = 1 + int(np.abs(np.subtract(forecast.horizons[1:], _HORIZON)).argmin())
        self._horizon = forecast.horizons[index]
        self._outcome.add(seconds, fullest[0])
        self._foreseen.add(seconds + self._horizon, fullest[index])
        self._waiting.append((seconds + self._horizon, fullest[index], fullest[0]))
        while self._waiting and self._waiting[0][0] < seconds + _TOLERANCE:
            due, *guesses = self._waiting.popleft()
            self._errors += np.r_[np.abs(guesses - fullest[0]), 1] * (due > seconds - _TOLERANCE)

    def html(self) -> str:
        if not self._outcome.points:
            return f"<p>There was no forecast: {self._reason}.</p>"
        text = f"People in the fullest 2 × 2 m or so: measured, and (dashed) as forecast {self._horizon:g} s before."
        if self._errors[2]:
            ours, unchanged = self._errors[:2] / self._errors[2]
            text += f" The forecast was off by {ours:.1f} people on average; expecting no change, by {unchanged:.1f}."
        return f"{line_chart('Forecast against outcome', self._outcome, self._foreseen)}<p>{text}</p>"
