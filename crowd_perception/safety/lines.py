"""Count the tracks that cross a line."""

from typing import Any

import numpy as np
import shapely

from crowd_perception.arrays import Floats, Ints
from crowd_perception.frame import SECOND
from crowd_perception.safety.result import LineState

_PATIENCE = 5 * SECOND  # after which an unseen track's side is forgotten


class LineCounter:
    def __init__(self, name: str) -> None:
        self.state = LineState(name, 0, 0)
        self._last: dict[
            int, tuple[complex, int]
        ] = {}  # each track's last place clear of the line, and when it was seen
        self._space: object = None

    def update(self, line: Any, ids: Ints, places: Floats, stamp: int, *, clearance: float, space: object) -> None:
        """Somebody within `clearance` of the line has not yet crossed it. `space` names the coordinates in use."""
        if space != self._space:
            self._last, self._space = {}, space
        known = np.isfinite(places).all(axis=1)
        ids, places = ids[known], places[known]
        clear = ~shapely.dwithin(line, shapely.points(places), clearance)
        self._last = {track: last for track, last in self._last.items() if stamp - last[1] <= _PATIENCE}
        steps = []
        for track, place, is_clear in zip(ids.tolist(), (places @ [1, 1j]).tolist(), clear, strict=True):
            if track in self._last:
                steps += [(self._last[track][0], place)] * bool(is_clear)
                self._last[track] = place if is_clear else self._last[track][0], stamp
            elif is_clear:
                self._last[track] = place, stamp
        net = _crossings(np.reshape(steps, (-1, 2)), shapely.get_coordinates(line) @ [1, 1j])
        self.state = LineState(
            self.state.name, self.state.rightward + int((net > 0).sum()), self.state.leftward + int((net < 0).sum())
        )


def _crossings(steps: Floats, corners: Floats) -> Ints:
    """For each step from one complex number to another, its crossings to the right less those to the left."""

    def on_left(start: Floats, end: Floats, point: Floats) -> Ints:
        return np.asarray(((point - start) * np.conj(end - start)).imag > 0, int)

    before, after, first, second = steps[:, :1], steps[:, 1:], corners[:-1], corners[1:]
    between = on_left(before, after, first) != on_left(before, after, second)
    return np.asarray((between * (on_left(first, second, before) - on_left(first, second, after))).sum(axis=1))
