"""The cells of the ground that are too dense, or are about to count as such.

A cell's clocks run only while it is in view, and it is let go only when it is seen to have thinned out.
"""

import numpy as np
from scipy import ndimage

from crowd_perception.arrays import Floats, Ints
from crowd_perception.safety.view import ALERT_SQUARE, View
from crowd_perception.settings import SafetySettings

CELL = np.dtype(
    [
        ("number", int, 2),  # east and north
        ("level", int),  # 0 until its density has lasted
        ("above", float, 3),  # seconds over each threshold
        ("below", float),  # seconds well under that of its level
        ("unseen", float),  # seconds since it was last in view; 0 while it is
        ("density", float),
        ("alert", int),
    ]
)
_PATIENCE = 10.0  # s out of view after which a cell that is not yet hot is dropped
_STRIDE = 1.0  # m that a dense group may move between two frames


class HotCells:
    def __init__(self, settings: SafetySettings) -> None:
        self._settings, self.cells = settings, np.zeros(0, CELL)

    def wait(self, elapsed: float) -> None:
        """Let time pass with nothing in view."""
        self.cells["unseen"] += max(elapsed, 1e-3)
        self.cells = self.cells[(self.cells["level"] > 0) | (self.cells["unseen"] < _PATIENCE)]

    def update(self, view: View, thresholds: Floats, *, elapsed: float, trusted: bool, last_alert: int) -> None:
        """`thresholds` are (rows, columns, 3). A density that is not `trusted` may be too low, so it can only raise."""
        self.wait(elapsed)
        settings, spots = self._settings, self.cells["number"] - view.corner
        inside = ((spots >= 0) & (spots < view.seen.shape[::-1])).all(axis=1)
        cells = _with_new(self.cells[inside], view, thresholds[..., 0], elapsed)
        at = _indices(cells, view)
        now, limits = view.in_squares[at][:, None], thresholds[at]
        thin = now < settings.release * limits
        holds = (~thin).sum(axis=1)
        seen = ~np.isnan(now[:, 0]) & (trusted | (holds >= cells["level"].clip(1)))
        cells["unseen"][seen], cells["density"][seen] = 0, now[seen, 0]

        cells["above"] = np.where(thin & trusted, 0, cells["above"] + elapsed * (now >= limits)).clip(0)
        lasting = ((cells["above"] >= settings.sustain) & (now >= limits)).sum(axis=1)
        cells["level"] = np.maximum(cells["level"], lasting)
        cells["below"][seen] = ((cells["below"] + elapsed) * (holds < cells["level"]))[seen]
        ended = seen & (cells["below"] >= settings.clear_after)
        cells["level"][ended] = np.minimum(holds, cells["level"])[ended]

        cells = cells[(cells["level"] > 0) | (holds > 0) | ~seen]
        cells["alert"] = _alerts_of(cells, view, last_alert)
        self.cells = np.concatenate([self.cells[~inside], cells])


def _indices(cells: Floats, view: View) -> tuple[Ints, ...]:
    return tuple((cells["number"] - view.corner).T[::-1])


def _with_new(cells: Floats, view: View, lowest: Floats, elapsed: float) -> Floats:
    """Add the cells that have just passed `lowest`. Each cell takes on its neighbours' clocks, as a crowd may move."""
    fresh, clocks = view.in_squares >= lowest, np.full((*lowest.shape, 3), -elapsed)
    fresh[_indices(cells, view)] = False
    clocks[_indices(cells, view)] = np.where(cells["above"] > 0, cells["above"], -elapsed)
    new = np.zeros(np.count_nonzero(fresh), CELL)
    new["number"], new["above"] = np.argwhere(fresh)[:, ::-1] + view.corner, -elapsed
    cells = np.concatenate([cells, new])
    if len(cells):
        side = 2 * max(round(_STRIDE / view.cell_size), 1) + 1
        around = ndimage.maximum_filter(clocks, (side, side, 1))[_indices(cells, view)]
        cells["above"] = np.maximum(cells["above"], around)
    return cells


def _alerts_of(cells: Floats, view: View, last_alert: int) -> Ints:
    """A cell that has just become hot joins the oldest alert that it is near, or else begins a new one."""
    hot, alerts = cells["level"] > 0, cells["alert"] * (cells["level"] > 0)
    if (orphans := hot & (alerts == 0)).any():
        at, raster = _indices(cells, view), np.zeros(view.seen.shape, bool)
        raster[at] = hot
        patches, count = ndimage.label(ndimage.maximum_filter(raster, 2 * round(ALERT_SQUARE / view.cell_size) + 1))
        oldest = np.full(count + 1, last_alert + 1)
        np.minimum.at(oldest, patches[at][alerts > 0], alerts[alerts > 0])
        unclaimed = np.flatnonzero(oldest[1:] > last_alert) + 1
        oldest[unclaimed] += np.arange(len(unclaimed))
        alerts[orphans] = oldest[patches[at][orphans]]
    return np.asarray(alerts)
